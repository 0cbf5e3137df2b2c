package threads

import "sync/atomic"

// abandonment is how a parked request learns that its client has gone.
type abandonment struct {
	abandoned atomic.Bool
	giveUp    atomic.Pointer[func()]
}

// IfAbandoned says how to stop waiting if the client goes away. A client chooses
// how long its request may wait, and can ask for 24 days. giveUp must not block,
// and may be called twice, or after the request has ended.
func (r *Request) IfAbandoned(giveUp func()) {
	r.giveUp.Store(&giveUp)
	if r.abandoned.Load() {
		giveUp()
	}
}

// IsParked reports whether the request waits in a way that can be given up.
func (r *Request) IsParked() bool { return r.giveUp.Load() != nil }

// Abandon says that the request's connection is closed.
func (r *Request) Abandon() {
	r.abandoned.Store(true)
	if giveUp := r.giveUp.Load(); giveUp != nil {
		(*giveUp)()
	}
}
