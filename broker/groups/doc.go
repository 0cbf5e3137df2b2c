// Package groups shares a topic's partitions among consumers that come and go.
//
// Each partition must have one reader in a group, though any reader may vanish
// without a word. The coordinator keeps the list of members and numbers each
// version of it, the generation. When the list changes, everyone meets again,
// one member deals out the partitions, and the old generation is refused.
//
//	           join                        all joined, or time is up
//	Empty ───────────▶ PreparingRebalance ───────────────────────────▶ CompletingRebalance
//	  ▲                  │     ▲    ▲                                     │     │
//	  └── nobody left ───┘     │    └─────── join, leave, timeout ────────┘     │ the leader's
//	                           └─ join, leave, timeout ── Stable ◀──────────────┘ assignment is stored
//
// A reads partitions 0 and 1 in generation 1, and B starts:
//
//  1. B sends JoinGroup, which parks. The group is PreparingRebalance.
//  2. A's next Heartbeat gets REBALANCE_IN_PROGRESS. A commits, stops reading, and joins.
//  3. All have joined, so generation 2 begins, and both JoinGroups get their response.
//     A is the group's leader, and its response lists every member's subscription.
//  4. B sends SyncGroup, which parks. A works out "A: 0, B: 1", and sends that in its own.
//  5. The assignment is written to __consumer_offsets. Once that is replicated the group
//     is Stable, and each SyncGroup gets its member's share.
//
// # Invariants
//
//   - No generation begins until every member has joined it or the time is up.
//   - No member hears of an assignment before it is stored.
//   - Only a member of the present generation can commit, while the group has members.
//   - Every parked request gets exactly one response.
//
// The rules touch no socket, disk or clock, and testdata has them as transcripts. Package
// coordinator gives them a lock, a log and a timer.
//
// # Read
//
//	coordinator.go  from a request to its group
//	group.go        a group's state, and who may commit
//	member.go       a member, and its parked requests
//	join.go         JoinGroup
//	rebalance.go    waiting for everyone, and the next generation
//	sync.go         SyncGroup: the assignment
//	membership.go   a generation as a record, for the next coordinator
//	session.go      heartbeats, leaving, and silence
//	static.go       group.instance.id
//
// # Skip
//
//	requests.go       the other requests, each on its way to its rule
//	machine.go        what the runtime calls: loading, timers and unloading
//	member_fields.go  a member's fields, from a request and in a record
//	protocols.go      the assignors that members have in common
//	filters.go        finding members, and comparing deadlines
//	deletion.go       forgetting a group
//	describe.go       a group as the tools see it
//	status.go         the same with its deadlines, for the live view
//	limits.go         how many groups and members, and how long their names
//	advice.go         events that explain a wait or an idle consumer
//	transactional.go  who may commit inside a transaction
//
//	consumer_groups.go    keeping and loading the groups of package consumer
//	consumer_requests.go  requests on their way to those
//	migration.go          from one kind of group to the other
//	mixed_group.go        classic members in a group of the other kind
//
// # In Kafka
//
// GroupCoordinatorService, GroupMetadataManager and ClassicGroup. Labs 7 to 10.
//
// This is the classic protocol, the default, in which one slow member holds up a rebalance
// for all. Package consumer has the newer one, with no barrier. Lab 19.
//
// Left out: Kafka sends a new member away after five minutes of waiting, to try again.
// Here it waits for as long as the rebalance does.
//
// The designs behind its rules: [KIP-134], [KIP-345], [KIP-394].
//
// [KIP-134]: https://cwiki.apache.org/confluence/display/KAFKA/KIP-134%3A+Delay+initial+consumer+group+rebalance
// [KIP-345]: https://cwiki.apache.org/confluence/display/KAFKA/KIP-345%3A+Introduce+static+membership+protocol+to+reduce+consumer+rebalances
// [KIP-394]: https://cwiki.apache.org/confluence/display/KAFKA/KIP-394%3A+Require+member.id+for+initial+join+group+request
package groups
