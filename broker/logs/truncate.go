package logs

import (
	"cmp"
	"sort"

	"glassbroker/broker/datadir"
)

// TruncateTo removes the records from offset on, which a follower does with
// those that its new leader never had. A batch goes whole or not at all.
//
// In Kafka: UnifiedLog.truncateTo. Lab 13.
func (l *Log) TruncateTo(offset int64) error {
	l.mu.Lock()
	if offset >= l.LogEndOffset() && l.hole == none {
		defer l.mu.Unlock()
		if err := l.Failed(); err != nil {
			return err
		}
		l.setEpochs(l.epochs.before(l.LogEndOffset())) // no record goes, but an epoch that never got one does
		return nil
	}
	l.mu.Unlock()
	return l.rewind(offset, func() error {
		later := len(l.segments) - sort.Search(len(l.segments), func(i int) bool { return l.segments[i].baseOffset > offset })
		if later == len(l.segments) {
			return l.replaceSegments(max(offset, 0))
		}
		if err := l.removeNewest(later); err != nil {
			return err
		}
		// A power cut must not bring those segments back behind one that is shorter.
		if later > 0 {
			if err := datadir.FlushPath(l.folder); err != nil {
				return err
			}
		}
		return l.cutActive(offset)
	})
}

// RestartAt empties the log, and makes offset the next one. A follower does this
// when the leader no longer has the records that it would need to catch up.
func (l *Log) RestartAt(offset int64) error {
	return l.rewind(0, func() error { return l.replaceSegments(offset) })
}

// rewind cuts the log at offset, and brings all that describes it back in line.
//
// The recovery point goes back first, so that a checkpoint taken half way does not
// vouch for anything near the cut. And the cut reaches the disk before the next
// append, since the same offsets are about to mean other records.
func (l *Log) rewind(offset int64, cut func() error) error {
	l.diskWork.Lock()
	defer l.diskWork.Unlock()
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.Failed(); err != nil {
		return err
	}
	untouched := l.segments[l.segmentFor(offset-1)].baseOffset - 1
	l.recoveryPoint.Store(max(0, min(l.RecoveryPoint(), untouched, offset)))
	l.truncations++
	oldStart := l.LogStartOffset()
	if err := cut(); err != nil {
		return l.fail(err)
	}
	if err := l.settleOffsets(); err != nil {
		return l.fail(err)
	}
	if offset <= l.hole {
		l.hole = none
	}
	l.setEpochs(l.epochs.before(l.LogEndOffset()))
	if err := cmp.Or(l.restoreProducers(), l.flushChanges(appendsWait)); err != nil {
		return l.fail(err)
	}
	if l.LogStartOffset() < oldStart {
		return l.KeepOffsets() // or recovery would move the end up to the old start
	}
	return nil
}

// settleOffsets makes every offset that the log keeps lie within its segments.
func (l *Log) settleOffsets() error {
	end := l.active().nextOffset
	l.logEndOffset.Store(end)
	l.logStartOffset.Store(min(max(l.LogStartOffset(), l.segments[0].baseOffset), end))
	l.recoveryPoint.Store(min(l.RecoveryPoint(), end))
	l.firstDirtyOffset.Store(min(l.firstDirtyOffset.Load(), l.active().baseOffset))
	l.clampHighWatermark(l.HighWatermark())
	l.oweCheckpoint()
	return l.active().openWriter()
}

func (l *Log) cutActive(offset int64) error {
	active := l.active()
	if err := active.openWriter(); err != nil {
		return err
	}
	first, _, err := l.span(active, offset, active.nextOffset)
	if err != nil {
		return err
	}
	active.truncations.Add(1)
	active.written = true
	if err := datadir.Disk.Truncate(active.writer, first.Position); err != nil {
		return err
	}
	active.offsets.keep(active.offsets.floor(offset-active.baseOffset-1) + 1)
	for _, at := active.times.last(); active.times.Len() > 0 && active.baseOffset+at >= offset; _, at = active.times.last() {
		active.times.keep(active.times.Len() - 1)
	}
	if err := l.mendingIndexes(active, func() error { return active.resume(first.Position, l.indexInterval()) }); err != nil {
		return err
	}
	return active.saveIndexes()
}

// removeNewest goes backwards, so that a crash leaves a log with no hole in it.
func (l *Log) removeNewest(count int) error {
	for range count {
		last := l.active()
		last.truncations.Add(1)
		if err := removeSegment(l.folder, last.baseOffset); err != nil {
			return err
		}
		last.closeWriter()
		l.segments = l.segments[:len(l.segments)-1]
		l.pending.folder = true
	}
	return nil
}

func (l *Log) replaceSegments(offset int64) error {
	if err := l.removeNewest(len(l.segments)); err != nil {
		return err
	}
	l.setEpochs(nil)
	l.logStartOffset.Store(offset)
	l.firstDirtyOffset.Store(0)
	if err := l.removeSnapshots(func(int64) bool { return true }); err != nil {
		return err
	}
	return l.addSegment(offset)
}
