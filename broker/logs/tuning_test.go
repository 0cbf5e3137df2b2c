package logs

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker/broker/config"
	"glassbroker/broker/records"
)

func TestFlushMsBoundsHowLongARecordIsUnflushed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(noon)) // the bubble's clock begins in 2000
		f := newFixture(t)
		f.manager.background = func(_ string, task func()) { task() }
		flushEvery := func(interval time.Duration) {
			f.settings.FlushOnTime, f.settings.FlushInterval = true, interval
			f.Configure(f.settings)
		}
		flushedAfter := func(wait time.Duration) int64 {
			time.Sleep(wait)
			synctest.Wait()
			return f.RecoveryPoint()
		}

		f.put("a=1")
		require.Zero(t, flushedAfter(time.Hour), "by default nothing is flushed")
		flushEvery(time.Hour)
		flushEvery(time.Second)
		assert.EqualValues(t, 1, flushedAfter(time.Second), "the setting covers what was there, and its newest value counts")

		f.put("b=2")
		assert.EqualValues(t, 1, flushedAfter(999*time.Millisecond))
		f.put("c=3")
		assert.EqualValues(t, 3, flushedAfter(time.Millisecond), "a later append does not put the flush off")

		copied := batchOf("d=4")
		copied.Stamp(3, 0)
		require.NoError(t, f.AppendAsFollower(copied))
		assert.EqualValues(t, 4, flushedAfter(time.Second), "a follower flushes too")
	})
}

func TestJitterShortensEachSegmentByItsOwnAmount(t *testing.T) {
	f := newFixture(t, func(settings *config.Topic) {
		settings.SegmentAge, settings.SegmentJitter = 20*time.Millisecond, 10*time.Millisecond
	})
	for ms := range 400 {
		_, err := f.produce(records.NewBatch([]records.Record{{}}, noon.Add(time.Duration(ms)*time.Millisecond)))
		require.NoError(t, err)
	}
	var spans []int64
	for _, s := range f.segments[:len(f.segments)-1] {
		spans = append(spans, s.maxTimestamp-s.firstTimestamp)
	}
	assert.Greater(t, slices.Min(spans), int64(10))
	assert.LessOrEqual(t, slices.Max(spans), int64(20))
	assert.NotEqual(t, slices.Min(spans), slices.Max(spans))
}
