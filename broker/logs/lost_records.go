package logs

import (
	"errors"
	"fmt"
	"math"
	"os"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/datadir"
	"glassbroker/broker/events"
)

// A log can lose records and still look like a log: a segment is deleted by hand,
// or an older copy is put back. This file notices that, so that such a replica is
// not taken for a whole one, and keeps whatever a follower is made to give up.

// noteHole records that the segments from one offset up to another are gone.
func (l *Log) noteHole(from, to int64) {
	events.Storage.Warn("offsets-missing", "{partition} has no segment for offsets {from} to {to}",
		"partition", l.TopicPartition, "from", from, "to", to-1).Log()
	if l.hole == none || from < l.hole {
		l.hole = from
	}
}

// findMissingFront tells a first segment that was lost from one that retention
// deleted. Retention moves the first epoch's offset along before it deletes.
func (l *Log) findMissingFront(inFile Epochs, checkpointedStart int64) {
	if len(inFile) == 0 {
		return
	}
	if start := max(inFile[0].Offset, checkpointedStart); start < l.segments[0].baseOffset {
		l.noteHole(start, l.segments[0].baseOffset)
		l.logStartOffset.Store(start) // a later start, once checkpointed, would hide the hole from the next run
	}
}

// Hole returns the offset at which records are missing from the log, if any are.
// It is gone once the log has been cut there, or this broker has become the leader.
func (l *Log) Hole() (offset int64, found bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.hole, l.hole != none
}

// KeepAside copies the batches from offset on into a file of their own, and
// returns its name. Nothing reads that file or deletes it: it is for a person.
func (l *Log) KeepAside(offset int64) (path string, err error) {
	offset = max(offset, l.LogStartOffset())
	path = fileName(l.folder, offset, fmt.Sprintf("%s.%d.truncated", LogSuffix, time.Now().UnixMilli()))
	if err := l.copyFrom(offset, path); err != nil {
		return "", l.diskError(errors.Join(err, datadir.RemoveIfThere(path)))
	}
	return path, l.diskError(datadir.FlushPath(l.folder))
}

func (l *Log) copyFrom(offset int64, path string) error {
	file, err := datadir.Disk.Open(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o644)
	if err != nil {
		return err
	}
	defer file.Close()
	position := int64(0)
	for batch, err := range l.batches(offset, math.MaxInt64) {
		if errors.Is(err, kerr.CorruptMessage) {
			break // all that can be read has been kept
		}
		if err != nil {
			return err
		}
		if _, err := datadir.Disk.Write(file, batch, position); err != nil {
			return err
		}
		position += batch.Size()
	}
	return datadir.Disk.Sync(file)
}
