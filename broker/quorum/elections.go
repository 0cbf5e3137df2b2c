package quorum

import (
	"math/rand/v2"
	"time"

	"github.com/hashicorp/raft"

	"glassbroker/broker/events"
)

// prompt makes Raft check whether the leader has been silent for too long.
//
// Left alone it looks only every one or two timeouts, so a lone voter would idle
// at the start, and a dead leader could go unnoticed for three. It also looks
// whenever its timeout is shortened, here by a nanosecond. The pauses are random
// so that two voters seldom stand at once and split the vote.
func (s *Store) prompt(node *raft.Raft) {
	usual, longer := node.ReloadableConfig(), node.ReloadableConfig()
	longer.HeartbeatTimeout++
	for {
		_, _ = node.ReloadConfig(longer), node.ReloadConfig(usual) // both are valid
		select {
		case <-time.After(usual.HeartbeatTimeout/8 + rand.N(usual.HeartbeatTimeout/4)):
		case <-s.ctx.Done():
			return
		}
	}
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
				s.explainLoss(leader, majority)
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

// explainLoss claims no more than this voter knows. A follower that was frozen or cut
// off loses sight of a leader that the others still follow.
func (s *Store) explainLoss(leader int32, majority int) {
	facts := []any{"leader", leader, "majority", majority, "voters", s.voters}
	if leader == s.cfg.NodeID {
		events.Controller.Warn("quorum-leader-lost",
			"Voter {leader} no longer leads the quorum; no metadata can change until {majority} of the voters {voters} elect a leader",
			facts...).Log()
		return
	}
	events.Controller.Warn("quorum-leader-unheard",
		"This voter no longer hears voter {leader} as the quorum's leader. The others may still; "+
			"if not, it takes {majority} of the voters {voters} to elect another", facts...).Log()
}
