package logs

import (
	"iter"
	"math"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/wire"
)

// Read returns the part of a file that holds the records from offset up to
// limitOffset, or nil if there are none. The caller must release it.
//
// It reads no record. The answer is a place, and the network thread has the
// kernel send those bytes straight from the page cache. So the region starts
// with the whole batch that holds offset, and clients skip what comes before it.
// With atLeastOne that batch goes whatever its size, or a consumer with a small
// limit could never get past it.
//
// In Kafka: LocalLog.read and LogSegment.read. Labs 2 and 5.
func (l *Log) Read(offset, limitOffset int64, maxBytes int, atLeastOne bool) (*wire.Region, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.Failed(); err != nil {
		return nil, err
	}
	if offset < l.StartOffset() || offset > l.EndOffset() {
		return nil, kerr.OffsetOutOfRange
	}
	if offset >= min(limitOffset, l.EndOffset()) {
		return nil, nil
	}
	s := l.segments[l.segmentFor(offset)]
	first, limit, err := l.span(s, offset, limitOffset)
	if err != nil || first.Position >= limit {
		return nil, l.diskError(err)
	}
	if first.Size() > int64(maxBytes) && !atLeastOne {
		return nil, nil
	}
	if room := max(int64(maxBytes), first.Size()); room < limit-first.Position {
		if limit, err = l.boundaryBefore(s, first.Position+room); err != nil {
			return nil, l.diskError(err)
		}
	}
	region, err := s.region(first.Position, limit-first.Position)
	return region, l.diskError(err)
}

// boundaryBefore returns the start of the batch that lies across a position.
//
// Kafka cuts that batch short. The client drops the piece and asks for the batch
// again, so with large batches much of what is sent is sent twice. Lab 17.
func (l *Log) boundaryBefore(s *segment, position int64) (int64, error) {
	var across Stored
	err := l.mendingIndexes(s, func() (err error) {
		across, err = s.batchAt(position)
		return err
	})
	return across.Position, err
}

// span returns the batch of s that holds offset, and the position of the one
// that holds limitOffset.
func (l *Log) span(s *segment, offset, limitOffset int64) (first Stored, limit int64, err error) {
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

func (s *segment) region(position, length int64) (*wire.Region, error) {
	file, err := s.file.acquire()
	if err != nil {
		return nil, err
	}
	truncations := s.truncations.Load()
	return &wire.Region{
		File: file, Position: position, Length: length, Release: s.file.release,
		Truncated: func() bool { return s.truncations.Load() != truncations },
	}, nil
}

// BytesBetween is how much a fetch from offset could be given, for comparing
// with fetch.min.bytes. It is 0 where Read would give an error.
func (l *Log) BytesBetween(offset, limitOffset int64) (total int64) {
	if offset >= min(limitOffset, l.EndOffset()) {
		return 0
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.Failed() != nil || offset < l.StartOffset() {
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

// Records decodes the log from an offset to its end. The caller may keep them.
func (l *Log) Records(from int64) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		for batch, err := range l.batches(from, math.MaxInt64) {
			if err != nil {
				yield(Record{}, err)
				return
			}
			for record, err := range batch.Records() {
				if err == nil && record.Offset < from {
					continue
				}
				if !yield(record.clone(), err) || err != nil {
					return
				}
			}
		}
	}
}

// batches reads and verifies the batches between two offsets, with no lock held.
func (l *Log) batches(from, limitOffset int64) iter.Seq2[Batch, error] {
	return func(yield func(Batch, error) bool) {
		for more := true; more; {
			region, err := l.Read(from, limitOffset, math.MaxInt, true)
			if err != nil {
				yield(nil, err)
			}
			if region == nil {
				return
			}
			for batch, err := range Batches(region.File, region.Position, region.Position+region.Length) {
				switch {
				case region.Truncated():
					err = wire.Errorf(kerr.NotLeaderForPartition, "%v was truncated during the read", l.TopicPartition)
				case err != nil:
					err = l.diskError(err)
				case !batch.Intact():
					err = l.diskError(&Damage{region.File.Name(), batch.Position, errChecksum})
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
