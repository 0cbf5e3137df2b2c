package logs

import (
	"bytes"
	"sort"

	"glassbroker/broker/records"
)

// Index is a sorted list of pairs. A segment has two:
//
//	.index      offset (4)    → position (4)   a batch's last offset, and where it starts
//	.timeindex  timestamp (8) → offset (4)     the greatest timestamp so far, and its batch
//
// Offsets are counted from the segment's base, so that they fit in four bytes.
//
// An index is sparse: one entry for every index.interval.bytes of log. That
// keeps it small enough for memory, and a look-up ends with a short walk.
// It holds nothing that the log does not, so its file is written late, is never
// flushed, and is rebuilt whenever it is in doubt.
//
// In Kafka: OffsetIndex and TimeIndex. Lab 5.
type Index struct {
	keySize int
	entries []byte // exactly as in the file
	saved   int    // how much of entries the file has
	dirty   bool   // whether the file differs from entries
}

// floor returns the last entry whose key is not above the target, or -1. It is a
// binary search.
func (x *Index) floor(target int64) int {
	firstAbove := sort.Search(x.Len(), func(i int) bool {
		key, _ := x.Entry(i)
		return key > target
	})
	return firstAbove - 1
}

// find returns the header of the first batch that ends at or after offset: a
// binary search of the index, then a walk. Past the last batch, it returns just
// the position of the segment's end.
//
// In Kafka: LogSegment.translateOffset. Lab 5.
func (s *segment) find(offset int64) (records.Stored, error) {
	if offset >= s.nextOffset || s.size == 0 {
		return records.Stored{Position: s.size}, nil
	}
	entry := s.offsets.floor(offset - s.baseOffset)
	return s.hop(entry, func(batch records.Stored) bool { return batch.LastOffset() >= offset })
}

// hop goes from header to header, from an index entry or, for -1, from the start.
// Each header gives its batch's length, so no record is read on the way.
//
// In Kafka: FileRecords.searchForOffsetFromPosition.
func (s *segment) hop(entry int, wanted func(records.Stored) bool) (records.Stored, error) {
	// headersFrom is an iterator, which yields a header or an error on each turn of the loop.
	for batch, err := range s.headersFrom(entry) {
		if err != nil {
			return records.Stored{}, err
		}
		if wanted(batch) {
			batch.Batch = bytes.Clone(batch.Batch) // the iterator uses its buffer again
			return batch, nil
		}
	}
	return records.Stored{}, errWrongIndex
}

// Found is a record that a search by time has found.
type Found struct {
	Offset, Timestamp int64
	LeaderEpoch       int32
}

// OffsetForTime finds the first record below limitOffset whose timestamp is at
// least ms. Timestamps come from producers and need not rise with offsets, so
// later records may well be older.
//
// In Kafka: UnifiedLog.fetchOffsetByTimestamp. Lab 5.
func (l *Log) OffsetForTime(ms, limitOffset int64) (Found, bool, error) {
	from, err := l.searchStart(ms)
	if err != nil {
		return Found{}, false, err
	}
	for batch, err := range l.batches(from, l.LogEndOffset()) {
		if err != nil {
			return Found{}, false, err
		}
		if batch.MaxTimestamp() < ms {
			continue
		}
		for record, err := range batch.Records() {
			if err != nil || record.Offset >= limitOffset {
				return Found{}, false, err
			}
			if record.Timestamp >= ms && record.Offset >= l.LogStartOffset() {
				return Found{Offset: record.Offset, Timestamp: record.Timestamp, LeaderEpoch: batch.LeaderEpoch()}, true, nil
			}
		}
	}
	return Found{}, false, nil
}
