package quorum

import (
	"context"
	"encoding/json"

	"github.com/hashicorp/raft"

	"glassbroker/broker/metadata"
)

// Lead waits until Raft has elected this voter, and opens its term.
//
// Winning is not enough to start deciding. The winner has every committed entry
// in its log, but may not have applied them all. So it commits a LeaderChange
// first, as a barrier: once that is applied, so is everything before it.
//
// In Kafka: QuorumController.claim. Lab 15.
func (s *Store) Lead(ctx context.Context) (metadata.Term, error) {
	var elections <-chan bool
	for joined := s.joined; ; {
		select {
		case <-joined:
			joined, elections = nil, s.raft.Load().LeaderCh()
		case <-elections:
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-s.ctx.Done():
			return nil, context.Cause(s.ctx)
		}
		// Raft refuses this on a voter that does not lead.
		if opened, err := s.propose(Entry{LeaderChange: &s.cfg.NodeID}); err == nil {
			return s.newTerm(opened), nil
		}
	}
}

// propose appends an entry, and waits until a majority has it and it is applied.
func (s *Store) propose(entry Entry) (state, error) {
	entry.Format = metadata.FormatVersion
	data, err := json.Marshal(entry)
	if err != nil {
		return state{}, err
	}
	// Raft may never answer for an entry that it was applying when it shut down.
	answer := make(chan outcome, 1)
	go func() {
		future := s.raft.Load().Apply(data, 0)
		if err := future.Error(); err != nil {
			answer <- outcome{err: err}
		} else {
			answer <- future.Response().(outcome)
		}
	}()
	select {
	case applied := <-answer:
		return applied.state, applied.err
	case <-s.ctx.Done():
		return state{}, context.Cause(s.ctx)
	}
}

// term implements metadata.Term.
type term struct {
	store   *Store
	opened  state
	version int64 // of the image that the next change will be decided on
	end     context.CancelFunc
	ended   chan struct{}
}

func (s *Store) newTerm(opened state) *term {
	ctx, end := context.WithCancel(s.ctx)
	t := &term{store: s, opened: opened, version: opened.image.Version, end: end, ended: make(chan struct{})}
	go func() {
		defer close(t.ended)
		node := s.raft.Load()
		for node.State() == raft.Leader && node.CurrentTerm() == opened.raftTerm {
			select {
			case <-node.LeaderCh():
			case <-ctx.Done():
				return
			}
		}
	}()
	return t
}

// Commit stamps the change with what it was decided on, for machine.go to check.
func (t *term) Commit(records []metadata.Record) (*metadata.Image, error) {
	next, err := t.store.propose(Entry{Epoch: t.opened.epoch, Version: t.version + 1, Records: records})
	if err != nil {
		t.end()
		return nil, err
	}
	t.version = next.image.Version
	return next.image, nil
}

func (t *term) Epoch() int32           { return t.opened.epoch }
func (t *term) Image() *metadata.Image { return t.opened.image }
func (t *term) Ended() <-chan struct{} { return t.ended }

// Sessions is nil: Raft knows nothing about brokers.
func (t *term) Sessions() <-chan map[int32]metadata.UUID { return nil }

func (t *term) Close() {
	t.end()
	<-t.ended
}
