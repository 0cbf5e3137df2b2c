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
	wait          action = iota
	becomeFounder        // write the first entry, and so become a founder
	vote                 // run Raft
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
// Three new voters start. Each is blank, and hears that the others are too. Each
// writes the list of voters as its first entry, which makes it a founder. When all
// three are founders they hold the first election, and are veterans from then on. A
// year later voter 3 gets a new disk. It is blank among veterans, so it waits.
//
// Kafka leaves this to the operator, who must run kafka-storage.sh format. Lab 15.
func nextAction(own standing, others []standing, voters int) action {
	everyone := len(others) == voters-1
	clusterExists := slices.Contains(others, veteran)
	switch {
	case own == veteran:
		return vote
	case own == blank && everyone && !clusterExists:
		return becomeFounder
	case own == blank && everyone && voters == 2:
		// A majority of two is both, so the other has all that was committed.
		return becomeFounder
	case own == founder && (clusterExists || everyone && !slices.Contains(others, blank)):
		// It waits for all to be founders. One that was still blank at the first election
		// would find itself among veterans, and be taken for a voter that was wiped.
		return vote
	}
	return wait
}

// vouch returns what a blank voter needs in order to vote safely, if this voter
// leads.
//
// First it commits an empty entry, a barrier, with the help of the other voters only.
// That proves that it is still the leader. It also ends any election in which the blank
// voter had cast a vote before its disk was wiped, since that candidate's log is now
// behind a majority's. Then it takes a snapshot, which has every entry that the blank
// voter can ever have acknowledged.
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
