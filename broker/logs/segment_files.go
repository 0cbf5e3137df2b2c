package logs

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"glassbroker/broker/datadir"
	"glassbroker/broker/events"
	"glassbroker/broker/records"
)

// The endings of the files that are named after an offset.
const (
	LogSuffix       = ".log"
	IndexSuffix     = ".index"
	TimeIndexSuffix = ".timeindex"
	SnapshotSuffix  = ".snapshot"

	TransactionIndexSuffix = ".txnindex"

	cleanedSuffix = ".log.cleaned"
	swapSuffix    = ".log.swap"
)

func noContents(base int64) contents {
	return contents{
		nextOffset: base, firstTimestamp: none, maxTimestamp: none,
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
	return &segment{folder: folder, baseOffset: base, file: file, writer: writer, opened: time.Now(), contents: noContents(base)}, nil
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

func (s *segment) path(suffix string) string { return fileName(s.folder, s.baseOffset, suffix) }

// removeSegment takes the indexes first: a log without them is mended at the
// next start, while indexes without a log would lie there for ever.
func removeSegment(folder string, base int64) error {
	for _, suffix := range []string{IndexSuffix, TimeIndexSuffix, TransactionIndexSuffix, LogSuffix} {
		if err := datadir.RemoveIfThere(fileName(folder, base, suffix)); err != nil {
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

// checkpointActive saves what spares the next start a walk through the active
// segment. All of it can be worked out again, so a failure is only reported.
func (l *Log) checkpointActive() {
	l.active().indexMaxTimestamp()
	_ = l.diskError(cmp.Or(l.active().saveIndexes(), l.saveProducers()))
}

func (l *Log) addSegment(base int64) error {
	next, err := openSegment(l.folder, base, LogSuffix, os.O_CREATE|os.O_EXCL)
	if err != nil {
		return err
	}
	if len(l.segments) > 0 && !l.active().written {
		l.active().closeWriter() // otherwise the flush will
	}
	l.segments = append(l.segments, next)
	l.logEndOffset.Store(base)
	l.pending.folder = true
	_ = l.diskError(next.saveIndexes())
	return nil
}

// hugeGap is a jump in offsets that a segment's indexes might not span.
const hugeGap = 1 << 30

// roll closes the active segment to writes. The next one begins where it ends,
// so that recovery can tell when a power cut has taken the end of one.
func (l *Log) roll(base int64, cause string) error {
	l.checkpointActive()
	if err := l.addSegment(base); err != nil {
		return err
	}
	events.Storage.Info("segment-rolled", "{partition} starts a new segment at offset {offset}: {cause}",
		"partition", l.TopicPartition, "offset", base, "cause", cause).Log()
	// Flushing in the background bounds what a recovery has to read.
	l.manager.background("flush-log", func() { _ = l.Flush() }) // Flush reports its own failure
	return nil
}

// ageWith is how many milliseconds the segment would span with one more batch, by
// its records' timestamps or, if they have none, by the clock.
func (s *segment) ageWith(batch records.Batch) int64 {
	if s.firstTimestamp < 0 {
		return time.Since(s.opened).Milliseconds()
	}
	return batch.MaxTimestamp() - s.firstTimestamp
}
