// Package consumer is the second kind of group, which a client chooses with group.protocol=consumer.
//
// In a classic group everyone meets at a barrier, so one slow member holds up all. Here the
// coordinator works out the assignment itself, and brings each member to it separately. There
// is one request, the heartbeat, and three numbers say how far a change has got:
//
//	group epoch ──────────▶ assignment epoch ──────────▶ each member's epoch
//	the members or their    the target assignment        the member has given up all
//	topics have changed     has been worked out          that is not in its target
//
// A reads partitions 0 and 1 in epoch 2, and B starts:
//
//  1. B's first heartbeat raises the group epoch to 3. The target for 3 is "A: 0, B: 1".
//  2. B has nothing to give up, so its epoch is 3. It gets nothing, since A still owns 1.
//  3. A's next heartbeat is answered with "you have 0". A goes on reading 0, and commits 1.
//  4. A's next says "I have 0". Partition 1 is free, and A's epoch is 3.
//  5. B's next heartbeat is answered with "you have 1".
//
// # Invariants
//
//   - A partition has at most one owner. It changes hands only when the owner has said that
//     it let go, or has been removed.
//   - A member's epoch moves only when it has nothing left to give up.
//   - No member hears of anything before it is stored, so a new coordinator simply goes on.
//
// The rules touch no socket, disk or clock, and ../testdata has them as transcripts, in the
// files whose names begin with "consumer-". Package groups finds a request's group.
//
// # Read
//
//	group.go      a group, its members and its three epochs
//	heartbeat.go  the one request
//	target.go     the group epoch, and the target assignment
//	uniform.go    the default assignor
//	reconcile.go  one member's way to its target
//	session.go    leaving, silence, and a member that does not let go
//	commit.go     who may commit
//
// # Skip
//
//	admission.go     which member a heartbeat is from, and static members
//	check.go         what a heartbeat must contain
//	subscription.go  topics by name and by regular expression
//	assignor.go      what an assignor is given, and which one runs
//	range.go         the assignor that keeps equal partition numbers together
//	partitions.go    sets of partitions
//	classic.go       serving a member of the classic protocol during a migration
//	conversion.go    from a classic group, and back to one
//	advice.go        events that explain a wait or an idle consumer
//	describe.go      a group as the tools see it
//	journal.go       writing records in order, and holding responses back
//	storage.go       a group as records, and back
//	records.go       Kafka's records
//	codec.go         their bytes
//
// # In Kafka
//
// GroupMetadataManager, ConsumerGroup, TargetAssignmentBuilder and CurrentAssignmentBuilder. Lab 19.
//
// Left out: assignors of your own, which Kafka loads as Java classes.
//
// The designs behind its rules: [KIP-848], [KIP-1251], [KIP-1263].
//
// [KIP-848]: https://cwiki.apache.org/confluence/display/KAFKA/KIP-848%3A+The+Next+Generation+of+the+Consumer+Rebalance+Protocol
// [KIP-1251]: https://cwiki.apache.org/confluence/display/KAFKA/KIP-1251%3A+Assignment+epochs+for+consumer+groups
// [KIP-1263]: https://cwiki.apache.org/confluence/display/KAFKA/KIP-1263%3A+Group+Coordinator+Assignment+Batching+and+Offload
package consumer
