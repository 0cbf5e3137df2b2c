package logs

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The checkpoint is written after the cut, so recovery meets a recovery point that
// vouches for records which may be gone.
func TestAPowerCutAtAnyStepOfATruncationLeavesAPrefix(t *testing.T) {
	finished := false
	for steps := 0; !finished; steps++ {
		for seed := range uint64(3) {
			f := newFixture(t, segmentBytes(2*pairSize))
			f.put(sixPairs...)
			f.restartAfter(f.stop)
			f.disk.stepsLeft = steps
			finished = f.TruncateTo(1) == nil
			f.kill()
			f.disk.stepsLeft = -1
			f.disk.cutPower(rand.New(rand.NewPCG(uint64(steps), seed)), f.path)

			require.NoError(t, f.start(), "after %d steps", steps)
			require.Positive(t, f.LogEndOffset(), "after %d steps", steps)
			require.Equal(t, sixPairs[:f.LogEndOffset()], f.pairs(), "after %d steps", steps)
			require.LessOrEqual(t, f.HighWatermark(), f.LogEndOffset())
			if finished {
				require.EqualValues(t, 1, f.LogEndOffset())
			}
		}
	}
}

func TestRecordsWrittenAfterACutAreNotTakenForCommitted(t *testing.T) {
	f := newFixture(t)
	f.put(sixPairs...)
	f.restartAfter(f.stop)
	require.NoError(t, f.TruncateTo(1))
	_, err := f.produce(batchOf("x=1", "y=2"))
	require.NoError(t, err)
	f.restartAfter(f.kill)
	assert.Equal(t, []string{"a=1", "x=1", "y=2"}, f.pairs())
	assert.EqualValues(t, 1, f.HighWatermark())
}

// Recovery moves an end that lies below the stored start up to it. This replica
// would then never fetch the offsets in between.
func TestACutBelowTheStartSurvivesACrash(t *testing.T) {
	f := newFixture(t)
	f.put(sixPairs...)
	require.NoError(t, f.AdvanceStartOffset(4))
	require.NoError(t, f.KeepOffsets())
	require.NoError(t, f.TruncateTo(2))
	f.restartAfter(f.kill)
	assert.EqualValues(t, 2, f.LogEndOffset())
}
