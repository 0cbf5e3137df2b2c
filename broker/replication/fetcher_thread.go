package replication

import (
	"context"
	"fmt"
	"slices"
	"time"

	"glassbroker/broker/events"
	"glassbroker/broker/peers"
	"glassbroker/broker/threads"
)

// A leader that has yet to hear of its own election is soon ready, so the first
// retry is quick. Pauses then double up to replica.fetch.backoff.ms.
const firstBackoff = 10 * time.Millisecond

// fetcherID says which of the num.replica.fetchers threads for one leader.
type fetcherID struct {
	number int
	leader int32
}

// fetcherThread is what a fetcher needs for running. All but the first two belong to the thread.
type fetcherThread struct {
	thread     *threads.Thread
	cancel     context.CancelFunc
	connection *peers.Connection
	session    fetchSession
	backoffs   map[*Partition]backoff
	round      int
	advice     events.Once
}

type backoff struct {
	pause time.Duration
	until time.Time
}

// fetchRequest is one partition of a fetch that is under way.
type fetchRequest struct {
	partition *Partition
	position  Position
}

func startFetcher(m *Manager, id fetcherID, partitions []*Partition) *fetcher {
	ctx, cancel := context.WithCancel(context.Background())
	f := &fetcher{fetcherID: id, manager: m}
	f.cancel = cancel
	f.connection = peers.NewConnection(fmt.Sprintf("broker-%d-fetcher-%d", m.config.NodeID, id.number), m.toLeaders)
	f.partitions.Store(&partitions)
	f.thread = threads.Start(fmt.Sprintf("ReplicaFetcherThread-%d-%d", id.number, id.leader), func(<-chan struct{}) {
		defer f.connection.Close()
		for ctx.Err() == nil {
			f.fetchOnce(ctx)
		}
	})
	return f
}

// dueRequests lists the partitions that are due, and how long the leader may hold
// the fetch. They take turns at the front, where a full response cuts nobody off.
func (f *fetcher) dueRequests() (requests []fetchRequest, wait time.Duration) {
	partitions, backoffs := *f.partitions.Load(), map[*Partition]backoff{}
	f.round++
	wait = f.manager.config.ReplicaFetchWaitMax
	for _, p := range slices.Concat(partitions[f.round%len(partitions):], partitions[:f.round%len(partitions)]) {
		if resting, failed := f.backoffs[p]; failed {
			backoffs[p] = resting
			if left := time.Until(resting.until); left > 0 {
				wait = min(wait, left+time.Millisecond)
				continue
			}
		}
		// A fetch tells the leader where this log starts, and that must be for good.
		if p.replica.log.KeepOffsets() != nil {
			continue
		}
		position, due := p.positionFor(f.leader)
		if due {
			requests = append(requests, fetchRequest{partition: p, position: position})
		}
	}
	f.backoffs = backoffs
	return requests, wait
}

func (p *Partition) positionFor(leader int32) (position Position, due bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.replica.position(), p.replica.follows(leader) && !p.replica.followerThrottles(time.Now())
}

func (p *Partition) applyFetchResponse(asked Position, got fetchResponse) (advanced bool, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	before := p.replica.log.HighWatermark()
	err = p.replica.applyFetchResponse(asked, got)
	p.replica.countFetched(got, time.Now())
	if err == nil && got.err == nil {
		p.countCopy(got)
	}
	return p.replica.log.HighWatermark() != before, err
}

// send returns a response for each request. If the leader cannot be reached, each
// has that error. With nothing to ask, it rests instead.
func (f *fetcher) send(ctx context.Context, requests []fetchRequest, wait time.Duration) []fetchResponse {
	if len(requests) == 0 {
		select {
		case <-time.After(max(wait, firstBackoff)):
		case <-ctx.Done():
		}
		return nil
	}
	responses, err := f.exchange(ctx, requests, wait)
	if err == nil {
		return responses
	}
	if ctx.Err() == nil {
		f.advice.Log("", events.StateChange.Warn("leader-unreachable", "cannot fetch from broker {leader}, and will keep trying: {cause}",
			"leader", f.leader, "cause", err))
	}
	return slices.Repeat([]fetchResponse{{err: err}}, len(requests))
}

func (f *fetcher) backOffIfFailed(p *Partition, got fetchResponse, err error) {
	if err == nil {
		delete(f.backoffs, p)
		return
	}
	if got.err == nil {
		f.advice.Log(p.replica.name.String(), events.StateChange.Error("copy-failed",
			"what broker {leader} sent for {partition} cannot be stored: {cause}", "leader", f.leader, "partition", p.replica.name, "cause", err))
	}
	pause := min(max(2*f.backoffs[p].pause, firstBackoff), f.manager.config.ReplicaFetchBackoff)
	f.backoffs[p] = backoff{pause, time.Now().Add(pause)}
}

func (f *fetcher) close() {
	f.cancel()
	f.thread.Stop()
}
