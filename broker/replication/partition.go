package replication

import (
	"sync"
	"time"
)

// Partition is a replica behind a lock. Handlers, fetchers, flushers and the
// scheduler all come here, and take turns.
//
// A method that touches the replica takes the lock itself, as a synchronized method
// does in Java. The log has a lock of its own, and may be used without this one.
type Partition struct {
	manager *Manager

	mu       sync.Mutex // never held while a parked request is completed
	replica  replica
	flushing bool // a flusher has been asked, and has not finished
	hasLed   bool // since its log was opened; a cancelled move then keeps its folder
	measures      // what the metrics read
}

// checkAndComplete follows every change to a partition. It starts whatever the
// change has made necessary, and finishes the parked requests that were waiting
// for it, on this thread. The caller must hold no lock.
//
// In Kafka: DelayedOperations.checkAndCompleteAll.
func (p *Partition) checkAndComplete() {
	sendISR := p.review()
	if sendISR {
		p.manager.alterPartition.wake()
	}
	p.manager.fetches.Check(p)
	p.manager.produces.Check(p)
	p.manager.deletions.Check(p)
}

// review brings the high watermark up to date, and says whether the controller must be asked.
func (p *Partition) review() (sendISR bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	r := &p.replica
	p.maybeStartFlush()
	r.advanceHighWatermark(time.Now())
	r.confirmReassignment() // asks for the ISR as it is, if that would complete a move
	return r.hasUnsentISR()
}

// maybeStartFlush does not wait for the flush. The caller holds the lock.
func (p *Partition) maybeStartFlush() {
	r := &p.replica
	if !p.flushing && r.needsFlush() && r.log.Failed() == nil {
		p.flushing = true
		p.manager.flusher.add(p) // one of its threads will call flush
	}
}

// flush runs on a flusher's thread, so that no handler waits for the disk (unless a
// topic sets flush.messages). Batches that arrive meanwhile all share the next flush.
//
// Kafka has no such step: by default its leader never waits for the disk.
func (p *Partition) flush() {
	if err := p.replica.log.Flush(); err != nil {
		p.pauseAfterFailedFlush()
	}
	p.mu.Lock()
	p.flushing = false
	p.mu.Unlock()
	p.checkAndComplete()
}

// checkISR runs every replica.lag.time.max.ms / 2, since a follower that has stopped
// sends nothing that could set it off.
//
// In Kafka: ReplicaManager.maybeShrinkIsr.
func (p *Partition) checkISR() (leading bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.replica.maybeShrinkISR(time.Now())
	return p.replica.leading != nil
}
