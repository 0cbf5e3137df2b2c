package quorum

import (
	"context"
	"encoding/json"

	"github.com/hashicorp/raft"

	"glassbroker/broker/metadata"
)

// awaitJoined waits until this voter may take part in Raft.
func (s *Store) awaitJoined(ctx context.Context) error { return await(ctx, s, s.joined) }

// awaitElection waits until this voter has won or lost the leadership.
func (s *Store) awaitElection(ctx context.Context) error {
	return await(ctx, s, s.raft.Load().LeaderCh())
}

func await[T any](ctx context.Context, s *Store, signal <-chan T) error {
	select {
	case <-signal:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-s.ctx.Done():
		return context.Cause(s.ctx)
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
	answer := make(chan applyResult, 1)
	go func() {
		future := s.raft.Load().Apply(data, 0)
		if err := future.Error(); err != nil {
			answer <- applyResult{err: err}
		} else {
			answer <- future.Response().(applyResult)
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

func (t *term) Epoch() int32           { return t.opened.epoch }
func (t *term) Image() *metadata.Image { return t.opened.image }
func (t *term) Ended() <-chan struct{} { return t.ended }

// Sessions is nil: Raft knows nothing about brokers.
func (t *term) Sessions() <-chan map[int32]metadata.UUID { return nil }

func (t *term) Close() {
	t.end()
	<-t.ended
}
