// Package offsets keeps each group's place in each partition.
//
// A consumer's position must outlive the consumer, and the broker too. So a commit is a
// record in a compacted topic, and the look-up table is that topic read back.
//
//	commit ──append──▶ __consumer_offsets-N   ... 7 8 9 │ 10 11
//	                                                    ▲ high watermark
//	fetch  ◀───read─── Table: last value of each key ───┘
//
// "Commit" has two meanings here. A consumer commits an offset, to say how far it has
// read. The record that holds it is then committed like any other, when the ISR has it.
//
// Group billing has read orders-0 up to and including offset 41, and commits 42. That is
// appended as the record (billing, orders-0) → 42. Until the followers have it, a new member
// that asks is still given the commit before. Compaction later drops that older one.
//
// # Invariants
//
//   - Only a commit below the high watermark is shown.
//   - The table is what a replay of the partition would give.
//
// Nothing here locks: a Partition is part of one machine of package coordinator. Package
// groups decides who may commit.
//
// # Read
//
//	record.go   the keys and values
//	commit.go   a commit is a record
//	table.go    what the records add up to, and when a commit becomes visible
//	expiry.go   commits that nobody needs
//	pending.go  for lab 18: commits inside a transaction
//
// # Skip
//
//	encoding.go    records as bytes
//	deletion.go    deleting on request, and with a topic
//	tombstones.go  choosing what to delete
//
// # In Kafka
//
// OffsetMetadataManager. Labs 9, 10 and 18.
//
// The design behind its rules: [KIP-447].
//
// [KIP-447]: https://cwiki.apache.org/confluence/display/KAFKA/KIP-447%3A+Producer+scalability+for+exactly+once+semantics
package offsets
