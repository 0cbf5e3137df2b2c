package quorum

import (
	"context"
	"errors"

	"glassbroker/broker/metadata"
)

// Lead waits until Raft has elected this voter, and opens its term.
//
// Winning is not enough to start deciding. The winner has every committed entry
// in its log, but may not have applied them all. So it commits a LeaderChange
// first, as a barrier: once that is applied, so is everything before it.
//
// In Kafka: QuorumController.claim, and KIP-595. Lab 15.
func (s *Store) Lead(ctx context.Context) (metadata.Term, error) {
	err := s.awaitJoined(ctx)
	for err == nil {
		// Raft refuses this on a voter that does not lead.
		opened, refused := s.propose(Entry{LeaderChange: &s.cfg.NodeID})
		if refused == nil {
			return s.newTerm(opened), nil
		}
		err = s.awaitElection(ctx)
	}
	return nil, err
}

// state is what the log adds up to. It is the same on every voter.
type state struct {
	epoch    int32  // the active controller's
	raftTerm uint64 // Raft's own count of elections, when that epoch began
	image    *metadata.Image
}

var errFenced = errors.New("the change was decided by a controller that has since been replaced")

// next applies one committed entry, or refuses it.
//
// Raft promises that all voters see the same entries, not that an entry still
// makes sense. A controller can decide, stall, lose an election, win another,
// and only then append. Every voter makes the same check here, so such a change
// sits in the log and does nothing.
func (s state) next(entry Entry, raftTerm uint64) (state, error) {
	if entry.LeaderChange != nil {
		// The epoch is Raft's term, unless that would repeat an earlier epoch.
		return state{epoch: max(s.epoch+1, int32(raftTerm)), raftTerm: raftTerm, image: s.image}, nil
	}
	if raftTerm != s.raftTerm || entry.Epoch != s.epoch || entry.Version != s.image.Version+1 {
		return s, errFenced
	}
	return state{epoch: s.epoch, raftTerm: s.raftTerm, image: s.image.Apply(entry.Records)}, nil
}

// Commit returns once a majority of the voters has a change on its disk. It
// stamps the change with what it was decided on, for next to check.
func (t *term) Commit(records []metadata.Record) (*metadata.Image, error) {
	next, err := t.store.propose(Entry{Epoch: t.opened.epoch, Version: t.version + 1, Records: records})
	if err != nil {
		t.end()
		return nil, err
	}
	t.version = next.image.Version
	return next.image, nil
}
