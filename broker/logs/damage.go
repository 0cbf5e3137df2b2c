package logs

import (
	"bytes"
	"errors"
	"fmt"
	"syscall"
	"time"

	"glassbroker/broker/datadir"
	"glassbroker/broker/events"
	"glassbroker/broker/records"
)

// tail is the part of a segment's file from a broken batch on.
type tail struct {
	bytes         []byte
	nothingIntact bool // no whole batch follows in it
	neverWritten  bool // it looks as pages do that did not reach the disk
	release       func()
}

func (s *segment) examineTail(damage *records.Damage) (tail, error) {
	t := tail{release: func() {}}
	info, err := s.writer.Stat()
	if err != nil {
		return t, err
	}
	if info.Size() > s.size {
		mapped, err := syscall.Mmap(int(s.writer.Fd()), 0, int(info.Size()), syscall.PROT_READ, syscall.MAP_SHARED)
		if err != nil {
			return t, err
		}
		t.bytes, t.release = mapped[s.size:], func() { _ = syscall.Munmap(mapped) }
	}
	broken := brokenPart(t.bytes, s.nextOffset)
	t.nothingIntact = len(broken) == len(t.bytes)
	t.neverWritten = t.nothingIntact && errors.Is(damage.Cause, records.ErrCutShort) || hasBlankSector(broken, s.size)
	return t, nil
}

func (l *Log) explainTornTail(s *segment, damage *records.Damage, t tail) {
	events.Storage.Warn("torn-tail-cut", "Cut {bytes} bytes off {file} at position {position}, where {cause}. {partition} now ends at offset {end}",
		"bytes", len(t.bytes), "file", damage.File, "position", s.size, "cause", damage.Cause, "partition", l.TopicPartition, "end", s.nextOffset).Log()
}

func (l *Log) cutOffTail(s *segment) error {
	s.written, l.pending.folder = true, true
	_ = l.diskError(s.saveIndexes())
	return datadir.Disk.Truncate(s.writer, s.size)
}

// brokenPart returns the bytes before the next intact batch, or all of them.
func brokenPart(rest []byte, expectedOffset int64) []byte {
	// A record's value may itself look like a batch. Inside a batch that was
	// cut short, one counts only if the checksum shows that the length was wrong.
	first := records.Batch(rest)
	cutShort := len(rest) >= records.HeaderSize && first.BaseOffset() == expectedOffset && errors.Is(first.CheckHeader(int64(len(rest))), records.ErrCutShort)
	for at := range rest {
		if _, err := records.FirstBatch(rest[at:]); err == nil && (!cutShort || at >= records.HeaderSize && first[:at].Intact()) {
			return rest[:at]
		}
	}
	return rest
}

// hasBlankSector looks for the zeros of a sector that never reached the disk.
func hasBlankSector(data []byte, position int64) bool {
	const sector = 512
	for size := sector - int(position%sector); len(data) > 0; size = sector {
		size = min(size, len(data))
		if len(bytes.TrimLeft(data[:size], "\x00")) == 0 {
			return true
		}
		data = data[size:]
	}
	return false
}

func (l *Log) keepUnflushedTail(s *segment, rest []byte, later []int64) error {
	suffix := fmt.Sprintf("%s.%d.unsynced", LogSuffix, time.Now().UnixMilli())
	if len(rest) > 0 {
		if err := datadir.ReplaceDurably(s.path(suffix), rest); err != nil {
			return err
		}
	}
	for i := len(later) - 1; i >= 0; i-- {
		if err := datadir.RenameDurably(fileName(l.folder, later[i], LogSuffix), fileName(l.folder, later[i], suffix)); err != nil {
			return err
		}
		if err := removeSegment(l.folder, later[i]); err != nil {
			return err
		}
	}
	events.Storage.Error("unsynced-tail-set-aside", "{file} has a hole at position {position}, as a power cut leaves in what was not yet synced. "+
		"{partition} now ends at offset {end}, and what came after is kept in the files *{suffix}",
		"file", s.file.path, "position", s.size, "partition", l.TopicPartition, "end", s.nextOffset, "suffix", suffix).Log()
	return nil
}

func (l *Log) refuse(s *segment, damage *records.Damage) error {
	return fmt.Errorf("%w. Records follow the damage, so nothing was changed. If another broker has been in sync for %v "+
		"until this one stopped, move the folder %s out of log.dirs, keep it, and start again: the records will be copied back. "+
		"If not, restore the file, or give up the records from offset %d on: cut the file to %d bytes and move the later segments away",
		damage, l.TopicPartition, l.folder, s.nextOffset, damage.Position)
}
