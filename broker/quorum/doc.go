// Package quorum keeps the controller's decisions in a log that the controllers
// replicate among themselves with Raft.
//
// A cluster needs one controller, must replace it when it dies, and must not
// forget what it decided. A majority gives all three: a leader needs the votes
// of a majority, an entry counts once a majority has it, and any two majorities
// share a voter, so every new leader holds all that was committed.
//
//	controller ──Commit──▶ leader ──▶ follower      committed at 2 of 3, then
//	                          └─────▶ follower      applied to the image on each
//
// Raft itself is hashicorp/raft. This package is what a Raft library leaves to
// its user. In reading order:
//
//	store.go      starts and stops a voter
//	term.go       becomes the active controller, and commits
//	machine.go    turns entries into the image, and fences stale ones
//	joining.go    how a voter with a blank disk may take part
//	disk.go       the files; reserve.go keeps room for them
//	preamble.go   the first words on a connection between voters
//	transport.go  carries Raft's messages, and notes how far each voter is
//	elections.go  starts them on time, and tells of them as events
//	status.go     what DescribeQuorum reports
//
// Raft's goroutines own the log. The machine's state is touched only by the one
// that applies entries, and leaves it as an immutable value.
//
// In Kafka: KafkaRaftClient and QuorumController. There followers pull with
// Fetch and here the leader pushes, so the two cannot share a quorum. Left out:
// changing the set of voters (KIP-853). Lab 15.
package quorum
