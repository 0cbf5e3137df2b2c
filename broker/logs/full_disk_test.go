package logs

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
)

func TestLogsOnAFullDiskCloseOpenAndAreRead(t *testing.T) {
	for how, end := range map[string]func(*fixture){"stop": (*fixture).stop, "kill": (*fixture).kill} {
		t.Run(how, func(t *testing.T) {
			f := newFixture(t, segmentBytes(2*pairSize))
			f.manager.Registered(7)
			f.put(sixPairs...)
			f.disk.full = true
			for range 2 {
				end(f)
				require.NoError(t, f.start())
				require.NoError(t, f.BeginEpoch(f.Epochs().Latest()+1))
				require.NoError(t, f.Flush())
				assert.Equal(t, sixPairs, f.pairs())
				assert.EqualValues(t, none, f.manager.PreviousEpoch())
				_, err := f.produce(batchOf("g=7"))
				assert.ErrorIs(t, err, kerr.KafkaStorageError)
			}
			f.disk.full = false
			f.put("g=7")
			f.restartAfter(f.stop)
			assert.Equal(t, append(sixPairs[:6:6], "g=7"), f.pairs())
		})
	}
}

func TestAFailedSyncStillFailsTheShutdown(t *testing.T) {
	f := newFixture(t)
	f.put("a=1")
	f.disk.full, f.disk.syncFails = true, true
	assert.Error(t, f.manager.Close())
}

// There is no room to note that the start has moved until the segments are gone.
func TestRetentionOnAFullDiskLeavesNoHole(t *testing.T) {
	f := newFixture(t, segmentBytes(2*pairSize))
	f.settings.RetentionBytes = 2 * pairSize
	f.put(sixPairs...)
	f.restartAfter(f.stop)
	f.disk.full = true
	require.NoError(t, f.applyRetention(noon))
	f.restartAfter(f.kill)
	assert.Equal(t, sixPairs[4:], f.pairs())
	assert.EqualValues(t, none, f.holeOffset())
}
