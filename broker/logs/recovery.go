package logs

import (
	"errors"
	"io/fs"
	"time"

	"glassbroker/broker/events"
)

// recover opens a log that an earlier run left behind, however that run ended.
//
// The recovery point is the synced offset as last checkpointed. Below it the
// files can be believed. Above it a crash may have left anything, so every batch
// is checked, and the log ends before the first that is not whole. All the rest
// (indexes, epochs, producers) is then made to agree with the batches.
//
// In Kafka: LogLoader. Lab 5.
func (l *Log) recover(checkpointed time.Time) error {
	recoveryPoint, start := l.SyncedOffset(), l.StartOffset()
	if err := l.finishCompaction(); err != nil {
		return err
	}
	if err := l.loadSegments(checkpointed); err != nil {
		return err
	}
	// The start was promised to whoever deleted the records before it.
	if len(l.segments) == 0 || l.active().end < l.StartOffset() {
		if err := l.replaceSegments(l.StartOffset()); err != nil {
			return err
		}
	}
	if err := l.settleOffsets(); err != nil {
		return err
	}
	if l.EndOffset() < recoveryPoint {
		events.Storage.Warn("log-ends-early", "{partition} ends at offset {end}, although it had been synced up to {synced}",
			"partition", l.TopicPartition, "end", l.EndOffset(), "synced", recoveryPoint).Log()
	}
	if err := l.restoreEpochs(start); err != nil {
		return err
	}
	if err := l.restoreProducers(); err != nil {
		return err
	}
	if err := l.restoreLastISR(recoveryPoint); err != nil {
		return err
	}
	// All this may have been read from the page cache, and be no safer than before.
	mended := l.EndOffset() != recoveryPoint || l.pending.folder || l.active().written
	l.pending.created, l.pending.epochs = l.TopicID != noTopicID, true
	if !mended {
		return nil
	}
	return l.flush(appendsWait)
}

func (l *Log) loadSegments(checkpointed time.Time) error {
	bases, err := listFiles(l.folder, LogSuffix)
	if err != nil {
		return err
	}
	for i, base := range bases {
		s, err := openSegment(l.folder, base, LogSuffix, 0)
		if err != nil {
			return err
		}
		l.segments = append(l.segments, s)
		later := bases[i+1:]
		err = l.loadSegment(s, checkpointed)
		if damage, ok := errors.AsType[*Damage](err); ok {
			return l.endAtDamage(s, damage, later)
		}
		if err != nil || len(later) == 0 {
			return err
		}
		switch gap := later[0] - s.end; {
		case gap < 0:
			return l.refuse(s, &Damage{s.file.path, s.size, errors.New("its offsets run into the next segment's")})
		case gap == 0 || gap >= hugeGap:
		case s.end >= l.SyncedOffset():
			return l.endAtDamage(s, &Damage{s.file.path, s.size, ErrCutShort}, later)
		default:
			l.noteHole(s.end, later[0])
		}
		s.closeWriter()
	}
	return nil
}

// loadSegment takes the quick way if it can. It checks every batch if the segment
// reaches past the recovery point, or was changed after that was written down.
func (l *Log) loadSegment(s *segment, checkpointed time.Time) error {
	info, err := s.writer.Stat()
	if err != nil {
		return err
	}
	var indexErr error
	if s.base < l.SyncedOffset() || info.Size() == 0 {
		indexErr = s.loadIndexes(info.Size(), l.indexInterval())
		if indexErr == nil && s.end <= max(l.SyncedOffset(), s.base) && !info.ModTime().After(checkpointed) {
			return nil
		}
	}
	s.contents = noContents(s.base)
	if err := s.walk(info.Size(), true, l.indexInterval()); err != nil {
		return err
	}
	if indexErr != nil && (info.Size() > 0 || !errors.Is(indexErr, fs.ErrNotExist)) {
		reportRebuiltIndexes(s, indexErr)
	}
	s.written = true
	s.indexMaxTimestamp()
	_ = l.diskError(s.saveIndexes())
	return nil
}
