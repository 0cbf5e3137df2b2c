// Package quorum keeps the controller's decisions in a log that the controllers
// replicate among themselves with Raft. Each of them is a voter.
//
// A cluster needs one controller, must replace it when it dies, and must not
// forget what it decided. A majority gives all three: a leader needs the votes
// of a majority, an entry counts once a majority has it, and any two majorities
// share a voter, so every new leader holds all that was committed.
//
//	controller ──Commit──▶ leader ──▶ follower      committed at 2 of 3, then
//	                          └─────▶ follower      applied to the image on each
//
// Voter 1 commits an entry with the help of 2, and dies before 3 has it. If 3 stands for
// election, 2 refuses its vote, since 3's log is behind its own. So 2 wins, with 3's vote,
// and the entry survives. This is the only voting in Kafka. A partition's leader is not
// voted for: the winner here simply names it.
//
// # Invariants
//
//   - An entry changes the image only if the latest controller decided it, on the latest image.
//   - A voter that has lost its disk does not vote until a leader has brought it up to date.
//
// Raft itself is hashicorp/raft, and this package is what a Raft library leaves to its
// user. Raft's goroutines own the log. The state is touched only by the one that applies
// entries, and leaves it as an immutable value.
//
// # Read
//
//	lead.go      becoming the active controller, and fencing the last one
//	standing.go  when a voter with a blank disk may take part
//
// # Skip
//
//	store.go      starting and stopping a voter
//	term.go       proposing entries
//	machine.go    applying them, and snapshots
//	joining.go    asking the other voters
//	disk.go       the files
//	reserve.go    keeping room for them
//	preamble.go   the first words on a connection between voters
//	transport.go  carrying Raft's messages
//	elections.go  starting them on time, and telling of them
//	status.go     what DescribeQuorum reports
//
// # In Kafka
//
// KafkaRaftClient and QuorumController. There followers pull with Fetch and here the
// leader pushes, so the two cannot share a quorum. Lab 15.
//
// Left out: changing the set of voters (KIP-853).
//
// The designs behind its rules: [KIP-595].
//
// [KIP-595]: https://cwiki.apache.org/confluence/display/KAFKA/KIP-595%3A+A+Raft+Protocol+for+the+Metadata+Quorum
package quorum
