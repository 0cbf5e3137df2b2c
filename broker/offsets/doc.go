// Package offsets keeps each group's place in each partition.
//
// A consumer's position must outlive the consumer, and the broker too. Kafka
// already has something that is durable and replicated, so a commit is simply a
// record in a compacted topic, and the look-up table is that topic read back.
//
//	commit ──Append──▶ __consumer_offsets-N   ... 7 8 9 │ 10 11
//	                                                    ▲ high watermark
//	fetch  ◀───Read─── Table: last value of each key ───┘
//
// Files, in reading order:
//
//	placement.go  which partition holds a group
//	record.go     the keys and values
//	table.go      what they add up to, and when a commit becomes visible
//	ledger.go     loading a partition, and writing to it through replication
//
// Nothing here locks. A Ledger belongs to one shard of package groups, which
// also decides who may commit and when commits expire.
//
// In Kafka: OffsetMetadataManager and CoordinatorRuntime. Labs 9 and 10.
//
// Left out: commits inside a transaction. Also, Kafka gathers the commits of
// several requests into one batch, while here each request is its own batch,
// which costs some bytes of log under heavy load.
package offsets
