package logs

import (
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/datadir"
	"glassbroker/broker/events"
	"glassbroker/broker/wire"
)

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
	if err := datadir.FlushPath(l.folder); err != nil {
		return l.diskError(err)
	}
	for _, cause := range causes {
		oldest, err := l.removeOldest()
		if err != nil {
			return l.diskError(err)
		}
		events.Storage.Info("segment-deleted", "Deleted the segment of {partition} with offsets {from} to {to} ({bytes} bytes): {cause}",
			"partition", l.TopicPartition, "from", oldest.baseOffset, "to", oldest.nextOffset-1, "bytes", oldest.size, "cause", cause).Log()
		oldest.closeWriter() // freeing a large file is slow, and appends need not wait for it
	}
	return l.diskError(datadir.FlushPath(l.folder))
}

func (l *Log) prepareRetention(now time.Time) (causes []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.Failed() != nil {
		return nil
	}
	l.forgetIdleProducers(now.Add(-l.manager.config.ProducerIDExpiration).UnixMilli())
	if causes = l.expired(now); len(causes) == len(l.segments) {
		_ = l.diskError(l.roll(l.LogEndOffset(), "all of its records have expired"))
	}
	return causes[:min(len(causes), len(l.segments)-1)] // if that failed, the active segment stays
}

// moveStartPast comes before the deleting, so that recovery can tell a segment
// that expired from one that was lost.
func (l *Log) moveStartPast(segments int) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.raiseStart(l.segments[segments].baseOffset)
	return l.saveOrRemoveEpochs()
}

func (l *Log) removeOldest() (*segment, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	oldest := l.segments[0]
	_ = oldest.openWriter() // only so that its blocks are freed later, with no lock held
	if err := datadir.RemoveIfThere(oldest.path(SnapshotSuffix)); err != nil {
		return nil, err
	}
	if err := removeSegment(l.folder, oldest.baseOffset); err != nil {
		return nil, err
	}
	l.segments = slices.Delete(l.segments, 0, 1)
	l.transactions.forgetAbortedBefore(l.segments[0].baseOffset)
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
	l.logStartOffset.Store(max(offset, l.LogStartOffset()))
	l.clampHighWatermark(l.HighWatermark())
	l.setEpochs(l.epochs.from(l.LogStartOffset()))
}

// isDeletable reports whether a segment lies wholly below the high watermark, and is
// more than an empty active one.
func (l *Log) isDeletable(i int) bool {
	s, next := l.segments[i], l.segments[min(i+1, len(l.segments)-1)]
	return max(s.nextOffset, next.baseOffset) <= l.HighWatermark() && (s != l.active() || s.size > 0)
}
