package offsets

import (
	"maps"
	"slices"

	"glassbroker/broker/metadata"
)

// Written is what Visible will return once the followers have caught up and open transactions commit.
// Whoever deletes must start from here: a tombstone chosen from an older view
// would land behind a fresh commit, and erase it.
func (t *Table) Written(group string) Commits {
	commits := t.Visible(group)
	for _, record := range t.unsettled(group) {
		commits.apply(record)
	}
	return commits
}

// unsettled returns a group's records that are in the log and not visible.
func (t *Table) unsettled(group string) (records []Record) {
	for k, waiting := range t.pending {
		if k.group == group {
			records = append(records, waiting...)
		}
	}
	for _, batch := range t.waiting {
		for _, record := range batch.records {
			if record.Group == group {
				records = append(records, record)
			}
		}
	}
	return records
}

// Partitions returns the keys in order.
func (c Commits) Partitions() []metadata.TopicPartition {
	return slices.SortedFunc(maps.Keys(c), metadata.TopicPartition.Compare)
}

// Tombstones returns the records that delete the commits that doomed picks.
func (t *Table) Tombstones(group string, doomed func(metadata.TopicPartition, *Commit) bool) []Record {
	var records []Record
	commits := t.Written(group)
	for _, partition := range commits.Partitions() {
		if doomed(partition, commits[partition]) {
			records = append(records, Record{Kind: CommitKind, Group: group, Partition: partition})
		}
	}
	return records
}
