package metadata

import "context"

// Store is where the controller keeps its decisions: package quorum on Raft, or
// package zookeeper. Either must make sure of two things. A change that was
// committed is never lost, and only the latest controller can commit one.
type Store interface {
	// Lead waits until this node is the active controller and holds everything
	// that its predecessors committed. It fails only if ctx ends or the store
	// cannot go on, and then the node stops.
	Lead(ctx context.Context) (Term, error)
	Close() error
}

// Term is one node's time as the active controller. One goroutine uses it.
type Term interface {
	// Epoch is greater than that of every earlier term.
	Epoch() int32
	// Image is the state at the start of the term.
	Image() *Image
	// Commit stores one change and returns the image that follows. After an
	// error other than ErrTooLarge the change may or may not be stored, so the
	// term is over.
	Commit(records []Record) (*Image, error)
	// Sessions is nil when the controller must judge who is alive by their
	// heartbeats. A store that knows sends the incarnation of every live broker,
	// at once and after each change.
	Sessions() <-chan map[int32]UUID
	// Ended is closed when this node can no longer be sure that it is active.
	Ended() <-chan struct{}
	// Close lets go of the term. It is called once, before the next Lead.
	Close()
}
