package offsets

import (
	"slices"
	"time"

	"glassbroker/broker/coordinator"
	"glassbroker/broker/logs"
	"glassbroker/broker/metadata"
	"glassbroker/broker/records"
)

// An application that reads from one topic and writes to another can put its commit in the
// transaction that holds its output. __consumer_offsets is then simply one more partition
// of that transaction: the commit is appended at once, and counts only when a marker says
// so. Output and commit take effect together or not at all, and that is "exactly once".

// pending holds the commits whose transactions have not ended: for each key, in the log's order.
//
// In Kafka: OffsetMetadataManager.pendingTransactionalOffsets. Lab 18.
type pending map[key][]Record

type key struct {
	group     string
	partition metadata.TopicPartition
}

// Part says which transaction a record belongs to. The zero value is none.
type Part struct {
	Producer *records.Producer
	// Marker is set for a record that only ends its producer's transaction.
	Marker *records.Marker
}

// release returns the records that this one makes visible. For most, that is itself.
func (p *pending) release(record Record) []Record {
	if *p == nil {
		*p = pending{}
	}
	k := key{group: record.Group, partition: record.Partition}
	switch {
	case record.Marker != nil:
		return p.end(*record.Marker)
	case record.Producer != nil:
		(*p)[k] = append((*p)[k], record)
		return nil
	case record.Kind == CommitKind:
		delete(*p, k) // the later record wins, as it will in compaction
	}
	return []Record{record}
}

// end takes out the commits of one producer, and returns them if its transaction has committed.
func (p pending) end(marker records.Marker) (committed []Record) {
	isEnded := func(record Record) bool { return record.Producer.ID == marker.Producer.ID }
	for k, waiting := range p {
		for marker.Commit && slices.ContainsFunc(waiting, isEnded) {
			i := slices.IndexFunc(waiting, isEnded)
			committed = append(committed, waiting[i])
			waiting = waiting[i+1:] // what other producers wrote before it has lost
		}
		p[k] = slices.DeleteFunc(waiting, isEnded)
		if len(p[k]) == 0 {
			delete(p, k)
		}
	}
	return committed
}

// Unstable returns the partitions for which an open transaction has a commit of this group.
//
// A consumer that has just been given such a partition must wait (KIP-447). If it started
// from the commit before, and the transaction then committed, it would repeat that work.
func (t *Table) Unstable(group string) map[metadata.TopicPartition]bool {
	unstable := map[metadata.TopicPartition]bool{}
	for _, record := range t.unsettled(group) {
		if record.Producer != nil {
			unstable[record.Partition] = true
		}
	}
	return unstable
}

// EndTransaction appends a marker, and responds when that is replicated.
//
// In Kafka: GroupCoordinatorService.completeTransaction.
func (p *Partition) EndTransaction(marker records.Marker, origin logs.Origin, respond func(error)) {
	written := []Record{{Part: Part{Marker: &marker}}}
	p.Out.Write(coordinator.Write{
		Part:     coordinator.Part{Marker: &marker, Origin: &origin},
		Appended: func(endOffset int64) { p.Appended(written, endOffset) },
		Then:     func(_ time.Time, err error) { p.Out.Reply(func() { respond(err) }) },
	})
}

// join marks the records of a write that is part of a transaction.
func join(written []Record, part coordinator.Part) {
	if part.Origin == nil {
		return
	}
	for i := range written {
		written[i].Producer = &part.Producer
	}
}

// DecodeEntry is Decode for a replay, which also meets markers.
func DecodeEntry(entry logs.Entry) (Record, error) {
	marker, isMarker := entry.Header.MarkerIn(entry.Record)
	if isMarker {
		return Record{Part: Part{Marker: &marker}}, nil
	}
	record, err := Decode(entry.Key, entry.Value)
	if entry.Header.Is(records.Transactional) {
		record.Producer = new(entry.Header.Producer())
	}
	return record, err
}
