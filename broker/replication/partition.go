package replication

import (
	"sync"
	"time"

	"glassbroker/broker/logs"
	"glassbroker/broker/metadata"
)

// Partition is a replica with a real log and a lock. Handlers, fetchers and the
// scheduler all come here, and take turns.
type Partition struct {
	manager *Manager
	disk    *logs.Log

	mu sync.Mutex // guards everything below; never held during a completion
	replica
	syncing bool
}

// Log returns the partition's log, for reading.
func (p *Partition) Log() *logs.Log { return p.disk }

// locked runs work under the lock, and lets go of it even if work panics.
func (p *Partition) locked(work func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	work()
}

// update runs a rule under the lock, and announces the change if there was one.
func (p *Partition) update(rule func(now time.Time) (changed bool)) {
	var changed bool
	p.locked(func() { changed = rule(time.Now()) })
	if changed {
		p.announce()
	}
}

// announce starts whatever a change has made necessary, and finishes the requests
// that were waiting for it. The caller must hold no lock.
func (p *Partition) announce() {
	var startSync, newProposal bool
	p.locked(func() {
		startSync = !p.syncing && p.owesSync() && p.log.Failed() == nil
		p.syncing = p.syncing || startSync
		// A roll or the cleaner may have done the sync, and those tell nobody.
		p.advanceHighWatermark(time.Now())
		p.confirmReassignment()
		newProposal = p.leading != nil && p.leading.proposal != nil && !p.leading.proposal.sent
	})

	if startSync {
		p.manager.syncer.add(p)
	}
	if newProposal {
		p.manager.proposer.wake()
	}
	p.manager.fetches.Check(p)
	p.manager.writes.Check(p)
	p.manager.deletions.Check(p)
}

// retire takes the replica out of service before its folder is deleted. The
// caller must announce that.
func (p *Partition) retire() {
	p.locked(func() {
		p.stopLeading()
		p.state.Leader = metadata.NoLeader
		p.state.LeaderEpoch++ // so that a fetcher drops an answer that is on its way
	})
}

// Status is a replica as its own broker sees it.
type Status struct {
	metadata.TopicPartition
	Leading                                     bool
	StartOffset, EndOffset, HighWatermark, Size int64
}

func (p *Partition) status() Status {
	p.mu.Lock()
	defer p.mu.Unlock()
	return Status{p.name, p.leading != nil, p.log.StartOffset(), p.log.EndOffset(), p.log.HighWatermark(), p.disk.Size()}
}
