package threads

import (
	"fmt"
	"maps"
	"slices"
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
type operation[K comparable] struct {
	keys     []K
	ready    func() bool
	complete func(expired bool)
	deadline time.Time
	position int // in deadlines; guarded by the purgatory's lock

	mu      sync.Mutex // keeps ready from running twice at once, or after complete
	claimed bool
}

// NewPurgatory returns an empty purgatory, with its reaper running.
func NewPurgatory[K comparable](nodeID int32, name string) *Purgatory[K] {
	p := &Purgatory[K]{watchers: map[K]map[*operation[K]]bool{}, alarm: time.NewTimer(time.Hour)}
	p.reaper = Start(fmt.Sprintf("ExpirationReaper-%d-%s", nodeID, name), p.reap)
	return p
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
	if timeout <= 0 || !p.watch(waiting) {
		complete(true)
		return func() {}
	}
	// What it waits for may have happened between the first look and the watch,
	// and then no Check is coming.
	p.tryComplete(waiting, false)
	return func() { p.expireNow(waiting) }
}

// Check says that something about key has changed. Completions run on the
// caller's thread, so the caller must hold no lock.
func (p *Purgatory[K]) Check(key K) {
	p.mu.Lock()
	watching := slices.Collect(maps.Keys(p.watchers[key]))
	p.mu.Unlock()
	for _, waiting := range watching {
		p.tryComplete(waiting, false)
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
	won = !o.claimed && (expired || o.ready())
	o.claimed = o.claimed || won
	return won
}

func (p *Purgatory[K]) watch(waiting *operation[K]) (watching bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stopped {
		return false
	}
	for _, key := range waiting.keys {
		if p.watchers[key] == nil {
			p.watchers[key] = map[*operation[K]]bool{}
		}
		p.watchers[key][waiting] = true
	}
	p.addDeadline(waiting)
	return true
}

func (p *Purgatory[K]) forget(waiting *operation[K]) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, key := range waiting.keys {
		delete(p.watchers[key], waiting)
		if len(p.watchers[key]) == 0 {
			delete(p.watchers, key)
		}
	}
	p.removeDeadline(waiting)
}

// Stop ends the reaper. Whatever waits, or is parked later, expires at once.
func (p *Purgatory[K]) Stop() {
	p.reaper.Stop()
	p.mu.Lock()
	p.stopped = true
	left := slices.Clone(p.deadlines)
	p.mu.Unlock()
	for _, waiting := range left {
		p.tryComplete(waiting, true)
	}
}
