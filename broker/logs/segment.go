package logs

import (
	"fmt"
	"os"
	"sync/atomic"
	"time"

	"glassbroker/broker/datadir"
	"glassbroker/broker/records"
)

// segment is one file of batches with its two indexes. A log is cut into
// segments so that old records can go by deleting a file, not by moving bytes.
// The log's mutex guards every field that is not atomic.
//
// In Kafka: LogSegment. Lab 5.
type segment struct {
	folder     string
	baseOffset int64 // no offset here is lower; the files are named after it
	file       *sharedFile
	opened     time.Time
	written    bool // since the last flush
	contents

	// writer is the log's own use of the file. It is nil once the segment takes
	// no more appends and has been flushed.
	writer *os.File
	// truncations lets a reader see that its bytes may have been replaced.
	truncations atomic.Int32
}

// contents is what can be worked out again by walking the segment's batches.
type contents struct {
	size           int64
	nextOffset     int64 // the offset after the last batch
	firstTimestamp int64
	maxTimestamp   int64
	maxTimestampAt int64 // the last offset of the first batch that has it
	offsets, times Index
}

// append is the one write that a batch costs. The bytes count only once track
// has seen them, so no reader ever meets half of a failed write.
func (s *segment) append(batch records.Batch, indexInterval int) error {
	s.written = true
	_, err := datadir.Disk.Write(s.writer, batch, s.size)
	if err != nil {
		return err
	}
	s.track(batch, indexInterval)
	return nil
}

// track accounts for the batch that lies at the segment's end, and gives it an
// index entry if enough bytes have gone by since the last one.
func (s *segment) track(batch records.Batch, indexInterval int) {
	if s.size == 0 {
		s.firstTimestamp = batch.MaxTimestamp()
	}
	if batch.MaxTimestamp() > s.maxTimestamp && batch.Count() > 0 {
		s.maxTimestamp = batch.MaxTimestamp()
		s.maxTimestampAt = batch.LastOffset()
	}
	_, lastIndexedPosition := s.offsets.last()
	if s.size-lastIndexedPosition > int64(indexInterval) {
		s.offsets.add(batch.LastOffset()-s.baseOffset, s.size)
		s.indexMaxTimestamp()
	}
	s.size += batch.Size()
	s.nextOffset = batch.LastOffset() + 1
}

// indexMaxTimestamp keeps the time index sorted although producers' clocks are
// not: only a timestamp greater than all before it gets an entry.
func (s *segment) indexMaxTimestamp() {
	lastIndexed, _ := s.times.last()
	if s.maxTimestamp > lastIndexed {
		s.times.add(s.maxTimestamp, s.maxTimestampAt-s.baseOffset)
	}
}

// rollIfDue starts a new segment if this batch does not belong in the active one.
// Only an append asks, so a quiet partition does not roll however old it gets.
//
// In Kafka: LogSegment.shouldRoll. Lab 5.
func (l *Log) rollIfDue(batch records.Batch) error {
	settings := l.settings.Load()
	active := l.active()
	age := active.ageWith(batch)
	var cause string
	switch {
	case batch.BaseOffset()-active.nextOffset >= hugeGap:
		return l.roll(batch.BaseOffset(), "compaction on the leader left a very wide gap")
	case active.size == 0:
		return nil
	case active.size+batch.Size() > settings.SegmentBytes:
		cause = fmt.Sprintf("%d bytes and %d more would pass segment.bytes=%d", active.size, batch.Size(), settings.SegmentBytes)
	case age > settings.SegmentAge.Milliseconds():
		cause = fmt.Sprintf("its records would span %d ms, more than segment.ms=%d", age, settings.SegmentAge.Milliseconds())
	case settings.Compact && age > settings.MaxCompactionLag.Milliseconds():
		cause = fmt.Sprintf("its records would span %d ms, more than max.compaction.lag.ms=%d", age, settings.MaxCompactionLag.Milliseconds())
	case !active.canIndex(batch):
		cause = "its offsets no longer fit an index entry"
	default:
		return l.rollEarly(age)
	}
	return l.roll(active.nextOffset, cause)
}
