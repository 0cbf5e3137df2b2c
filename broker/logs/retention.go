package logs

import (
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/events"
	"glassbroker/broker/wire"
)

// expired returns a cause for each of the oldest segments that may go.
//
// Records go a whole segment at a time, and only from the front. So a record
// outlives retention.ms until the newest in its segment has expired too, and the
// log stays at or above retention.bytes. Whether anyone has read them is not asked.
//
// In Kafka: UnifiedLog.deleteOldSegments. Lab 5.
func (l *Log) expired(now time.Time) (causes []string) {
	settings, size := l.settings.Load(), sizeOf(l.segments)
	for i, s := range l.segments {
		next := l.segments[min(i+1, len(l.segments)-1)]
		if max(s.end, next.base) > l.HighWatermark() || s == l.active() && s.size == 0 {
			break
		}
		size -= s.size
		switch age := now.Sub(s.newest()); {
		case s.end <= l.StartOffset() && s != l.active():
			causes = append(causes, fmt.Sprintf("the log now starts at offset %d", l.StartOffset()))
		case settings.Delete && settings.RetentionBytes >= 0 && size >= settings.RetentionBytes:
			causes = append(causes, fmt.Sprintf("the %d bytes after it still cover retention.bytes=%d", size, settings.RetentionBytes))
		case settings.Delete && settings.Retention >= 0 && age > settings.Retention:
			causes = append(causes, fmt.Sprintf("its newest record is %d ms old, more than retention.ms=%d", age.Milliseconds(), settings.Retention.Milliseconds()))
		default:
			return causes
		}
	}
	return causes
}

// applyRetention deletes the expired segments, oldest first. It needs no free
// space to do so, since it is how a full disk gets some.
func (l *Log) applyRetention(now time.Time) error {
	l.diskWork.Lock()
	defer l.diskWork.Unlock()
	causes := l.prepareRetention(now)
	if len(causes) == 0 {
		return nil
	}
	if err := l.moveStartPast(len(causes)); err != nil {
		return l.diskError(err)
	}
	// A segment that stays must be on the disk before the others leave it,
	// or a power cut could leave nothing that says which offset comes next.
	if err := syncPath(l.folder); err != nil {
		return l.diskError(err)
	}
	for _, cause := range causes {
		oldest, err := l.removeOldest()
		if err != nil {
			return l.diskError(err)
		}
		events.Storage.Info("segment-deleted", "Deleted the segment of {partition} with offsets {from} to {to} ({bytes} bytes): {cause}",
			"partition", l.TopicPartition, "from", oldest.base, "to", oldest.end-1, "bytes", oldest.size, "cause", cause).Log()
		oldest.closeWriter() // freeing a large file is slow, and appends need not wait for it
	}
	return l.diskError(syncPath(l.folder))
}

func (l *Log) prepareRetention(now time.Time) (causes []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.Failed() != nil {
		return nil
	}
	l.producers.forgetIdle(now.Add(-l.manager.config.ProducerIDExpiration).UnixMilli())
	if causes = l.expired(now); len(causes) == len(l.segments) {
		_ = l.diskError(l.roll(l.EndOffset(), "all of its records have expired"))
	}
	return causes[:min(len(causes), len(l.segments)-1)] // if that failed, the active segment stays
}

// moveStartPast comes before the deleting, so that recovery can tell a segment
// that expired from one that was lost.
func (l *Log) moveStartPast(segments int) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.raiseStart(l.segments[segments].base)
	return l.saveOrRemoveEpochs()
}

func (l *Log) removeOldest() (*segment, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	oldest := l.segments[0]
	_ = oldest.openWriter() // only so that its blocks are freed later, with no lock held
	if err := removeIfThere(oldest.path(SnapshotSuffix)); err != nil {
		return nil, err
	}
	if err := removeSegment(l.folder, oldest.base); err != nil {
		return nil, err
	}
	l.segments = slices.Delete(l.segments, 0, 1)
	l.pending.folder = true
	return oldest, nil
}

// AdvanceStartOffset hides the records below offset at once, and for good after
// KeepOffsets. Their segments go at the next retention check.
//
// In Kafka: UnifiedLog.maybeIncrementLogStartOffset, for DeleteRecords. Lab 10.
func (l *Log) AdvanceStartOffset(offset int64) error {
	l.diskWork.Lock()
	defer l.diskWork.Unlock()
	if err := l.Failed(); err != nil {
		return err
	}
	if offset > l.HighWatermark() {
		return wire.Errorf(kerr.OffsetOutOfRange, "offset %d is above the high watermark, %d", offset, l.HighWatermark())
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.raiseStart(offset)
	l.oweCheckpoint()
	return nil
}

func (l *Log) raiseStart(offset int64) {
	l.start.Store(max(offset, l.StartOffset()))
	l.clampHighWatermark(l.HighWatermark())
	l.setEpochs(l.epochs.from(l.StartOffset()))
}
