// Package replication keeps a partition's copies the same, and decides when a
// record is safe enough to acknowledge and to show.
//
// One replica leads and takes all the writes. The others fetch from it, as
// consumers do. The offset that a follower asks for tells the leader how much
// the follower has, so there is no separate acknowledgement.
//
//	leader    0 1 2 3 4 5 6     log end 7
//	follower  0 1 2 3 4         in the ISR
//	follower  0 1               too slow: out of the ISR, and not waited for
//	          ─────────┘ high watermark 5: consumers read below it
//
// The rules are methods of replica. They touch no socket or clock and reach the
// disk through an interface, so a simulation can run them through any failure:
//
//	replica.go         becoming a leader or a follower
//	leader.go          what the leader learns from a write and from a fetch
//	high_watermark.go  what is committed
//	isr.go             who is in sync
//	follower.go        copying the leader, and cutting what it does not have
//	recovery.go        when no copy can be trusted
//
// The rest connects them to the world:
//
//	manager.go, partition.go  this broker's replicas, each behind its own lock
//	produce.go, fetch.go      requests, and their wait in a purgatory
//	lookup.go                 questions about offsets
//	delete_records.go         moving the start of a log
//	fetcher.go                the ReplicaFetcherThreads
//	proposer.go               taking ISR changes to the controller
//	syncer.go                 syncing the leader's copy
//
// In Kafka: ReplicaManager, Partition and AbstractFetcherThread. Labs 12 and 13.
//
// Left out: fetch sessions, so every fetch names all of its partitions;
// throttled replication; and sending consumers to a follower on their rack.
package replication
