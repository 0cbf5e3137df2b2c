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
// The rules touch no socket, disk or clock, and testdata has them as transcripts:
//
//	group.go, member.go   the state, and the outbox that takes the place of I/O
//	join.go               JoinGroup
//	rebalance.go          waiting for everyone, and the next generation
//	sync.go               SyncGroup: the assignment
//	session.go            heartbeats, leaving, and silence
//	deadlines.go          what is due, and when
//	static.go             group.instance.id
//	protocols.go          agreeing on an assignor
//	commit.go             who may commit
//	deletion.go           expiry, and deleting on request
//	membership.go         a generation as a record, and as a description
//
// The plumbing around them:
//
//	coordinator.go        follows the leadership of __consumer_offsets
//	shard.go              one partition's groups: the lock, the timers, the outbox
//	loading.go            taking a partition over, and letting it go
//	limits.go             how many groups, and members that have yet to join
//	requests.go           a method for each API
//
// A shard's mutex guards its groups and its ledger. Answers are sent with no
// lock held.
//
// In Kafka: GroupCoordinatorService, GroupMetadataManager and ClassicGroup.
// Labs 7 to 10.
//
// Left out: the KIP-848 protocol, in which the broker assigns and there is no
// barrier, so here one slow member holds up a rebalance for all. Kafka also
// sends a new member away after five minutes of waiting, to try again; here it
// waits for as long as the rebalance does.
package groups
