package logs

import (
	"fmt"
	"hash/maphash"
	"sync"
	"time"

	"glassbroker/broker/config"
	"glassbroker/broker/metadata"
)

// rollEarly applies segment.index.bytes and segment.jitter.ms, which at their defaults
// never start a segment. age is what the active one would span, in milliseconds.
func (l *Log) rollEarly(age int64) error {
	settings := l.settings.Load()
	active := l.active()
	if active.hasFullIndex(settings.IndexBytes) {
		return l.roll(active.nextOffset, fmt.Sprintf("an index has reached segment.index.bytes=%d", settings.IndexBytes))
	}
	limit := settings.SegmentAge
	if settings.Compact {
		limit = min(limit, settings.MaxCompactionLag)
	}
	jitter := l.jitter(min(settings.SegmentJitter, settings.SegmentAge).Milliseconds())
	if jitter > 0 && age > limit.Milliseconds()-jitter {
		return l.roll(active.nextOffset, fmt.Sprintf("its records would span %d ms, and segment.jitter.ms takes %d ms off the limit of %d ms",
			age, jitter, limit.Milliseconds()))
	}
	return nil
}

// hasFullIndex keeps one entry of the time index free, for the roll to write.
//
// In Kafka: AbstractIndex.isFull and TimeIndex.isFull.
func (s *segment) hasFullIndex(indexBytes int) bool {
	const offsetEntry, timeEntry = 8, 12
	return indexBytes > 0 && (s.offsets.Len() >= indexBytes/offsetEntry || s.times.Len() >= indexBytes/timeEntry-1)
}

var jitterSeed = maphash.MakeSeed()

// jitter is a random number below most that stays the same for one active segment. Were
// it drawn at each append, a busy log would soon draw the greatest, and so would every other.
func (l *Log) jitter(most int64) int64 {
	if most <= 0 {
		return 0
	}
	type segmentName struct {
		partition  metadata.TopicPartition
		baseOffset int64
	}
	return int64(maphash.Comparable(jitterSeed, segmentName{l.TopicPartition, l.active().baseOffset}) % uint64(most))
}

// flushTimer is the flush that flush.ms has asked for. No other lock is taken under it.
type flushTimer struct {
	sync.Mutex
	timer *time.Timer // nil when none is waiting
	delay time.Duration
}

// flushLater applies flush.ms: whatever is unflushed now is flushed within that time.
// A log that nobody writes to has no timer.
//
// In Kafka: LogManager.flushDirtyLogs, which looks at every log at a fixed interval.
func (l *Log) flushLater(settings *config.Topic) {
	if !settings.FlushOnTime || l.RecoveryPoint() >= l.LogEndOffset() {
		return
	}
	due := &l.flushTimer
	due.Lock()
	defer due.Unlock()
	if due.timer != nil && due.delay <= settings.FlushInterval {
		return // one is on its way, and soon enough
	}
	if due.timer != nil {
		due.timer.Stop()
	}
	due.delay = settings.FlushInterval
	due.timer = time.AfterFunc(due.delay, func() { l.manager.background("flush-log", l.flushOnTime) })
}

// flushOnTime clears the timer first, so that an append during the flush sets the next.
func (l *Log) flushOnTime() {
	l.stopFlushTimer()
	_ = l.Flush() // Flush reports its own failure
}

func (l *Log) stopFlushTimer() {
	due := &l.flushTimer
	due.Lock()
	defer due.Unlock()
	if due.timer != nil {
		due.timer.Stop()
		due.timer = nil
	}
}
