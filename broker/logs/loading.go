package logs

import (
	"errors"
	"io/fs"
	"time"

	"glassbroker/broker/events"
	"glassbroker/broker/records"
)

// recover opens a log that an earlier run left behind, however that run ended.
//
// It checks the batches above the recovery point, and then makes all the rest
// (indexes, epochs, producers) agree with them.
//
// In Kafka: LogLoader. Lab 5.
func (l *Log) recover(checkpointed time.Time) error {
	recoveryPoint, start := l.RecoveryPoint(), l.LogStartOffset()
	if err := l.finishCompaction(); err != nil {
		return err
	}
	if err := l.loadAborted(); err != nil {
		return err
	}
	if err := l.loadSegments(checkpointed); err != nil {
		return err
	}
	// The start was promised to whoever deleted the records before it.
	if len(l.segments) == 0 || l.active().nextOffset < l.LogStartOffset() {
		if err := l.replaceSegments(l.LogStartOffset()); err != nil {
			return err
		}
	}
	if err := l.settleOffsets(); err != nil {
		return err
	}
	if l.LogEndOffset() < recoveryPoint {
		events.Storage.Warn("log-ends-early", "{partition} ends at offset {end}, although it had been synced up to {synced}",
			"partition", l.TopicPartition, "end", l.LogEndOffset(), "synced", recoveryPoint).Log()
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
	// After a kill -9 the batches that were just checked may be only in the page cache,
	// where a power cut would still lose them. So whatever was in doubt is flushed now.
	mended := l.LogEndOffset() != recoveryPoint || l.pending.folder || l.active().written
	l.pending.created, l.pending.epochs = l.TopicID != noTopicID, true
	if !mended {
		return nil
	}
	return l.flushChanges(appendsWait)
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
		if damage, ok := errors.AsType[*records.Damage](err); ok {
			return l.endAtDamage(s, damage, later)
		}
		if err != nil || len(later) == 0 {
			return err
		}
		switch gap := later[0] - s.nextOffset; {
		case gap < 0:
			return l.refuse(s, &records.Damage{File: s.file.path, Position: s.size, Cause: errors.New("its offsets run into the next segment's")})
		case gap == 0 || gap >= hugeGap:
		case s.nextOffset >= l.RecoveryPoint():
			return l.endAtDamage(s, &records.Damage{File: s.file.path, Position: s.size, Cause: records.ErrCutShort}, later)
		default:
			l.noteHole(s.nextOffset, later[0])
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
	if s.baseOffset < l.RecoveryPoint() || info.Size() == 0 {
		indexErr = s.loadIndexes(info.Size(), l.indexInterval())
		if indexErr == nil && s.nextOffset <= max(l.RecoveryPoint(), s.baseOffset) && !info.ModTime().After(checkpointed) {
			return nil
		}
	}
	s.contents = noContents(s.baseOffset)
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
