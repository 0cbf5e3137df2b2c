package quorum

import (
	"io"
	"slices"

	"github.com/hashicorp/raft"
)

// standing is how much a voter remembers.
type standing string

const (
	blank   standing = "blank"   // nothing: it is new, or its disk was wiped
	founder standing = "founder" // the list of voters, but no election yet
	veteran standing = "member"  // it has seen an election
)

// action is what a voter should do before it runs Raft.
type action int

const (
	wait  action = iota
	found        // write the first entry, and so become a founder
	vote         // run Raft
)

// nextAction decides what a voter may do, from the standings of the other voters
// that answered.
//
// Raft assumes that a voter never forgets. A wiped one would vote for any
// candidate, even one that lacks entries which it had helped to commit. And a
// blank voter cannot tell whether it is new or wiped. So it founds a cluster
// only when every other voter says that there has been none: a silent one may
// hold the only copy. Otherwise it waits for a leader to vouch for it.
//
// Kafka leaves this to the operator, who must run kafka-storage.sh format. Lab 15.
func nextAction(own standing, others []standing, voters int) action {
	everyone := len(others) == voters-1
	clusterExists := slices.Contains(others, veteran)
	switch {
	case own == veteran:
		return vote
	case own == blank && everyone && !clusterExists:
		return found
	case own == blank && everyone && voters == 2:
		// A majority of two is both, so the other has all that was committed.
		return found
	case own == founder && (clusterExists || everyone && !slices.Contains(others, blank)):
		// An election before all are founders would make the slowest look wiped.
		return vote
	}
	return wait
}

// vouch returns what a blank voter needs in order to vote safely, if this voter
// leads.
//
// The barrier is committed after the wipe and without the blank voter. That
// proves that this leader has not been replaced, and it puts a majority ahead of
// any candidate that the blank voter backed and forgot. The snapshot holds
// every entry that it can have acknowledged.
func (s *Store) vouch() (*snapshot, error) {
	node := s.raft.Load()
	if node == nil {
		return nil, raft.ErrNotLeader
	}
	barrier := node.Barrier(s.fetchTimeout())
	if err := barrier.Error(); err != nil {
		return nil, err
	}
	taken := node.Snapshot()
	if err := taken.Error(); err != nil {
		return nil, err
	}
	meta, file, err := taken.Open()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(file)
	return &snapshot{Index: meta.Index, Term: meta.Term, State: data}, err
}
