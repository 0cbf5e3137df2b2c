package quorum

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// An observer that has been silent for this long is no longer reported.
const observerTimeout = 5 * time.Minute

// Status is the quorum as one voter sees it. Offsets count entries of the log.
type Status struct {
	Leader        int32 // -1 when there is none
	Epoch         int32
	HighWatermark int64
	// Observers are the brokers that follow the metadata and have no vote. Both
	// lists are in order of id, and only the leader knows the others' progress.
	Voters, Observers []Replica
}

// Replica is one node's progress. What is not known is -1, or the zero time.
type Replica struct {
	ID           int32
	EndOffset    int64
	LastHeard    time.Time
	LastCaughtUp time.Time
}

// Describe reports who leads, and how far each node is.
func (s *Store) Describe() Status {
	node := s.raft.Load()
	if node == nil {
		return Status{Leader: -1}
	}
	_, leader := node.LeaderWithID()
	status := Status{Leader: nodeID(leader), Epoch: int32(node.CurrentTerm()), HighWatermark: int64(node.CommitIndex())}
	s.mu.Lock()
	defer s.mu.Unlock()
	if status.Leader != s.cfg.NodeID {
		clear(s.progress)
	}
	now := time.Now()
	s.progress[s.cfg.NodeID] = Replica{s.cfg.NodeID, int64(node.LastIndex()), now, now}
	for _, id := range s.voters {
		status.Voters = append(status.Voters, s.progressOf(id))
	}
	for _, id := range slices.Sorted(maps.Keys(s.progress)) {
		if !slices.Contains(s.voters, id) && now.Sub(s.progress[id].LastHeard) < observerTimeout {
			status.Observers = append(status.Observers, s.progress[id])
		}
	}
	return status
}

// Observe notes that a broker asked for news, and whether it had the latest image.
func (s *Store) Observe(broker int32, current bool) {
	node := s.raft.Load()
	if node == nil || slices.Contains(s.voters, broker) {
		return
	}
	endOffset := int64(-1)
	if current {
		endOffset = int64(node.CommitIndex())
	}
	s.note(broker, endOffset, current)
}

// note records a node's progress. An end offset of -1 leaves the last one known.
func (s *Store) note(id int32, endOffset int64, caughtUp bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	replica := s.progressOf(id)
	replica.LastHeard = time.Now()
	if endOffset >= 0 {
		replica.EndOffset = endOffset
	}
	if caughtUp {
		replica.LastCaughtUp = replica.LastHeard
	}
	s.progress[id] = replica
}

func (s *Store) progressOf(id int32) Replica {
	return cmp.Or(s.progress[id], Replica{ID: id, EndOffset: -1})
}

// successor is the follower that was most recently up to date, if this voter leads.
func (s *Store) successor() (id int32, found bool) {
	latest := time.Now().Add(-s.fetchTimeout())
	for _, voter := range s.Describe().Voters {
		if voter.ID != s.cfg.NodeID && voter.LastCaughtUp.After(latest) {
			id, latest, found = voter.ID, voter.LastCaughtUp, true
		}
	}
	return id, found
}
