package logs

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker/broker/records"
)

func (f *fixture) openSegments() (bases []int64) {
	for _, s := range f.segments {
		if s.file.users > 0 {
			bases = append(bases, s.baseOffset)
		}
	}
	return bases
}

func TestOnlyTheActiveSegmentStaysOpen(t *testing.T) {
	f := newFixture(t, segmentBytes(2*pairSize))
	f.put(sixPairs...)
	require.NoError(t, f.Flush())
	assert.Equal(t, []int64{4}, f.openSegments())
	assert.Equal(t, sixPairs, f.pairs())
	assert.Equal(t, []int64{4}, f.openSegments(), "after a read")
	f.restartAfter(f.kill)
	assert.Equal(t, []int64{4}, f.openSegments(), "after recovery")
	require.NoError(t, f.TruncateTo(3))
	assert.Equal(t, []int64{2}, f.openSegments(), "after a cut")
}

func TestTheLastReaderClosesASegmentThatHasExpired(t *testing.T) {
	f := newFixture(t, segmentBytes(2*pairSize))
	f.settings.RetentionBytes = 2 * pairSize
	f.put(sixPairs...)
	f.restartAfter(f.stop)
	first, err := f.Read(0, 6, pairSize, true)
	require.NoError(t, err)
	second, err := f.Read(1, 6, pairSize, true)
	require.NoError(t, err)
	require.NoError(t, f.applyRetention(noon))
	require.NoFileExists(t, f.file(0, LogSuffix))

	first.Release()
	batch := make(records.Batch, second.Length)
	_, err = second.File.ReadAt(batch, second.Position)
	require.NoError(t, err)
	assert.EqualValues(t, 1, batch.BaseOffset())
	second.Release()
	_, err = second.File.ReadAt(batch, second.Position)
	assert.ErrorIs(t, err, os.ErrClosed)
}
