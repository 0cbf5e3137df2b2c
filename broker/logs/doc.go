// Package logs keeps each partition's records on disk, in Kafka's own format.
//
// A log only grows at its end and shrinks at its front. That makes a write one
// sequential append, a read one stretch of a file, and a deletion one unlink.
//
//	data/                              log.dirs
//	  meta.properties                  whose folder this is
//	  *-checkpoint                     four offsets for every partition
//	  orders-0/
//	    00000000000000000000.log       a segment: batches, as producers sent them
//	    00000000000000000000.index     offset → position
//	    00000000000000000000.timeindex timestamp → offset
//	    00000000000000001042.log       the active segment
//	    00000000000000001042.snapshot  producers' sequence numbers at 1042
//	    00000000000000001042.txnindex  aborted transactions, if it has any
//	    leader-epoch-checkpoint        where each leader began
//	    partition.metadata             the topic's id
//
// A consumer wants offset 1100. The names of the files say that it is in segment 1042.
// That segment's index has entries for 1070 and 1125, so the search starts at the batch
// of 1070 and hops from header to header until one holds 1100. The result is that
// position in the file, and a length.
//
// # Invariants
//
//   - log start offset ≤ high watermark ≤ log end offset.
//   - An offset is given once, and its record never changes. Only a follower that is
//     cut back gives an offset again, to its leader's record.
//   - Retention and compaction touch nothing at or above the high watermark.
//   - The .log files are the truth. Indexes, snapshots and epochs are worked out from
//     them again whenever they are in doubt.
//
// A Log owns its segments, epochs and producers. It stores the high watermark, but
// package replication decides it. Locks are taken in the order Log.diskWork, Log.mu,
// the Manager's.
//
// # Read
//
//	log.go           a log, and its offsets
//	append.go        giving out offsets, writing, and flushing
//	producers.go     why a retry is not written twice
//	segment.go       one file of a log, and when the next begins
//	index.go         from an offset or a time to a position
//	read.go          a read is a place in a file
//	retention.go     which segments may go
//	compaction.go    which records may go
//	epochs.go        which leader wrote which offsets
//	recovery.go      what a crash may leave
//	transactions.go  for lab 18: the last stable offset, and what an abort leaves
//
// # Skip
//
//	manager.go              all the logs of a folder, and their housekeeping
//	partition_folder.go     making and removing a log's folder
//	upkeep.go               a log's bookkeeping
//	failure.go              disk errors
//	segment_files.go        a segment's files, and starting a new one
//	shared_file.go          keeping few files open
//	index_file.go           an index as bytes
//	epochs_file.go          keeping the epochs
//	checkpoint.go           the offsets that are kept for every log
//	flush.go                which files a flush has to cover
//	tuning.go               rolling and flushing early, which few topics ask for
//	copy.go                 appending one batch on a follower
//	truncate.go             cutting the end off
//	walk.go                 reading records inside the broker
//	time_search.go          where a search by time starts
//	deletion.go             deleting segments, and moving the start
//	cleaner.go              when to compact
//	compaction_filter.go    rebuilding batches
//	swap.go                 replacing segments, safely
//	snapshot.go             producers' state on the disk
//	producer_memory.go      how much is remembered about producers
//	active_producers.go     showing what is remembered about them
//	loading.go              repair: opening a log after a stop or a crash
//	damage.go               repair: looking at a broken segment
//	reindex.go              repair: rebuilding indexes
//	lost_records.go         repair: missing segments, and records kept aside
//	strays.go               repair: folders that the metadata did not know
//	clean_shutdown.go       the proof that nothing was lost
//	last_isr.go             the proof that others have nothing to add
//	transaction_append.go   admitting a transaction's batches and markers
//	transaction_index.go    keeping the list of aborted transactions
//	transaction_cleanup.go  compacting transactions
//
// # In Kafka
//
// UnifiedLog, LogSegment, LogManager and LogCleaner. Labs 2 and 5.
//
// Left out: tiered storage. Indexes are held in memory
// where Kafka maps them, which costs up to 5 MB for each gigabyte of log.
//
// The designs behind its rules: [KIP-98], [KIP-101], [KIP-534].
//
// [KIP-98]: https://cwiki.apache.org/confluence/display/KAFKA/KIP-98+-+Exactly+Once+Delivery+and+Transactional+Messaging
// [KIP-101]: https://cwiki.apache.org/confluence/display/KAFKA/KIP-101+-+Alter+Replication+Protocol+to+use+Leader+Epoch+rather+than+High+Watermark+for+Truncation
// [KIP-534]: https://cwiki.apache.org/confluence/display/KAFKA/KIP-534%3A+Retain+tombstones+and+transaction+markers+for+approximately+delete.retention.ms+milliseconds
package logs
