package replication

import (
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/wire"
)

// AcksAll asks that every in-sync replica has a batch before it is acknowledged.
const AcksAll = -1

// leadership is what a leader knows during one epoch. None of it is stored: the
// next leader learns it afresh from its followers' fetches.
type leadership struct {
	// epochStart is where the log ended when the epoch began. The previous
	// leader may have committed anything below it without our knowing.
	epochStart int64
	// mustSyncTo is the end of the last batch that was, or may have been, acks=all.
	mustSyncTo int64
	followers  map[int32]*progress
	// proposal is an ISR change that the controller has not yet settled.
	proposal *proposal
}

// progress is what one follower's fetches have given away.
type progress struct {
	brokerEpoch int64
	start, end  int64 // of its log; -1 until it has fetched
	// caughtUpAt is the latest moment at which we had nothing that it lacks now.
	caughtUpAt time.Time
	// Its previous fetch, and where our log ended at the time.
	fetchedAt     time.Time
	leaderEndThen int64
}

func (l *leadership) progressOf(id int32) *progress {
	if l.followers[id] == nil {
		l.followers[id] = &progress{brokerEpoch: -1, start: -1, end: -1}
	}
	return l.followers[id]
}

// admitWrite refuses an acks=all write that too few replicas would hold. It comes
// before the append, so the producer knows that nothing was written.
//
// In Kafka: Partition.appendRecordsToLeader. Lab 13.
func (r *replica) admitWrite(acks int16, leaderEpoch int32) error {
	if err := r.checkLeader(leaderEpoch); err != nil {
		return err
	}
	if acks == AcksAll && r.underMinISR() {
		return wire.Errorf(kerr.NotEnoughReplicas, "The size of the current ISR : %d is insufficient to satisfy the min.isr "+
			"requirement of %d for partition %s", len(r.state.ISR), r.minISR(), r.name)
	}
	return nil
}

// wrote takes note of a batch that the log has accepted, or had already.
func (r *replica) wrote(end int64, acks int16, now time.Time) {
	if acks == AcksAll {
		r.leading.mustSyncTo = max(r.leading.mustSyncTo, end)
	}
	r.advanceHighWatermark(now)
}

// acknowledges says whether an acks=all write can be answered yet, and how.
//
// In Kafka: Partition.checkEnoughReplicasReachOffset. Lab 13.
func (r *replica) acknowledges(end int64, reign int) (answer bool, err error) {
	switch {
	case r.log.Failed() != nil:
		return true, kerr.KafkaStorageError
	case reign != r.reign:
		return true, kerr.NotLeaderForPartition
	case r.log.HighWatermark() < end:
		return false, nil
	case r.settings.FlushBeforeAck && r.log.SyncedOffset() < end:
		return false, nil // a retry, of a batch that was committed under another leader
	case r.underMinISR():
		return true, kerr.NotEnoughReplicasAfterAppend
	}
	return true, nil
}

// Position is where a fetch wants to read, and what its sender believes.
type Position struct {
	LeaderEpoch int32
	Offset      int64
	// LastEpoch is the epoch of the record just before Offset, or -1.
	LastEpoch int32
	// StartOffset is where a follower's own log starts.
	StartOffset int64
}

// EpochEnd says where the records of a leader epoch stop.
type EpochEnd struct {
	Epoch int32
	End   int64
}

// checkPosition says whether a reader's log is a prefix of ours. One epoch has
// one leader, so two logs that have the same epoch at an offset are the same up
// to there. If not, the answer is the last epoch that the two may share.
//
// In Kafka: Partition.readRecords, after KIP-101, KIP-279 and KIP-595. Lab 13.
func (r *replica) checkPosition(at Position) (diverged *EpochEnd, err error) {
	if at.Offset < r.log.StartOffset() {
		return nil, kerr.OffsetOutOfRange
	}
	if at.LastEpoch >= 0 {
		epoch, end := r.log.Epochs().EndOf(at.LastEpoch, r.log.EndOffset())
		if end < 0 {
			return nil, kerr.OffsetOutOfRange
		}
		if epoch < at.LastEpoch || end < at.Offset {
			return &EpochEnd{epoch, end}, nil
		}
	}
	if at.Offset > r.log.EndOffset() {
		return nil, kerr.OffsetOutOfRange
	}
	return nil, nil
}

// checkFollower refuses a fetch from a broker that has no business following.
func (r *replica) checkFollower(id int32, leaderEpoch int32) error {
	if err := r.checkLeader(leaderEpoch); err != nil {
		return err
	}
	if id == r.broker || !slices.Contains(r.state.Replicas, id) {
		return kerr.UnknownLeaderEpoch // a reassignment that has yet to reach us
	}
	return nil
}

// followerFetched learns from a fetch: a follower that asks for an offset has
// everything below it. It reports whether that changes anything for others.
//
// In Kafka: Partition.updateFollowerFetchState. Lab 12.
func (r *replica) followerFetched(id int32, brokerEpoch int64, at Position, now time.Time) (news bool) {
	if r.checkFollower(id, at.LeaderEpoch) != nil {
		return false
	}
	follower := r.leading.progressOf(id)
	// A late fetch from an earlier life of the follower says nothing about this
	// one. But a claim to an epoch that the controller never gave proves nothing.
	fromEarlierLife := brokerEpoch < min(follower.brokerEpoch, r.image.Brokers[id].Epoch)
	if diverged, err := r.checkPosition(at); diverged != nil || err != nil || fromEarlierLife {
		return false
	}
	// Under steady writes a follower never asks for the very end. It is enough
	// that it has all that was there when it last asked.
	end := r.log.EndOffset()
	if at.Offset >= end {
		follower.caughtUpAt = now
	} else if at.Offset >= follower.leaderEndThen && follower.fetchedAt.After(follower.caughtUpAt) {
		follower.caughtUpAt = follower.fetchedAt
	}
	startMoved := follower.start != at.StartOffset
	follower.brokerEpoch, follower.start, follower.end = brokerEpoch, at.StartOffset, at.Offset
	follower.fetchedAt, follower.leaderEndThen = now, end

	proposed := r.expandISR(id)
	return r.advanceHighWatermark(now) || proposed || startMoved
}
