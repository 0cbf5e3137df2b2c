package logs

import (
	"cmp"
	"fmt"
	"os"
	"time"

	"glassbroker/broker/events"
)

// hugeGap is a jump in offsets that a segment's indexes might not span.
const hugeGap = 1 << 30

// rollIfDue starts a new segment if this batch does not belong in the active one.
// Only an append asks, so a quiet partition does not roll however old it gets.
//
// In Kafka: LogSegment.shouldRoll. Lab 5.
func (l *Log) rollIfDue(batch Batch) error {
	settings, active := l.settings.Load(), l.active()
	age := batch.MaxTimestamp() - active.firstTimestamp
	if active.firstTimestamp < 0 {
		age = time.Since(active.opened).Milliseconds()
	}
	switch {
	case batch.BaseOffset()-active.end >= hugeGap:
		return l.roll(batch.BaseOffset(), "compaction on the leader left a very wide gap")
	case active.size == 0:
		return nil
	case active.size+batch.Size() > settings.SegmentBytes:
		return l.roll(active.end, fmt.Sprintf("%d bytes and %d more would pass segment.bytes=%d", active.size, batch.Size(), settings.SegmentBytes))
	case age > settings.SegmentAge.Milliseconds():
		return l.roll(active.end, fmt.Sprintf("its records would span %d ms, more than segment.ms=%d", age, settings.SegmentAge.Milliseconds()))
	case settings.Compact && age > settings.MaxCompactionLag.Milliseconds():
		return l.roll(active.end, fmt.Sprintf("its records would span %d ms, more than max.compaction.lag.ms=%d", age, settings.MaxCompactionLag.Milliseconds()))
	case !active.canIndex(batch):
		return l.roll(active.end, "its offsets no longer fit an index entry")
	}
	return nil
}

// roll closes the active segment to writes. The next one begins where it ends,
// so that recovery can tell when a power cut has taken the end of one.
func (l *Log) roll(base int64, cause string) error {
	l.checkpointActive()
	if err := l.addSegment(base); err != nil {
		return err
	}
	events.Storage.Info("segment-rolled", "{partition} starts a new segment at offset {offset}: {cause}",
		"partition", l.TopicPartition, "offset", base, "cause", cause).Log()
	// Syncing in the background bounds what a recovery has to read.
	l.manager.background("flush-log", func() { _ = l.Sync() }) // Sync reports its own failure
	return nil
}

// checkpointActive saves what spares the next start a walk through the active
// segment. All of it can be worked out again, so a failure is only reported.
func (l *Log) checkpointActive() {
	l.active().indexMaxTimestamp()
	_ = l.diskError(cmp.Or(l.active().saveIndexes(), l.saveProducers()))
}

func (l *Log) addSegment(base int64) error {
	next, err := openSegment(l.folder, base, LogSuffix, os.O_CREATE|os.O_EXCL)
	if err != nil {
		return err
	}
	if len(l.segments) > 0 && !l.active().written {
		l.active().closeWriter() // otherwise the flush will
	}
	l.segments = append(l.segments, next)
	l.end.Store(base)
	l.pending.folder = true
	_ = l.diskError(next.saveIndexes())
	return nil
}
