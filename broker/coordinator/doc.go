// Package coordinator runs a state machine on each partition of an internal topic.
//
// Some state must outlive a broker: who is in a group, say, and how far it has read. Kafka
// already has something that is durable and replicated, so such state is kept as records.
// The leader of the partition holds what they add up to in memory, and is the coordinator.
//
//	request, timer or     ┌───────── under the shard's lock ─────────┐
//	finished write ──────▶│ rule ─▶ outbox ─▶ append, set the timer   │─▶ respond, await acks
//	                      └──────────────────────────────────────────┘
//
// Group "billing" hashes to partition 9 of __consumer_offsets, which broker 2 leads. A commit
// is one step there, which appends a record. When the followers have it, a second step
// responds. If 2 dies, 3 is elected like any partition's leader. It replays the partition
// into a new machine, and is billing's coordinator.
//
// # Invariants
//
//   - A machine takes one step at a time, on the thread that has something for it.
//   - Its records are in the log in the order of its steps.
//   - No response is sent while a lock is held.
//
// Locks are taken in the order of the shard's, then the partition's.
//
// # Read
//
//	placement.go  which partition holds a key
//	machine.go    what a state machine has to do, and its outbox
//	runtime.go    a machine for each partition that this broker leads
//	shard.go      one step, one write, and the replay
//
// # Skip
//
//	loading.go        loading and unloading
//	lookup.go         finding a shard, and visiting every machine
//	timers.go         one timer for each key
//	writes.go         batches, and their errors
//	outbox.go         a response that waits for a write
//	transactional.go  a write that is part of a transaction
//
// # In Kafka
//
// CoordinatorRuntime, which has threads of its own for the steps. Labs 7 and 9.
//
// Left out: Kafka gathers the records of several steps into one batch. Here each write is
// its own batch, which costs some bytes of log under heavy load.
package coordinator
