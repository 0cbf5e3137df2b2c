package logs

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"

	"glassbroker/broker/datadir"
	"glassbroker/broker/records"
)

func (c *compaction) copyKept(group []source, cleaned *segment) error {
	end := group[len(group)-1].nextOffset
	for _, source := range group {
		for batch, err := range source.segment.file.batches(0, source.size) {
			if err == nil && !batch.Intact() {
				// Rewriting it would put a good checksum on bad bytes.
				err = &records.Damage{File: source.segment.file.path, Position: batch.Position, Cause: records.ErrChecksum}
			}
			if err = cmp.Or(err, c.interrupted()); err != nil {
				return err
			}
			kept, err := c.filter(batch.Batch, batch.LastOffset()+1 == end)
			if kept != nil {
				err = cleaned.append(kept, c.log.indexInterval())
			}
			if err != nil {
				return err
			}
		}
	}
	cleaned.indexMaxTimestamp()
	return datadir.Disk.Sync(cleaned.writer)
}

// explain reports an error, unless the log was only cut, shortened or closed under the pass.
func (c *compaction) explain(err error) error {
	c.log.mu.Lock()
	defer c.log.mu.Unlock()
	expired := errors.Is(err, fs.ErrNotExist) && c.sources[0].nextOffset <= c.log.LogStartOffset()
	if errors.Is(err, errAbandoned) || expired || c.log.truncations != c.truncations || c.log.Failed() != nil {
		return errAbandoned
	}
	return c.log.diskError(err)
}

func (c *compaction) swap(group []source, cleaned *segment) error {
	l := c.log
	l.diskWork.Lock()
	defer l.diskWork.Unlock()
	l.mu.Lock()
	defer l.mu.Unlock()
	first := slices.Index(l.segments, group[0].segment)
	if l.truncations != c.truncations || first < 0 {
		return errAbandoned
	}
	if err := datadir.Disk.Rename(cleaned.path(cleanedSuffix), cleaned.path(swapSuffix)); err != nil {
		return l.diskError(err)
	}
	if err := finishSwap(l.folder, cleaned.baseOffset, cleaned.nextOffset); err != nil {
		return l.fail(err)
	}
	replacement := &segment{
		folder: l.folder, baseOffset: cleaned.baseOffset, opened: cleaned.opened, contents: cleaned.contents,
		file: &sharedFile{path: cleaned.path(LogSuffix)},
	}
	l.segments = slices.Replace(l.segments, first, first+len(group), replacement)
	for _, source := range group {
		source.segment.closeWriter()
	}
	_ = l.diskError(c.saveIndexes(replacement))
	return nil
}

// finishSwap can be run again from any point at which it was cut off.
func finishSwap(folder string, base, end int64) error {
	bases, err := listFiles(folder, LogSuffix)
	if err = cmp.Or(err, datadir.FlushPath(folder)); err != nil {
		return err
	}
	for _, old := range bases {
		if base <= old && old < end {
			if err := removeSegment(folder, old); err != nil {
				return err
			}
		}
	}
	if err := datadir.FlushPath(folder); err != nil {
		return err
	}
	return datadir.RenameDurably(fileName(folder, base, swapSuffix), fileName(folder, base, LogSuffix))
}

// finishCompaction tidies up after a pass that a crash cut off.
func (l *Log) finishCompaction() error {
	unfinished, err := listFiles(l.folder, cleanedSuffix)
	for _, base := range unfinished {
		err = cmp.Or(err, datadir.RemoveIfThere(fileName(l.folder, base, cleanedSuffix)))
	}
	swaps, listErr := listFiles(l.folder, swapSuffix)
	if err = cmp.Or(err, listErr); err != nil {
		return err
	}
	for _, base := range swaps {
		s, err := openSegment(l.folder, base, swapSuffix, 0)
		if err != nil {
			return err
		}
		defer s.closeWriter()
		info, err := s.writer.Stat()
		if err != nil {
			return err
		}
		if err := s.walk(info.Size(), true, l.indexInterval()); err != nil {
			return err
		}
		if err := finishSwap(l.folder, base, s.nextOffset); err != nil {
			return err
		}
	}
	return nil
}
