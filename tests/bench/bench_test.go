package main

import (
	"encoding/binary"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestARowJudgesTheMediansAndShowsTheSpread(t *testing.T) {
	ours, theirs := []float64{1200, 9000, 1000, 1250, 1100}, []float64{1000, 990, 1010, 5, 1005}
	assert.Equal(t, "| Produce | records/s | 1,200 (1,000–9,000) | 1,000 (5–1,010) | 1.20x | ≥ 1.30x ✗ |",
		row{"Produce", "records/s", atLeast(1.3)}.line(ours, theirs))
	assert.Equal(t, "| Start | ms | 50 (40–60) | 2,000 (2,000–2,000) | 1/40 | ≤ 1/30 ✓ |",
		row{"Start", "ms", atMost(1.0 / 30)}.line([]float64{60, 40}, []float64{2000}))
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
