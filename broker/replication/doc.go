// Package replication keeps a partition's copies the same, and decides when a
// record is safe enough to acknowledge and to show.
//
// One replica leads and takes all the writes. The others fetch from it, as consumers do.
// Those that keep up are the in-sync replicas, the ISR. A record is committed once the
// whole ISR has it, and the high watermark is where the committed records end. The leader
// also waits for its own disk, and for an ISR of at least min.insync.replicas. Followers do not flush.
//
//	leader    0 1 2 3 4 5 6     log end offset 7
//	follower  0 1 2 3 4         in the ISR
//	follower  0 1               too slow: out of the ISR, and not waited for
//	          ─────────┘ high watermark 5: consumers read below it
//
// Broker 1 leads, 2 follows, and both logs end at 5. A producer sends a record with acks=all:
//
//  1. Broker 1 appends it as offset 5, starts a flush, and parks the Produce.
//  2. Broker 2's Fetch for offset 5 was parked. It now gets the record.
//  3. Broker 2 appends it, and fetches offset 6. That is its acknowledgement.
//  4. With that and the flush, the high watermark moves to 6.
//  5. The Produce is completed, and so are the consumers' Fetches for offset 5.
//  6. Broker 2 hears of the new high watermark in its next response.
//
// # Invariants
//
//   - Every member of the ISR has every record below the high watermark.
//   - A leader's high watermark never moves back, and a leader never cuts its log.
//   - A leader only asks for a new ISR. The controller changes it.
//   - Two logs that have the same leader epoch at an offset are the same up to there.
//
// The rules are methods of replica. They touch no socket or clock, so testdata can run
// them through any failure. Partition puts a lock around them. Locks are taken in the
// order Manager.mu, a parked operation's, Partition.mu, the log's.
//
// # Read
//
//	manager.go         this broker's replicas
//	replica.go         becoming a leader or a follower
//	partition.go       the lock, and what follows every change
//	produce.go         appending, and waiting for acks
//	fetch.go           reading, and waiting for records
//	leader.go          what the leader learns from a Produce and from a Fetch
//	high_watermark.go  what is committed
//	isr.go             who is in sync
//	follower.go        copying the leader
//	divergence.go      cutting what the leader does not have
//	list_offsets.go    what earliest and latest mean
//
// # Skip
//
//	hosting.go          opening and deleting replicas as the image says
//	lookup.go           finding a partition, and looking at it
//	guards.go           requests and changes that must be refused or put off
//	partition_log.go    what a replica needs from a log
//	fetcher_thread.go   a fetcher's turns and pauses
//	fetcher_layout.go   the fields of its Fetch
//	fetcher_session.go  leaving out the partitions that have not changed
//	alter_partition.go  the thread that takes pending ISRs to the controller
//	flusher.go          the threads that flush the leader's copy
//	recovery.go         when a copy has lost records
//	delete_records.go   moving the start of a log
//	transactions.go     a guarded write, and read_committed
//	throttle.go         slowing down a replica that is catching up
//	throttle_rate.go    measuring what it copies
//	read_replica.go     sending a consumer to a follower on its rack
//	metrics.go          counting records, and judging a partition's health
//
// # In Kafka
//
// ReplicaManager, Partition and AbstractFetcherThread. Labs 12 and 13.
//
// The designs behind its rules: [KIP-74], [KIP-101], [KIP-207], [KIP-279], [KIP-392],
// [KIP-497], [KIP-595].
//
// [KIP-74]: https://cwiki.apache.org/confluence/display/KAFKA/KIP-74%3A+Add+Fetch+Response+Size+Limit+in+Bytes
// [KIP-101]: https://cwiki.apache.org/confluence/display/KAFKA/KIP-101+-+Alter+Replication+Protocol+to+use+Leader+Epoch+rather+than+High+Watermark+for+Truncation
// [KIP-207]: https://cwiki.apache.org/confluence/display/KAFKA/KIP-207%3A+Offsets+returned+by+ListOffsetsResponse+should+be+monotonically+increasing+even+during+a+partition+leader+change
// [KIP-279]: https://cwiki.apache.org/confluence/display/KAFKA/KIP-279%3A+Fix+log+divergence+between+leader+and+follower+after+fast+leader+fail+over
// [KIP-392]: https://cwiki.apache.org/confluence/display/KAFKA/KIP-392%3A+Allow+consumers+to+fetch+from+closest+replica
// [KIP-497]: https://cwiki.apache.org/confluence/display/KAFKA/KIP-497%3A+Add+inter-broker+API+to+alter+ISR
// [KIP-595]: https://cwiki.apache.org/confluence/display/KAFKA/KIP-595%3A+A+Raft+Protocol+for+the+Metadata+Quorum
package replication
