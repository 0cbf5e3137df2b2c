package logs

import (
	"bytes"
	"errors"
	"fmt"
	"syscall"
	"time"

	"glassbroker/broker/events"
)

// endAtDamage decides what a broken batch means, by what comes after it.
//
//	[ ok ][ ok ][ bro          a crash in mid-write: cut it off
//	[ ok ][ 0000 ][ ok ]       a power cut wrote later pages first: end the log
//	                           there, and keep the rest in files of their own
//	[ ok ][ b?d ][ ok ]        the disk or a person changed it: do not start
//
// Kafka cuts the log in all three cases. But in the last, the records that
// follow may have been acknowledged, and this may be their only copy.
func (l *Log) endAtDamage(s *segment, damage *Damage, later []int64) error {
	info, err := s.writer.Stat()
	if err != nil {
		return err
	}
	var rest []byte
	if info.Size() > s.size {
		mapped, err := syscall.Mmap(int(s.writer.Fd()), 0, int(info.Size()), syscall.PROT_READ, syscall.MAP_SHARED)
		if err != nil {
			return err
		}
		defer func() { _ = syscall.Munmap(mapped) }()
		rest = mapped[s.size:]
	}

	broken := brokenPart(rest, s.end)
	switch {
	case len(broken) == len(rest) && len(later) == 0:
		events.Storage.Warn("torn-tail-cut", "Cut {bytes} bytes off {file} at position {position}, where {cause}. {partition} now ends at offset {end}",
			"bytes", len(rest), "file", damage.File, "position", s.size, "cause", damage.Cause, "partition", l.TopicPartition, "end", s.end).Log()
	case s.end >= l.SyncedOffset() && (len(broken) == len(rest) && errors.Is(damage.Cause, ErrCutShort) || hasBlankSector(broken, s.size)):
		if err := l.keepUnsyncedTail(s, rest, later); err != nil {
			return err
		}
	default:
		return l.refuse(s, damage)
	}
	s.written, l.pending.folder = true, true
	_ = l.diskError(s.saveIndexes())
	return disk.truncate(s.writer, s.size)
}

// brokenPart returns the bytes before the next intact batch, or all of them.
func brokenPart(rest []byte, expectedOffset int64) []byte {
	// A record's value may itself look like a batch. Inside a batch that was
	// cut short, one counts only if the checksum shows that the length was wrong.
	first := Batch(rest)
	cutShort := len(rest) >= headerSize && first.BaseOffset() == expectedOffset && errors.Is(first.checkHeader(int64(len(rest))), ErrCutShort)
	for at := range rest {
		if _, err := firstBatch(rest[at:]); err == nil && (!cutShort || at >= headerSize && first[:at].Intact()) {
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

func (l *Log) keepUnsyncedTail(s *segment, rest []byte, later []int64) error {
	suffix := fmt.Sprintf("%s.%d.unsynced", LogSuffix, time.Now().UnixMilli())
	if len(rest) > 0 {
		if err := replaceDurably(s.path(suffix), rest); err != nil {
			return err
		}
	}
	for i := len(later) - 1; i >= 0; i-- {
		if err := renameDurably(fileName(l.folder, later[i], LogSuffix), fileName(l.folder, later[i], suffix)); err != nil {
			return err
		}
		if err := removeSegment(l.folder, later[i]); err != nil {
			return err
		}
	}
	events.Storage.Error("unsynced-tail-set-aside", "{file} has a hole at position {position}, as a power cut leaves in what was not yet synced. "+
		"{partition} now ends at offset {end}, and what came after is kept in the files *{suffix}",
		"file", s.file.path, "position", s.size, "partition", l.TopicPartition, "end", s.end, "suffix", suffix).Log()
	return nil
}

func (l *Log) refuse(s *segment, damage *Damage) error {
	return fmt.Errorf("%w. Records follow the damage, so nothing was changed. If another broker has been in sync for %v "+
		"until this one stopped, move the folder %s out of log.dirs, keep it, and start again: the records will be copied back. "+
		"If not, restore the file, or give up the records from offset %d on: cut the file to %d bytes and move the later segments away",
		damage, l.TopicPartition, l.folder, s.end, damage.Position)
}
