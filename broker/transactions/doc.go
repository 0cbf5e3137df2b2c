// Package transactions makes writes to several partitions take effect together, or not at all.
//
// A transfer writes "take 10" to debits-0 and "give 10" to credits-0. They have different
// leaders, and no leader can promise anything for another. So the records are appended at
// once, as undecided, and the decision is one record in one place: __transaction_state.
//
//	producer        coordinator (its log)             leaders of debits-0 and credits-0
//	init ─────────▶ Empty, epoch 0
//	write ───────────────────────────────────────────▶ "is this partition in it?"
//	                Ongoing {debits-0, credits-0} ◀─── then append
//	commit ───────▶ PrepareCommit   ◀ the decision
//	                send markers ────────────────────▶ append COMMIT
//	                CompleteCommit
//
// If the coordinator dies before PrepareCommit is replicated, the transaction is still
// Ongoing on the next one, and the producer asks again or the timeout aborts it. If it dies
// afterwards, the next one finds PrepareCommit and sends the markers. This is two-phase
// commit, in which the partitions have no vote and the coordinator is replicated.
//
// A transactional id is a name that outlives a process. Each process that takes the name gets a
// higher epoch, and whatever comes with a lower one is refused. That is fencing.
//
// There are two protocols. In the older, the producer tells the coordinator of each partition,
// and keeps one epoch for its whole life. In KIP-890's, the leader tells the coordinator,
// and every transaction has an epoch of its own, so a late record cannot join the next one.
//
// # Invariants
//
//   - Nothing is answered or sent on the strength of a state that is not replicated yet.
//   - A partition is in the coordinator's log before a record of the transaction is in the partition.
//   - Once prepared, a transaction ends that way in every partition, however long it takes.
//   - The next transaction of an id begins only when every marker of the last one is written.
//
// # Read
//
//	transaction.go  one transactional id, and how its state is stored
//	producer.go     starting a producer, and fencing the one before
//	partitions.go   adding partitions, which begins a transaction
//	end.go          commit, abort and the timeout
//
// Then read transactions.go in package logs, and pending.go in package offsets.
//
// # Skip
//
//	coordinator.go  finding a transaction through the runtime
//	machine.go      the ids of one partition: replay, timers and expiry
//	encoding.go     a state as a record
//	markers.go      taking markers to the leaders, until each has one
//	describe.go     what the admin tools are shown
//
// # In Kafka
//
// TransactionCoordinator, TransactionStateManager and TransactionMarkerChannelManager. Lab 18.
//
// Left out: taking part in another system's two-phase commit, which Kafka has off by default.
//
// The designs behind its rules: [KIP-98], [KIP-360], [KIP-890].
//
// [KIP-98]: https://cwiki.apache.org/confluence/display/KAFKA/KIP-98+-+Exactly+Once+Delivery+and+Transactional+Messaging
// [KIP-360]: https://cwiki.apache.org/confluence/pages/viewpage.action?pageId=89068820
// [KIP-890]: https://cwiki.apache.org/confluence/display/KAFKA/KIP-890%3A+Transactions+Server-Side+Defense
package transactions
