package offsets

import (
	"maps"

	"glassbroker/broker/metadata"
)

// Commits is one group's place in each partition that it reads.
type Commits map[metadata.TopicPartition]*Commit

// Table is what the records of one __consumer_offsets partition add up to: the
// last commit for each key. It touches no disk, and the zero value is empty.
type Table struct {
	// visible holds only what is below the high watermark. A consumer that
	// started from a commit above it could see that commit vanish in a failover.
	visible map[string]Commits
	// waiting is the rest of the log, in the log's order.
	waiting []batch

	pending pending // for lab 18
}

type batch struct {
	records   []Record
	endOffset int64
}

// Appended notes records that are in the log, just before endOffset.
func (t *Table) Appended(records []Record, endOffset int64) {
	t.waiting = append(t.waiting, batch{records: records, endOffset: endOffset})
}

// Advance makes visible what the high watermark has passed.
//
// It is the log that decides, not the answer that the client got. A commit that
// timed out is still in the log, and appears here if the followers catch up,
// just as it would on the next coordinator.
func (t *Table) Advance(highWatermark int64) {
	for len(t.waiting) > 0 && t.waiting[0].endOffset <= highWatermark {
		for _, record := range t.waiting[0].records {
			t.Replay(record)
		}
		t.waiting = t.waiting[1:]
	}
}

// Replay makes one record visible.
func (t *Table) Replay(record Record) {
	for _, released := range t.pending.release(record) { // an ordinary record is released at once
		t.show(released)
	}
}

func (t *Table) show(record Record) {
	if t.visible == nil {
		t.visible = map[string]Commits{}
	}
	if t.visible[record.Group] == nil {
		t.visible[record.Group] = Commits{}
	}
	commits := t.visible[record.Group]
	commits.apply(record)
	if len(commits) == 0 {
		delete(t.visible, record.Group)
	}
}

func (c Commits) apply(record Record) {
	switch {
	case record.Kind != CommitKind: // a group's members are package groups' business
	case record.Commit == nil:
		delete(c, record.Partition)
	default:
		c[record.Partition] = record.Commit
	}
}

// Visible returns a copy of the group's replicated commits.
func (t *Table) Visible(group string) Commits {
	commits := Commits{}
	maps.Copy(commits, t.visible[group])
	return commits
}
