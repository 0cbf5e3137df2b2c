package quorum

import (
	"time"

	"github.com/hashicorp/raft"

	"glassbroker/broker/events"
)

// Status is the quorum as one voter sees it. Offsets count entries of the log.
type Status struct {
	Leader        int32 // -1 when there is none
	Epoch         int32
	HighWatermark int64
	// Voters is in order of id. Only the leader knows the others' progress.
	Voters []Voter
}

// Voter is one voter's progress. What is not known is -1, or the zero time.
type Voter struct {
	ID           int32
	EndOffset    int64
	LastHeard    time.Time
	LastCaughtUp time.Time
}

// Describe reports who leads, and how far each voter is.
func (s *Store) Describe() Status {
	node := s.raft.Load()
	if node == nil {
		return Status{Leader: -1}
	}
	_, leader := node.LeaderWithID()
	status := Status{Leader: nodeID(leader), Epoch: int32(node.CurrentTerm()), HighWatermark: int64(node.CommitIndex())}
	s.transport.mu.Lock()
	defer s.transport.mu.Unlock()
	for _, id := range s.voters {
		voter, known := s.transport.progress[id]
		if id == s.cfg.NodeID {
			now := time.Now()
			voter = Voter{id, int64(node.LastIndex()), now, now}
		} else if !known || status.Leader != s.cfg.NodeID {
			voter = Voter{ID: id, EndOffset: -1}
		}
		status.Voters = append(status.Voters, voter)
	}
	return status
}

// successor is the follower that was most recently up to date, if this voter leads.
func (s *Store) successor() (id int32, found bool) {
	latest := time.Now().Add(-s.patience())
	for _, voter := range s.Describe().Voters {
		if voter.ID != s.cfg.NodeID && voter.LastCaughtUp.After(latest) {
			id, latest, found = voter.ID, voter.LastCaughtUp, true
		}
	}
	return id, found
}

// narrate turns what Raft does into events, until the store ends.
func (s *Store) narrate(observations <-chan raft.Observation) {
	leader, majority := int32(-1), len(s.voters)/2+1
	silent := map[raft.ServerID]bool{}
	for {
		var observation raft.Observation
		select {
		case observation = <-observations:
		case <-s.ctx.Done():
			return
		}
		switch seen := observation.Data.(type) {
		case raft.LeaderObservation:
			if seen.LeaderID == "" {
				events.Controller.Warn("quorum-leader-lost", "Voter {leader} no longer leads the quorum; no metadata can change until {majority} of the voters {voters} elect a leader",
					"leader", leader, "majority", majority, "voters", s.voters).Log()
				clear(silent)
				continue
			}
			leader = nodeID(seen.LeaderID)
			events.Controller.Info("quorum-leader-elected", "Voter {leader} leads the quorum in epoch {epoch}, elected by at least {majority} of the voters {voters}",
				"leader", leader, "epoch", observation.Raft.CurrentTerm(), "majority", majority, "voters", s.voters).Log()
		case raft.FailedHeartbeatObservation:
			if !silent[seen.PeerID] {
				silent[seen.PeerID] = true
				events.Controller.Warn("voter-silent", "Voter {voter} does not answer; {answering} voters still do, and a majority is {majority}",
					"voter", seen.PeerID, "answering", len(s.voters)-len(silent), "majority", majority).Log()
			}
		case raft.ResumedHeartbeatObservation:
			delete(silent, seen.PeerID)
			events.Controller.Info("voter-back", "Voter {voter} answers again", "voter", seen.PeerID).Log()
		}
	}
}
