package replication

import (
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/wire"
)

// AcksAll asks that every in-sync replica has a batch before it is acknowledged.
const AcksAll = -1

// leadership is what a leader knows during one epoch. None of it is stored: the
// next leader learns it afresh from its followers' fetches.
type leadership struct {
	// epochStartOffset is where the log ended when the epoch began. The previous
	// leader may have committed anything below it without our knowing.
	epochStartOffset int64
	// mustFlushTo is the end of the last acks=all batch. At first it is the end of
	// the log, since any record that was inherited may have been one.
	mustFlushTo int64
	followers   map[int32]*followerState
	// pendingISR is a change that the controller has not yet settled, or nil.
	pendingISR *pendingISR
}

// followerState is what the leader has learned from one follower's fetches.
//
// In Kafka: Replica and ReplicaState.
type followerState struct {
	brokerEpoch    int64
	logStartOffset int64
	logEndOffset   int64 // -1 until it has fetched
	// lastCaughtUpTime is the latest moment at which we had nothing that it lacks now.
	lastCaughtUpTime time.Time
	// Its previous fetch, and our log end offset at the time.
	lastFetchTime        time.Time
	leaderEndAtLastFetch int64
}

// admitProduce refuses an acks=all write that too few replicas would hold. It comes
// before the append, so the producer knows that nothing was written.
//
// In Kafka: Partition.appendRecordsToLeader. Lab 13.
func (r *replica) admitProduce(acks int16, leaderEpoch int32) error {
	if err := r.checkLeader(leaderEpoch); err != nil {
		return err
	}
	if acks == AcksAll && r.underMinISR() {
		return wire.Errorf(kerr.NotEnoughReplicas, "The size of the current ISR : %d is insufficient to satisfy the min.isr "+
			"requirement of %d for partition %s", len(r.state.ISR), r.minISR(), r.name)
	}
	return nil
}

// recordAppend takes note of a batch that the log has accepted, or had already.
func (r *replica) recordAppend(endOffset int64, acks int16, now time.Time) {
	if acks == AcksAll {
		r.leading.mustFlushTo = max(r.leading.mustFlushTo, endOffset)
	}
	r.advanceHighWatermark(now) // with no followers and no flush to wait for, it moves at once
}

// checkAcks says whether an acks=all batch can be responded to yet, and how.
//
// In Kafka: Partition.checkEnoughReplicasReachOffset. Lab 13.
func (r *replica) checkAcks(endOffset int64, resignationsThen int) (settled bool, err error) {
	switch {
	case r.log.Failed() != nil:
		return true, kerr.KafkaStorageError
	case resignationsThen != r.resignations:
		return true, kerr.NotLeaderForPartition // the batch may or may not survive under the next leader
	case r.log.HighWatermark() < endOffset:
		return false, nil
	case r.settings.FlushBeforeAck && r.log.RecoveryPoint() < endOffset:
		// The last leader committed this batch and died before responding. The producer
		// has sent it again, to us. We have it, as a follower did, but not yet on our disk.
		return false, nil
	case r.underMinISR():
		// The ISR shrank just after the high watermark had passed the batch.
		return true, kerr.NotEnoughReplicasAfterAppend
	}
	return true, nil
}

// recordFollowerFetch learns from a fetch: a follower that asks for an offset has
// everything below it. It reports whether that changes anything for others.
//
// In Kafka: Partition.updateFollowerFetchState. Lab 12.
func (r *replica) recordFollowerFetch(id int32, brokerEpoch int64, at Position, now time.Time) (news bool) {
	if r.checkFollower(id, at.CurrentLeaderEpoch) != nil || r.isFromEarlierLife(id, brokerEpoch) {
		return false
	}
	diverging, err := r.checkPosition(at)
	if diverging != nil || err != nil {
		return false // what it has is not what we have, so it counts for nothing yet
	}
	// Under steady writes a follower never asks for the very end. It is enough
	// that it has all that was there when it last asked.
	follower := r.leading.followerState(id)
	leaderEnd := r.log.LogEndOffset()
	if at.FetchOffset >= leaderEnd {
		follower.lastCaughtUpTime = now
	} else if at.FetchOffset >= follower.leaderEndAtLastFetch && follower.lastFetchTime.After(follower.lastCaughtUpTime) {
		follower.lastCaughtUpTime = follower.lastFetchTime
	}
	startMoved := follower.logStartOffset != at.LogStartOffset // DeleteRecords waits for that
	follower.brokerEpoch = brokerEpoch
	follower.logStartOffset = at.LogStartOffset
	follower.logEndOffset = at.FetchOffset
	follower.lastFetchTime = now
	follower.leaderEndAtLastFetch = leaderEnd

	expanding := r.maybeExpandISR(id)
	advanced := r.advanceHighWatermark(now)
	return advanced || expanding || startMoved
}
