package logs

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

// The endings of the files that are named after an offset.
const (
	LogSuffix       = ".log"
	IndexSuffix     = ".index"
	TimeIndexSuffix = ".timeindex"
	SnapshotSuffix  = ".snapshot"

	cleanedSuffix   = ".log.cleaned"
	swapSuffix      = ".log.swap"
	temporarySuffix = ".tmp"
)

// segment is one file of batches with its two indexes. A log is cut into
// segments so that old records can go by deleting a file, not by moving bytes.
// The log's mutex guards every field that is not atomic.
//
// In Kafka: LogSegment. Lab 5.
type segment struct {
	folder  string
	base    int64 // no offset here is lower; the files are named after it
	file    *sharedFile
	opened  time.Time
	written bool // since the last sync
	contents

	// writer is the log's own use of the file. It is nil once the segment takes
	// no more appends and has been synced.
	writer *os.File
	// truncations lets a reader see that its bytes may have been replaced.
	truncations atomic.Int32
}

// contents is what can be worked out again by walking the segment's batches.
type contents struct {
	size           int64
	end            int64 // the offset after the last batch
	firstTimestamp int64
	maxTimestamp   int64
	maxTimestampAt int64 // the last offset of the first batch that has it
	offsets, times Index
}

func noContents(base int64) contents {
	return contents{
		end: base, firstTimestamp: none, maxTimestamp: none,
		offsets: emptyIndex(IndexSuffix), times: emptyIndex(TimeIndexSuffix),
	}
}

// openSegment returns a segment that is open for writing.
func openSegment(folder string, base int64, suffix string, flags int) (*segment, error) {
	file := &sharedFile{path: fileName(folder, base, suffix)}
	writer, err := file.acquireWith(flags)
	if err != nil {
		return nil, err
	}
	return &segment{folder: folder, base: base, file: file, writer: writer, opened: time.Now(), contents: noContents(base)}, nil
}

// append is the one write that a batch costs. The bytes count only once track
// has seen them, so no reader ever meets half of a failed write.
func (s *segment) append(batch Batch, indexInterval int) error {
	s.written = true
	if _, err := disk.write(s.writer, batch, s.size); err != nil {
		return err
	}
	s.track(batch, indexInterval)
	return nil
}

// track accounts for the batch that lies at the segment's end, and gives it an
// index entry if enough bytes have gone by since the last one.
func (s *segment) track(batch Batch, indexInterval int) {
	if s.size == 0 {
		s.firstTimestamp = batch.MaxTimestamp()
	}
	if batch.MaxTimestamp() > s.maxTimestamp && batch.Count() > 0 {
		s.maxTimestamp, s.maxTimestampAt = batch.MaxTimestamp(), batch.LastOffset()
	}
	if _, indexed := s.offsets.last(); s.size-indexed > int64(indexInterval) {
		s.offsets.add(batch.LastOffset()-s.base, s.size)
		s.indexMaxTimestamp()
	}
	s.size += batch.Size()
	s.end = batch.LastOffset() + 1
}

// indexMaxTimestamp keeps the time index sorted although producers' clocks are
// not: only a timestamp greater than all before it gets an entry.
func (s *segment) indexMaxTimestamp() {
	if indexed, _ := s.times.last(); s.maxTimestamp > indexed {
		s.times.add(s.maxTimestamp, s.maxTimestampAt-s.base)
	}
}

func (s *segment) saveIndexes() error {
	return cmp.Or(s.offsets.save(s.path(IndexSuffix)), s.times.save(s.path(TimeIndexSuffix)))
}

// newest is the time from which the segment's age is counted.
func (s *segment) newest() time.Time {
	if s.maxTimestamp > none {
		return time.UnixMilli(s.maxTimestamp)
	}
	if info, err := os.Stat(s.file.path); err == nil {
		return info.ModTime()
	}
	return s.opened
}

func (s *segment) path(suffix string) string { return fileName(s.folder, s.base, suffix) }

// removeSegment takes the indexes first: a log without them is mended at the
// next start, while indexes without a log would lie there for ever.
func removeSegment(folder string, base int64) error {
	for _, suffix := range []string{IndexSuffix, TimeIndexSuffix, LogSuffix} {
		if err := removeIfThere(fileName(folder, base, suffix)); err != nil {
			return err
		}
	}
	return nil
}

// fileName pads the offset with zeros, so that names sort as their offsets do.
func fileName(folder string, offset int64, suffix string) string {
	return filepath.Join(folder, fmt.Sprintf("%020d%s", offset, suffix))
}

// listFiles returns, in order, the offsets that name files with this suffix.
func listFiles(folder, suffix string) (offsets []int64, err error) {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		digits, matches := strings.CutSuffix(entry.Name(), suffix)
		if offset, err := strconv.ParseUint(digits, 10, 63); matches && len(digits) == 20 && err == nil {
			offsets = append(offsets, int64(offset))
		}
	}
	return offsets, err
}
