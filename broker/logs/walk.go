package logs

import (
	"iter"
	"math"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/records"
	"glassbroker/broker/wire"
)

// span returns the batch of s that holds offset, and the position of the one
// that holds limitOffset.
func (l *Log) span(s *segment, offset, limitOffset int64) (first records.Stored, limit int64, err error) {
	err = l.mendingIndexes(s, func() error {
		if first, err = s.find(offset); err != nil {
			return err
		}
		last, err := s.find(limitOffset)
		limit = last.Position
		return err
	})
	return first, limit, err
}

// BytesBetween is how much a fetch from offset could be given, for comparing
// with fetch.min.bytes. It is 0 where Read would give an error.
func (l *Log) BytesBetween(offset, limitOffset int64) (total int64) {
	if offset >= min(limitOffset, l.LogEndOffset()) {
		return 0
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.Failed() != nil || offset < l.LogStartOffset() {
		return 0
	}
	from, to := l.segmentFor(offset), l.segmentFor(limitOffset)
	first, _, firstErr := l.span(l.segments[from], offset, math.MaxInt64)
	last, _, lastErr := l.span(l.segments[to], limitOffset, math.MaxInt64)
	if firstErr != nil || lastErr != nil {
		return 0
	}
	return sizeOf(l.segments[from:to]) - first.Position + last.Position
}

// Entry is a record, and the header of its batch, which is valid only until the next entry.
type Entry struct {
	records.Record
	Header records.Batch
}

// Records decodes the log from an offset to its end. The caller may keep the records.
func (l *Log) Records(from int64) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		for batch, err := range l.batches(from, math.MaxInt64) {
			if err != nil {
				yield(Entry{}, err)
				return
			}
			for record, err := range batch.Records() {
				if err == nil && record.Offset < from {
					continue
				}
				if !yield(Entry{Record: record.Clone(), Header: batch[:records.HeaderSize]}, err) || err != nil {
					return
				}
			}
		}
	}
}

// batches reads and verifies the batches between two offsets, with no lock held.
func (l *Log) batches(from, limitOffset int64) iter.Seq2[records.Batch, error] {
	return func(yield func(records.Batch, error) bool) {
		for more := true; more; {
			region, err := l.Read(from, limitOffset, math.MaxInt, true)
			if err != nil {
				yield(nil, err)
			}
			if region == nil {
				return
			}
			for batch, err := range records.Batches(region.File, region.Position, region.Position+region.Length) {
				switch {
				case region.Truncated():
					err = wire.Errorf(kerr.NotLeaderForPartition, "%v was truncated during the read", l.TopicPartition)
				case err != nil:
					err = l.diskError(err)
				case !batch.Intact():
					err = l.diskError(&records.Damage{File: region.File.Name(), Position: batch.Position, Cause: records.ErrChecksum})
				default:
					from = batch.LastOffset() + 1
				}
				if more = yield(batch.Batch, err) && err == nil; !more {
					break
				}
			}
			region.Release()
		}
	}
}
