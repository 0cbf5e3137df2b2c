package logs

import (
	"cmp"
	"errors"
	"math"

	"glassbroker/broker/events"
	"glassbroker/broker/records"
	"glassbroker/broker/wire"
)

// loadIndexes learns a segment's contents from its index files and its last few
// headers. This is why a restart takes no longer with more records.
func (s *segment) loadIndexes(size int64, indexInterval int) error {
	var offsetsErr, timesErr error
	s.offsets, offsetsErr = ReadIndex(s.path(IndexSuffix))
	s.times, timesErr = ReadIndex(s.path(TimeIndexSuffix))
	if err := cmp.Or(offsetsErr, timesErr, s.offsets.Check(), s.times.Check()); err != nil {
		return err
	}
	return s.resume(size, indexInterval)
}

// resume works out the contents of the file's first size bytes. Either index may
// be short, so it walks on from the last point that both of them vouch for.
func (s *segment) resume(size int64, indexInterval int) error {
	s.size, s.nextOffset = size, math.MaxInt64
	timestamp, offset := s.times.last()
	if timestamp == none {
		s.offsets.keep(0)
	} else if err := s.checkTimeEntry(timestamp, offset); err != nil {
		return err
	}
	s.maxTimestamp, s.maxTimestampAt = timestamp, s.baseOffset+offset
	s.offsets.keep(s.offsets.floor(offset) + 1)
	_, s.size = s.offsets.last()
	s.nextOffset, s.firstTimestamp = s.baseOffset, none
	for first, err := range s.file.headers(0, s.size) {
		if err != nil {
			return err
		}
		s.firstTimestamp = first.MaxTimestamp()
		break
	}
	return s.walk(size, false, indexInterval)
}

func (s *segment) checkTimeEntry(timestamp, offset int64) error {
	batch, err := s.find(s.baseOffset + offset)
	if err == nil && (batch.Batch == nil || batch.LastOffset() != s.baseOffset+offset || batch.MaxTimestamp() != timestamp) {
		return errWrongIndex
	}
	return err
}

// walk tracks the batches from the known end of the segment up to size. After
// an error, the contents describe all that came before the damage.
func (s *segment) walk(size int64, checksums bool, indexInterval int) error {
	for batch, err := range s.file.scan(s.size, size, checksums) {
		switch {
		case err != nil:
			return err
		case checksums && !batch.Intact():
			return &records.Damage{File: s.file.path, Position: batch.Position, Cause: records.ErrChecksum}
		case batch.BaseOffset() < s.nextOffset || !s.canIndex(batch.Batch):
			return &records.Damage{File: s.file.path, Position: batch.Position, Cause: records.ErrOutOfOrder}
		}
		s.track(batch.Batch, indexInterval)
	}
	return nil
}

// canIndex reports whether the batch's offsets fit an index entry's four bytes.
func (s *segment) canIndex(batch records.Batch) bool {
	return batch.BaseOffset()-s.baseOffset <= int64(math.MaxInt32-batch.LastOffsetDelta())
}

// mendingIndexes runs a look-up. If that finds an index to be wrong, it rebuilds
// both of the segment's indexes and looks again. The caller holds mu.
func (l *Log) mendingIndexes(s *segment, lookUp func() error) error {
	cause := lookUp()
	if !errors.Is(cause, errWrongIndex) {
		return cause
	}
	before := s.contents
	s.contents = noContents(s.baseOffset)
	if err := s.walk(before.size, false, l.indexInterval()); err != nil {
		s.contents = before // it was the log that is damaged, and what follows is still readable
		return err
	}
	reportRebuiltIndexes(s, cause)
	return lookUp()
}

func reportRebuiltIndexes(s *segment, cause error) {
	events.Storage.Warn("indexes-rebuilt", "Rebuilt the indexes of {file} from its batches: {cause}",
		"file", s.path(LogSuffix), "cause", cause).Log()
}

var errWrongIndex = errors.New("an index entry does not match the batch that it points at")

func (l *Log) rebuildIndexesAndRead(s *segment, offset, limitOffset, maxBytes int64, atLeastOne bool) (region *wire.Region, err error) {
	err = l.mendingIndexes(s, func() error {
		region, err = s.read(offset, limitOffset, maxBytes, atLeastOne)
		return err
	})
	return region, err
}
