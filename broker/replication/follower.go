package replication

import (
	"context"
	"sync/atomic"
)

// fetchResponse is what a leader told its follower about one partition.
type fetchResponse struct {
	err            error
	divergingEpoch *EpochEndOffset
	records        []byte
	logStartOffset int64
	highWatermark  int64
}

// position is what the follower asks for next: the end of its log, with the epoch
// of its last record so that the leader can tell whether it is the same record.
func (r *replica) position() Position {
	at := Position{CurrentLeaderEpoch: r.state.LeaderEpoch, LogStartOffset: r.log.LogStartOffset(), LastFetchedEpoch: -1}
	at.FetchOffset = r.endOfIntactLog() // the log end offset, unless a segment has been lost
	switch {
	case at.FetchOffset > at.LogStartOffset:
		at.LastFetchedEpoch = r.log.Epochs().At(at.FetchOffset - 1)
	case at.FetchOffset > 0:
		// Its records are deleted, but the log remembers the epoch that it ended in.
		at.LastFetchedEpoch = r.log.Epochs().At(at.FetchOffset)
	}
	return at
}

// applyFetchResponse makes the follower's log a little more like the leader's.
//
// In Kafka: AbstractFetcherThread.processFetchRequest. Lab 12.
func (r *replica) applyFetchResponse(asked Position, got fetchResponse) error {
	switch {
	case asked != r.position():
		return nil // things have changed while the response was on its way
	case r.mustStartOver(got):
		// It was away so long that the leader's retention has deleted what comes next, or
		// it has lost a segment. Then it drops what it cannot go on from, and copies anew.
		return r.startOver(asked, got)
	case got.err != nil:
		return got.err
	case got.divergingEpoch != nil:
		return r.truncate(*got.divergingEpoch)
	}
	r.highWatermarkInDoubt = false // the leader has all that we have
	if len(got.records) > 0 {
		if err := r.log.AppendAsFollower(got.records); err != nil {
			return err
		}
	}
	// The follower hears of the high watermark one fetch late, which is why it
	// must never truncate to it: that was the bug that KIP-101 fixed.
	committedHere := min(got.highWatermark, r.log.LogEndOffset())
	r.log.SetHighWatermark(max(r.log.HighWatermark(), committedHere))
	return r.followLogStart(got.logStartOffset)
}

// fetcher is one ReplicaFetcherThread: a consumer of one leader, which writes
// what it reads to this broker's own logs. It calls fetchOnce for as long as it runs.
//
// In Kafka: ReplicaFetcherThread. Lab 12.
type fetcher struct {
	fetcherID
	manager       *Manager
	partitions    atomic.Pointer[[]*Partition] // those that its leader leads
	fetcherThread                              // its connection, and its pauses after errors
}

// fetchOnce asks for what follows the end of each log, and appends the response.
// The leader holds the request until it has something, so this loop does not spin.
//
// In Kafka: AbstractFetcherThread.doWork.
func (f *fetcher) fetchOnce(ctx context.Context) {
	requests, maxWait := f.dueRequests()
	responses := f.send(ctx, requests, maxWait)
	for i, request := range requests {
		p := request.partition
		advanced, err := p.applyFetchResponse(request.position, responses[i]) // locks, and calls the method below
		if advanced {
			p.checkAndComplete() // a consumer may be reading from this follower
		}
		f.backOffIfFailed(p, responses[i], err)
	}
}
