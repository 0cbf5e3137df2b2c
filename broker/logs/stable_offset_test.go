package logs

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// These are the cases of the exercise, one for each of its hints.
func TestTheLastStableOffsetLiesBetweenTheLogStartAndTheHighWatermark(t *testing.T) {
	f := newFixture(t)
	f.put("a=plain")
	f.writeInTransaction(1, "b=1")
	f.writeInTransaction(2, "c=2")
	f.put("d=plain")
	assert.EqualValues(t, 1, f.LastStableOffset(), "the oldest open transaction begins at 1")

	f.endTransaction(1, true)
	assert.EqualValues(t, 2, f.LastStableOffset(), "the one that is still open begins at 2")

	require.NoError(t, f.AdvanceStartOffset(3))
	assert.EqualValues(t, 3, f.LastStableOffset(), "the log now starts at 3")

	f.endTransaction(2, false)
	f.appendMarker(3, true)
	assert.EqualValues(t, 6, f.LastStableOffset(), "nothing is open, the high watermark is 6, and the log ends at 7")
}
