package logs

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker/broker/metadata"
)

var aloneInISR = metadata.ISRCheckpoint{PartitionEpoch: 5, ISR: []int32{3}}

func TestTheLastISROutlivesACrash(t *testing.T) {
	f := newFixture(t)
	assert.Nil(t, f.LastISR())
	f.put("a=1")
	f.CheckpointISR(aloneInISR)
	f.put("b=2")
	f.restartAfter(f.kill)
	assert.Equal(t, &aloneInISR, f.LastISR())
}

func TestALogThatHasLostRecordsForgetsItsLastISRForGood(t *testing.T) {
	for name, lose := range map[string]func(f *fixture) error{
		"a record that it had then": func(f *fixture) error {
			require.NoError(t, os.Remove(filepath.Join(f.path, recoveryPointFile)))
			require.NoError(t, os.Remove(f.file(4, LogSuffix)))
			return os.Truncate(f.file(2, LogSuffix), pairSize)
		},
		"a record that it synced later": func(f *fixture) error { return os.Truncate(f.file(4, LogSuffix), pairSize) },
		"a segment in the middle":       func(f *fixture) error { return os.Remove(f.file(2, LogSuffix)) },
		"half of the file itself":       func(f *fixture) error { return os.Truncate(filepath.Join(f.folder, lastISRFile), 20) },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, segmentBytes(2*pairSize))
			f.put(sixPairs[:4]...)
			f.CheckpointISR(aloneInISR)
			f.put(sixPairs[4:]...)
			f.stop()
			require.NoError(t, lose(f))
			require.NoError(t, f.start())
			assert.Nil(t, f.LastISR())
			f.put(sixPairs...)
			f.restartAfter(f.kill)
			assert.Nil(t, f.LastISR(), "growing again does not bring the records back")
		})
	}
}
