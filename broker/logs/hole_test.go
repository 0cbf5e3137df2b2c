package logs

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestALostSegmentIsStillMissedAfterMoreRestarts(t *testing.T) {
	for _, lost := range []int64{0, 2} {
		t.Run(fmt.Sprint("offset ", lost), func(t *testing.T) {
			f := newFixture(t, compacted, segmentBytes(2*pairSize))
			f.put(sixPairs...)
			f.put("a=7")
			f.stop()
			require.NoError(t, os.Remove(f.file(lost, LogSuffix)))
			f.settings.SegmentBytes = 1 << 20 // so that the cleaner would join the segments
			require.NoError(t, f.start())
			for _, end := range []func(){f.kill, f.stop, f.kill} {
				f.compactAt(0)
				f.restartAfter(end)
				hole, _ := f.Hole()
				assert.Equal(t, lost, hole)
			}
		})
	}
}

func TestALostFirstSegmentIsStillMissedWithNoRecoveryPoint(t *testing.T) {
	f := newFixture(t, segmentBytes(2*pairSize))
	f.put(sixPairs...)
	f.kill()
	require.NoError(t, os.Remove(f.file(0, LogSuffix)))
	require.NoError(t, f.start())
	f.restartAfter(f.kill)
	hole, _ := f.Hole()
	assert.Zero(t, hole)
}

func TestALeaderWithoutItsFirstSegmentStartsAtTheNext(t *testing.T) {
	f := newFixture(t, segmentBytes(2*pairSize))
	f.put(sixPairs...)
	f.stop()
	require.NoError(t, os.Remove(f.file(0, LogSuffix)))
	require.NoError(t, f.start())
	require.NoError(t, f.BeginEpoch(1))
	assert.EqualValues(t, 2, f.LogStartOffset())
	f.restartAfter(f.kill)
	_, found := f.Hole()
	assert.False(t, found)
}
