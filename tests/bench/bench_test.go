package main

import (
	"encoding/binary"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestARatioIsTakenWithinEachPair(t *testing.T) {
	// The machine's speed swings ninefold, and one run stalls.
	theirs := []float64{1000, 9000, 3000, 1000, 5000, 2000, 7000, 4000, 8000}
	ours := []float64{1200, 10_800, 3450, 1250, 6000, 20, 8400, 5200, 9600}
	assert.Equal(t, "| Produce | records/s | 5,200 | 4,000 | 1.20x (1.15x to 1.25x) | ≥ 1.30x ✗ |",
		row{"Produce", "records/s", atLeast(1.3)}.line(ours, theirs))
	assert.Contains(t, row{goal: ahead}.line(ours, theirs), "ahead ✓")
	assert.Contains(t, row{goal: level}.line(ours, theirs), "level ✗")

	ours[0] = 990 // now two of the nine are behind
	assert.Contains(t, row{goal: ahead}.line(ours, theirs), "| 1.20x (0.99x to 1.25x), level | ahead ✗ |")
}

func TestTooFewPairsHaveNoInterval(t *testing.T) {
	assert.Equal(t, "| Start | ms | 50 | 2,000 | 1/40 | ≤ 1/30 ✓ |",
		row{"Start", "ms", atMost(1.0 / 30)}.line([]float64{60, 40}, []float64{2000, 2000}))
	assert.Contains(t, row{goal: level}.line([]float64{1, 3}, []float64{2, 2}), "level ✗")
}

func TestTheIntervalHasTheRanksOfTheSignTest(t *testing.T) {
	for samples, rank := range map[int]int{1: 0, 5: 0, 6: 1, 8: 1, 9: 2, 12: 3, 15: 4, 20: 6, 100: 40} {
		assert.Equal(t, rank, intervalRank(samples), "%d samples", samples)
	}
}

func TestTheSidesTakeTurnsToGoFirst(t *testing.T) {
	clock := 0.0
	tick := func() (figures, error) {
		clock++
		return figures{clock}, nil
	}
	samples, err := inPairs(3, [2]side{{"a", tick}, {"b", tick}})
	require.NoError(t, err)
	assert.Equal(t, []float64{1, 4, 5}, column(samples[0], 0))
	assert.Equal(t, []float64{2, 3, 6}, column(samples[1], 0))
}

func TestTheTallyTakesEachRecordOnce(t *testing.T) {
	numbered := func(number uint64) []byte { return binary.BigEndian.AppendUint64(nil, number) }
	expected := newTally(2, 8)
	_, err := expected.add(numbered(1))
	require.NoError(t, err)
	for complaint, value := range map[string][]byte{"twice": numbered(1), "never sent": numbered(2), "has 7 bytes": numbered(0)[1:]} {
		_, err := expected.add(value)
		assert.ErrorContains(t, err, complaint)
	}
	assert.Equal(t, 1, expected.missing)
}
