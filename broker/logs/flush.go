package logs

import (
	"errors"
	"path/filepath"

	"glassbroker/broker/datadir"
)

// unflushed is what has changed since the last flush, besides the segments.
// Making a partition flushes nothing, so that making a thousand is quick: its
// files matter only from the first record that has to be kept.
type unflushed struct {
	created bool // the folder itself, and partition.metadata
	folder  bool // the names in the folder
	epochs  bool // leader-epoch-checkpoint
	// epochsUnwritten says that even the write of that file is still owed.
	epochsUnwritten bool
}

// Whether flushChanges lets go of mu while it waits for the disk.
const appendsGoOn, appendsWait = true, false

// flushChanges flushes all that has changed. The caller holds mu, and diskWork too, which
// keeps the segments from being cut or removed meanwhile.
func (l *Log) flushChanges(unlock bool) error {
	if err := l.Failed(); err != nil {
		return err
	}
	if err := l.saveOrRemoveEpochs(); err != nil {
		return l.diskError(err)
	}
	end, pending := l.LogEndOffset(), l.pending
	epochsBegun := l.epochsBegun
	l.pending = unflushed{}
	var written []*segment
	for _, s := range l.segments {
		if s.written {
			written, s.written = append(written, s), false
		}
	}

	if unlock {
		l.mu.Unlock()
	}
	err := flushAll(written, pending.paths(l.folder))
	if unlock {
		l.mu.Lock()
	}

	if err != nil {
		// If it was only that a file could not be opened, all of it is still owed.
		l.pending.created, l.pending.folder, l.pending.epochs = pending.created, true, true
		for _, s := range written {
			s.written = true
			if errors.Is(err, datadir.ErrFlushFailed) {
				_ = l.writeAgain(s) // the log goes offline either way
			}
		}
		return l.diskError(err)
	}
	if l.epochsBegun == epochsBegun { // or else the new epoch is still owed: see BeginEpoch
		l.recoveryPoint.Store(end)
	}
	for _, s := range written {
		if s != l.active() && !s.written {
			s.closeWriter()
		}
	}
	return nil
}

// writeAgain writes a segment's unflushed bytes over themselves. After a failed
// flush Linux may keep their pages and take them for clean. A restart would read
// them from there, flush nothing, and append beyond a hole in the disk's copy.
func (l *Log) writeAgain(s *segment) error {
	first, end, err := l.span(s, l.RecoveryPoint(), s.nextOffset)
	if err == nil {
		err = s.openWriter()
	}
	buffer := make([]byte, 1<<20)
	for at := first.Position; err == nil && at < end; at += int64(len(buffer)) {
		buffer = buffer[:min(end-at, int64(len(buffer)))]
		if _, err = s.writer.ReadAt(buffer, at); err == nil {
			_, err = datadir.Disk.Write(s.writer, buffer, at)
		}
	}
	return err
}

func (p unflushed) paths(folder string) (paths []string) {
	if p.epochs {
		paths = append(paths, filepath.Join(folder, epochsFile))
	}
	if p.created {
		return append(paths, filepath.Join(folder, topicIDFile), folder, filepath.Dir(folder))
	}
	if p.folder || p.epochs {
		paths = append(paths, folder)
	}
	return paths
}

func flushAll(segments []*segment, paths []string) error {
	for _, s := range segments {
		if err := s.file.use(datadir.FlushFile); err != nil {
			return err
		}
	}
	for _, path := range paths {
		if err := datadir.FlushPath(path); err != nil {
			return err
		}
	}
	return nil
}
