package logs

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
)

func (f *fixture) holeOffset() int64 {
	offset, _ := f.Hole()
	return offset
}

func TestALostSegmentIsAHoleUntilTheLogIsCutThere(t *testing.T) {
	for _, lost := range []int64{0, 2} {
		f := newFixture(t, segmentBytes(2*pairSize))
		f.put(sixPairs...)
		f.stop()
		require.NoError(t, os.Remove(f.file(lost, LogSuffix)))
		require.NoError(t, f.start())
		assert.Equal(t, lost, f.holeOffset())
		f.restartAfter(f.stop)
		assert.Equal(t, lost, f.holeOffset(), "a restart must not hide it")

		require.NoError(t, f.TruncateTo(lost))
		assert.EqualValues(t, none, f.holeOffset())
		f.put(sixPairs[lost:]...)
		f.restartAfter(f.kill)
		assert.EqualValues(t, none, f.holeOffset())
		assert.Equal(t, sixPairs, f.pairs())
	}
}

func TestAnExpiredSegmentIsNoHole(t *testing.T) {
	f := newFixture(t, segmentBytes(2*pairSize))
	f.settings.RetentionBytes = 2 * pairSize
	f.put(sixPairs...)
	f.restartAfter(f.stop)
	require.NoError(t, f.applyRetention(noon))
	f.restartAfter(f.kill)
	assert.Equal(t, sixPairs[4:], f.pairs())
	assert.EqualValues(t, none, f.holeOffset())
}

func TestRecordsKeptAsideOutliveTheCut(t *testing.T) {
	f := newFixture(t, segmentBytes(2*pairSize))
	f.put(sixPairs...)
	var want []byte
	for _, base := range f.bases() {
		data, err := os.ReadFile(f.file(base, LogSuffix))
		require.NoError(t, err)
		want = append(want, data...)
	}
	path, err := f.KeepAside(1)
	require.NoError(t, err)
	require.NoError(t, f.TruncateTo(1))
	f.restartAfter(f.kill)

	assert.Equal(t, sixPairs[:1], f.pairs())
	kept, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, want[pairSize:], kept)
}

func TestKeepingAsideOnAFullDiskFailsAndLeavesNoFile(t *testing.T) {
	f := newFixture(t)
	f.put(sixPairs...)
	f.disk.full = true
	_, err := f.KeepAside(1)
	assert.ErrorIs(t, err, kerr.KafkaStorageError)
	left, _ := filepath.Glob(filepath.Join(f.folder, "*.truncated"))
	assert.Empty(t, left)
	assert.Equal(t, sixPairs, f.pairs())
}
