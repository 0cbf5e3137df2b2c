// Package logs keeps each partition's records on disk, in Kafka's own format.
//
// A log only grows at its end and shrinks at its front. That makes a write one
// sequential append, a read one stretch of a file, and a deletion one unlink.
//
//	data/                              log.dirs
//	  meta.properties                  whose folder this is
//	  *-checkpoint                     four offsets for every partition
//	  orders-0/
//	    00000000000000000000.log       batches, as producers sent them
//	    00000000000000000000.index     offset → position
//	    00000000000000000000.timeindex timestamp → offset
//	    00000000000000001042.log       the active segment
//	    00000000000000001042.snapshot  producers' sequence numbers at 1042
//	    leader-epoch-checkpoint        where each leader began
//	    partition.metadata             the topic's id
//
// The .log files are the truth. Indexes, snapshots and epochs are worked out
// from them again whenever they are in doubt.
//
// Files, in reading order:
//
//	the format   batch.go, record.go, builder.go, compression.go, expansion.go
//	writing      log.go, validate.go, append.go, producers.go, roll.go, sync.go
//	reading      segment.go, index.go, scan.go, find.go, read.go, time_search.go
//	forgetting   retention.go, compaction.go, cleaner.go, swap.go
//	following    epochs.go, truncate.go
//	restarting   recovery.go, damage.go, reindex.go, snapshot.go, checkpoint.go
//	what is lost clean_shutdown.go, lost_records.go, last_isr.go, strays.go
//	limits       shared_file.go, producer_limit.go
//	the folder   data_folder.go, kafka_folder.go, partition_folder.go, manager.go, disk.go
//
// A Log owns its segments, epochs and producers. It stores the high watermark,
// but package replication decides it. The Manager owns the set of logs and the
// checkpoints. Locks are taken in the order Log.diskWork, Log.mu, the Manager's.
//
// In Kafka: UnifiedLog, LogSegment, LogManager, LogCleaner. Labs 2 and 5.
//
// Left out: transactions and their index, message formats 0 and 1, several
// log.dirs, and tiered storage. Indexes are held in memory where Kafka maps
// them, which costs up to 5 MB for each gigabyte of log.
package logs
