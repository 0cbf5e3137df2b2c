package logs

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker/broker/config"
	"glassbroker/broker/records"
)

func (f *fixture) compactAt(after time.Duration) []string {
	for ran := true; ran; {
		var err error
		ran, err = f.compact(noon.Add(after), nil)
		require.NoError(f.t, err)
	}
	return f.pairs()
}

func TestCompactionKeepsEachKeysLastValue(t *testing.T) {
	for _, memory := range []int{maxKeyBytes, 1} {
		before := maxKeyBytes
		maxKeyBytes = memory
		f := newFixture(t, compacted, segmentBytes(2*pairSize))
		f.put("a=1", "b=1", "c=1", "a=2", "b=", "a=3", "c=2")
		assert.Equal(t, []string{"c=1", "b=", "a=3", "c=2"}, f.compactAt(0), "the active segment takes no part")
		assert.Equal(t, []string{"c=1", "b=", "a=3", "c=2"}, f.compactAt(59*time.Minute))
		assert.Equal(t, []string{"c=1", "a=3", "c=2"}, f.compactAt(time.Hour), "delete.retention.ms has passed")
		assert.Zero(t, f.LogStartOffset())
		maxKeyBytes = before
	}
}

func TestCompactionWaitsUntilItIsDue(t *testing.T) {
	f := newFixture(t, compacted, segmentBytes(pairSize), func(settings *config.Topic) {
		settings.MinCompactionLag, settings.MinCleanableDirtyRatio = time.Hour, 0.5
	})
	f.put("a=1", "a=2", "b=1", "c=1")
	assert.Len(t, f.compactAt(59*time.Minute), 4, "min.compaction.lag.ms")
	f.SetHighWatermark(1)
	assert.Len(t, f.compactAt(time.Hour), 4, "a=2 is not committed")
	f.SetHighWatermark(4)
	assert.Equal(t, []string{"a=2", "b=1", "c=1"}, f.compactAt(time.Hour))
	f.put("a=3", "d=1")
	f.restartAfter(f.stop)
	assert.Contains(t, f.compactAt(time.Hour), "a=2", "min.cleanable.dirty.ratio")
}

func TestMaxCompactionLagOverridesTheRatioAndRollsTheSegment(t *testing.T) {
	f := newFixture(t, compacted, func(settings *config.Topic) {
		settings.MaxCompactionLag, settings.MinCleanableDirtyRatio = time.Hour, 1
	})
	f.put("a=1", "a=2")
	_, err := f.produce(records.NewBatch([]records.Record{{Key: []byte("b")}}, noon.Add(61*time.Minute)))
	require.NoError(t, err)
	assert.Equal(t, []string{"a=1", "a=2", "b="}, f.compactAt(time.Hour))
	assert.Equal(t, []string{"a=2", "b="}, f.compactAt(61*time.Minute))
}

func TestAnEmptiedTailStillLeadsToTheEnd(t *testing.T) {
	f := newFixture(t, compacted)
	f.put("a=1", "a=")
	require.NoError(t, f.roll(2, "the test says so"))
	f.compactAt(0)
	assert.Empty(t, f.compactAt(time.Hour))
	region, err := f.Read(0, 2, 1000, true)
	require.NoError(t, err)
	defer region.Release()
	batch, err := records.FirstBatch(bytesOf(t, region))
	require.NoError(t, err)
	assert.Equal(t, [2]int64{0, 1}, [2]int64{int64(batch.Count()), batch.LastOffset()})
}

func TestCompactionKeepsAProducersPlace(t *testing.T) {
	f := newFixture(t, compacted)
	_, err := f.produce(sentBy(batchOf("a=1"), 7, 0, 0))
	require.NoError(t, err)
	f.put("a=2")
	require.NoError(t, f.roll(2, "the test says so"))
	assert.Equal(t, []string{"a=2"}, f.compactAt(0))
	require.NoError(t, f.removeSnapshots(func(int64) bool { return true }))
	f.restartAfter(f.kill)
	appended, err := f.produce(sentBy(batchOf("a=1"), 7, 0, 0))
	require.NoError(t, err)
	assert.True(t, appended.Duplicate)
}

func TestCompactionDoesNotHideDamage(t *testing.T) {
	f := newFixture(t, compacted, segmentBytes(2*pairSize))
	f.put("a=1", "b=1", "c=1")
	f.compactAt(0)
	f.rot(f.file(0, LogSuffix), flipByte(pairSize-2))
	f.put("b=2", "d=1")
	_, err := f.compact(noon, nil)
	assert.Error(t, err)
	assert.Contains(t, f.said.String(), f.file(0, LogSuffix)+" is damaged at position 0")
}

func TestAPowerCutAtEveryStepOfCompactionLosesNothing(t *testing.T) {
	for steps, finished := 0, false; !finished; steps++ {
		f := newFixture(t, compacted, segmentBytes(2*pairSize))
		f.put("a=1", "b=1", "c=1", "a=2", "b=", "a=3", "d=1")
		require.NoError(t, f.Flush())
		f.settings.SegmentBytes *= 2 // so that segments are merged
		f.Configure(f.settings)

		f.disk.stepsLeft = steps
		_, _ = f.compact(noon, nil)
		finished = f.disk.stepsLeft > 0
		f.kill()
		f.disk.stepsLeft = -1
		f.disk.cutPower(rand.New(rand.NewPCG(uint64(steps), 0)), f.path)
		require.NoError(t, f.start())
		f.SetHighWatermark(f.LogEndOffset())
		require.Equal(t, []string{"c=1", "b=", "a=3", "d=1"}, f.compactAt(0), "after %d steps", steps)
	}
}
