package threads

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

// NewPurgatory returns an empty purgatory, with its reaper running.
func NewPurgatory[K comparable](nodeID int32, name string) *Purgatory[K] {
	p := &Purgatory[K]{watchers: map[K]map[*operation[K]]bool{}, alarm: time.NewTimer(time.Hour)}
	p.reaper = Start(fmt.Sprintf("ExpirationReaper-%d-%s", nodeID, name), p.reap)
	return p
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

// watching returns the operations that wait for a change to key.
func (p *Purgatory[K]) watching(key K) []*operation[K] {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Collect(maps.Keys(p.watchers[key]))
}

// PurgatorySize is what waits in a purgatory. A Fetch of ten partitions is one
// operation, and ten watches.
type PurgatorySize struct {
	Operations, Watches int
}

// Size counts what is waiting now.
func (p *Purgatory[K]) Size() PurgatorySize {
	p.mu.Lock()
	defer p.mu.Unlock()
	size := PurgatorySize{Operations: len(p.deadlines)}
	for _, watching := range p.watchers {
		size.Watches += len(watching)
	}
	return size
}
