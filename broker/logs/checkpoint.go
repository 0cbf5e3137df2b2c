package logs

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"sync/atomic"

	"glassbroker/broker/datadir"
	"glassbroker/broker/metadata"
)

// A checkpoint is a small text file: a version, a count, and that many lines.
// The data folder has four, each with one offset for every partition:
//
//	0
//	2
//	orders 0 1500
//	orders 1 1498
const recoveryPointFile = "recovery-point-offset-checkpoint"

type checkpoint struct {
	name    string
	offset  func(*Log) *atomic.Int64
	written map[metadata.TopicPartition]int64 // what the file holds
}

// newCheckpoints lists them. Each may lag behind its offset without harm; the
// code that moves an offset back, or needs it kept, calls Log.oweCheckpoint.
func newCheckpoints() []*checkpoint {
	return []*checkpoint{
		{name: recoveryPointFile, offset: func(l *Log) *atomic.Int64 { return &l.recoveryPoint }},
		{name: "log-start-offset-checkpoint", offset: func(l *Log) *atomic.Int64 { return &l.logStartOffset }},
		{name: "replication-offset-checkpoint", offset: func(l *Log) *atomic.Int64 { return &l.highWatermark }},
		{name: "cleaner-offset-checkpoint", offset: func(l *Log) *atomic.Int64 { return &l.firstDirtyOffset }},
	}
}

// oweCheckpoint notes that an offset has just changed in a way that must be kept.
// Each file has a line for every partition, so a change to a thousand partitions
// is noted a thousand times and written once.
func (l *Log) oweCheckpoint() { l.mustCheckpoint.Store(l.manager.changes.Add(1)) }

// KeepOffsets returns once a new start of the log, or a cut, would survive a power
// cut. Every append waits for it: the offsets that were cut are about to mean
// other records, and an old checkpoint would call those flushed and committed.
func (l *Log) KeepOffsets() error {
	if l.manager.kept.Load() >= l.mustCheckpoint.Load() {
		return nil
	}
	return l.diskError(l.manager.checkpoint())
}

// checkpoint durably rewrites the files that are out of date. It takes no log's
// lock, so a log may call it while it holds its own.
func (m *Manager) checkpoint() error {
	m.checkpointing.Lock()
	defer m.checkpointing.Unlock()
	if m.closed {
		return nil // the folder may be another process's by now
	}
	return m.writeCheckpoints()
}

// lastCheckpoint always writes the recovery points: that file's age is what tells
// the next start that no segment has been changed since.
func (m *Manager) lastCheckpoint() error {
	m.checkpointing.Lock()
	defer m.checkpointing.Unlock()
	m.closed, m.checkpoints[0].written = true, nil
	return m.writeCheckpoints()
}

func (m *Manager) writeCheckpoints() error {
	changes := m.changes.Load()
	logs := m.Logs()
	for _, c := range m.checkpoints {
		offsets := make(map[metadata.TopicPartition]int64, len(logs))
		for _, l := range logs {
			offsets[l.TopicPartition] = c.offset(l).Load()
		}
		if c.written != nil && maps.Equal(offsets, c.written) {
			continue
		}
		var lines []string
		for _, tp := range slices.SortedFunc(maps.Keys(offsets), metadata.TopicPartition.Compare) {
			lines = append(lines, fmt.Sprintf("%s %d %d", tp.Topic, tp.Partition, offsets[tp]))
		}
		c.written = nil // unknown, if this fails half way
		if err := datadir.ReplaceDurably(filepath.Join(m.path, c.name), datadir.FormatCheckpoint(lines)); err != nil {
			return err
		}
		c.written = offsets
	}
	m.kept.Store(changes)
	return nil
}

// mayRemember reports whether a checkpoint could hold an offset for tp.
func (m *Manager) mayRemember(tp metadata.TopicPartition) bool {
	m.checkpointing.Lock()
	defer m.checkpointing.Unlock()
	return slices.ContainsFunc(m.checkpoints, func(c *checkpoint) bool { return c.written == nil || c.written[tp] != 0 })
}

func (c *checkpoint) load(folder string) error {
	offsets := map[metadata.TopicPartition]int64{}
	err := datadir.ReadCheckpoint(filepath.Join(folder, c.name), func(line string) error {
		var tp metadata.TopicPartition
		var offset int64
		_, err := fmt.Sscan(line, &tp.Topic, &tp.Partition, &offset)
		offsets[tp] = offset
		return err
	})
	if c.written = offsets; errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
