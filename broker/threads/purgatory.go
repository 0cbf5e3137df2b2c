package threads

import (
	"sync"
	"time"
)

// Purgatory is where a request waits without a thread.
//
// A fetch with nothing to read may wait half a second, and a broker has
// thousands of consumers but eight handlers. So the handler leaves a note here
// and takes the next request. Whoever changes what the note is waiting for
// finishes the request; if nobody does, the reaper finishes it at its deadline.
//
// K is the type of what is waited for, as in Java's Purgatory<K>: mostly a partition.
//
// In Kafka: DelayedOperationPurgatory. Lab 4.
type Purgatory[K comparable] struct {
	reaper *Thread

	mu        sync.Mutex // guards everything below; never held in ready or complete
	watchers  map[K]map[*operation[K]]bool
	deadlines deadlines[K]
	alarm     *time.Timer // wakes the reaper
	alarmAt   time.Time   // no later than the first deadline; zero when not set
	stopped   bool
}

// operation is the note that a waiting request leaves.
//
// In Kafka: DelayedOperation, whose tryComplete and onComplete are the two functions.
type operation[K comparable] struct {
	keys     []K
	ready    func() bool
	complete func(expired bool)
	deadline time.Time
	position int // in deadlines; guarded by the purgatory's lock

	mu      sync.Mutex // keeps ready from running twice at once, or after complete
	claimed bool
}

// Park calls complete exactly once: as soon as ready is true, or at the timeout.
// ready is asked now, and again whenever one of the keys is checked. Calling
// expire brings the timeout forward to now.
func (p *Purgatory[K]) Park(keys []K, timeout time.Duration, ready func() bool, complete func(expired bool)) (expire func()) {
	if ready() {
		complete(false)
		return func() {}
	}
	waiting := &operation[K]{keys: keys, ready: ready, complete: complete, deadline: time.Now().Add(timeout)}
	watched := timeout > 0 && p.watch(waiting) // a purgatory that has stopped watches nothing
	if !watched {
		complete(true)
		return func() {}
	}
	// What it waits for may have happened between the first look and the watch,
	// and then no Check is coming.
	p.tryComplete(waiting, false)
	return func() { p.expireNow(waiting) }
}

// Check says that something about key has changed. Completions run on the
// caller's thread, so the caller must hold no lock that they might need.
//
// In Kafka: DelayedOperationPurgatory.checkAndComplete.
func (p *Purgatory[K]) Check(key K) {
	for _, waiting := range p.watching(key) {
		p.tryComplete(waiting, false)
	}
}

// reap is the ExpirationReaper thread: it completes what has waited too long.
func (p *Purgatory[K]) reap(stop <-chan struct{}) {
	for {
		select {
		case <-p.alarm.C:
			for overdue := p.nextOverdue(); overdue != nil; overdue = p.nextOverdue() {
				p.tryComplete(overdue, true)
			}
		case <-stop:
			return
		}
	}
}

func (p *Purgatory[K]) tryComplete(waiting *operation[K], expired bool) {
	if waiting.claim(expired) {
		p.forget(waiting)
		waiting.complete(expired)
	}
}

// claim picks one winner among the threads that race to complete an operation.
func (o *operation[K]) claim(expired bool) (won bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.claimed {
		return false
	}
	o.claimed = expired || o.ready()
	return o.claimed
}
