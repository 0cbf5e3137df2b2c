package quorum

import (
	"context"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/raft"

	"glassbroker/broker/events"
)

// standing is how much a voter remembers.
type standing string

const (
	blank   standing = "blank"   // nothing: it is new, or its disk was wiped
	founder standing = "founder" // the list of voters, but no election yet
	member  standing = "member"  // it has seen an election
)

// step is what a voter should do before it runs Raft.
type step int

const (
	wait  step = iota
	found      // write the first entry, and so become a founder
	vote       // run Raft
)

// nextStep decides what a voter may do, from the standings of the other voters
// that answered.
//
// Raft assumes that a voter never forgets. A wiped one would vote for any
// candidate, even one that lacks entries which it had helped to commit. And a
// blank voter cannot tell whether it is new or wiped. So it founds a cluster
// only when every other voter says that there has been none: a silent one may
// hold the only copy. Otherwise it waits for a leader to vouch for it.
//
// Kafka leaves this to the operator, who must run kafka-storage.sh format.
func nextStep(own standing, others []standing, voters int) step {
	everyone := len(others) == voters-1
	clusterExists := slices.Contains(others, member)
	switch {
	case own == member:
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

// join returns once this voter may run Raft. Until then it refuses Raft's
// connections, so it casts no vote and counts towards no majority.
func (s *Store) join() error {
	for began := time.Now(); ; {
		own, err := s.disk.standing()
		if err != nil || own == member {
			return err
		}
		others, handed := s.survey(own)
		if handed != nil {
			events.Controller.Info("voter-rejoined", "This voter was blank, and took the metadata up to offset {offset} from the leader of epoch {epoch}; it may vote now",
				"offset", handed.Index, "epoch", handed.Term).Log()
			return s.disk.install(handed)
		}
		switch nextStep(own, slices.Collect(maps.Values(others)), len(s.voters)) {
		case vote:
			return nil
		case found:
			if err := s.found(others); err != nil {
				return err
			}
		case wait:
			if time.Since(began) > s.patience() {
				s.explainWait(others)
			}
			if !s.pause() {
				return context.Cause(s.ctx)
			}
		}
	}
}

// survey asks the other voters for their standing. A leader answers a blank
// voter with a snapshot as well.
func (s *Store) survey(own standing) (others map[int32]standing, handed *snapshot) {
	others = map[int32]standing{}
	var mu sync.Mutex
	var asking sync.WaitGroup
	for _, id := range s.otherVoters() {
		asking.Go(func() {
			conn, answer, err := s.dial(id, own)
			if err != nil {
				return
			}
			defer conn.Close()
			mu.Lock()
			defer mu.Unlock()
			others[id] = answer.Standing
			if answer.Snapshot != nil {
				handed = answer.Snapshot
			}
		})
	}
	asking.Wait()
	return others, handed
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
	if err := node.Barrier(s.patience()).Error(); err != nil {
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
	return &snapshot{meta.Index, meta.Term, data}, err
}

func (s *Store) found(others map[int32]standing) error {
	if slices.Contains(slices.Collect(maps.Values(others)), member) {
		return s.disk.found()
	}
	// A new cluster would know none of the topics that these records belong to.
	partitions, err := s.disk.partitionFolders()
	if err != nil {
		return err
	}
	if len(partitions) > 0 {
		return fmt.Errorf("%s holds partitions, such as %s, but no voter has the metadata that describes them: "+
			"put %s back, or move the whole data folder away to start an empty cluster",
			s.folder.Path, partitions[0], filepath.Base(s.disk.path))
	}
	events.Controller.Info("quorum-founded", "None of the voters {voters} has any metadata, so they start a new cluster", "voters", s.voters).Log()
	return s.disk.found()
}

func (s *Store) explainWait(others map[int32]standing) {
	if slices.Contains(slices.Collect(maps.Values(others)), member) {
		s.advice.Log("", events.Controller.Warn("voter-awaits-leader",
			"This voter is blank and the cluster is not, so it will not vote until the others have a leader without it; that takes {majority} of the voters {voters}",
			"majority", len(s.voters)/2+1, "voters", s.otherVoters()))
		return
	}
	silent := slices.DeleteFunc(s.otherVoters(), func(id int32) bool { return others[id] != "" })
	if len(silent) > 0 {
		s.advice.Log(fmt.Sprint(silent), events.Controller.Warn("quorum-awaits-voters",
			"A new cluster starts only when every voter in controller.quorum.voters has said that it is blank; waiting for {silent}", "silent", silent))
	}
}

func (s *Store) otherVoters() []int32 {
	return slices.DeleteFunc(slices.Clone(s.voters), func(id int32) bool { return id == s.cfg.NodeID })
}
