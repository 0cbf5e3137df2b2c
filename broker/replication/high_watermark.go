package replication

import (
	"slices"
	"time"
)

// advanceHighWatermark moves the boundary between records that consumers may
// read and records that could still vanish with the leader.
//
// Any member of the ISR may be the next leader, so a record is safe only when
// all of them have it. It never moves back: a consumer may already have
// seen what lies below it. And it stands still while the ISR is smaller than
// min.insync.replicas, so that nothing is committed on too few copies.
//
// In Kafka: Partition.maybeIncrementLeaderHW. Lab 12.
func (r *replica) advanceHighWatermark(now time.Time) (moved bool) {
	if r.leading == nil || r.underMinISR() {
		return false
	}
	highWatermark := r.log.LogEndOffset()
	if r.needsFlush() {
		highWatermark = r.log.RecoveryPoint() // the leader's own copy counts only as far as it is flushed
	}
	for _, id := range r.state.Replicas {
		if id != r.brokerID && r.inMaximalISR(id, now) {
			highWatermark = min(highWatermark, r.leading.followerState(id).logEndOffset)
		}
	}
	if highWatermark <= r.log.HighWatermark() {
		return false
	}
	r.log.SetHighWatermark(highWatermark)
	return true
}

// inMaximalISR reports whether a follower holds the high watermark back.
//
// Suppose that 3 stalls, and the leader asks the controller to remove it. Until the
// controller agrees, it may still elect 3, so the leader goes on waiting for 3. In the
// same way it waits for a follower that it has asked to add: the controller may have
// agreed already. Both ISRs together are the maximal ISR (KIP-497).
//
// A follower that is keeping up and is about to join counts too. It must reach the high
// watermark to get in, and could chase a moving one for ever.
func (r *replica) inMaximalISR(id int32, now time.Time) bool {
	pending := r.leading.pendingISR
	beingAdded := pending != nil && slices.Contains(pending.isr, id)
	aboutToJoin := r.isISREligible(id) && r.lag(id, now) <= r.maxLag
	return slices.Contains(r.state.ISR, id) || beingAdded || aboutToJoin
}

func (r *replica) minISR() int { return r.state.MinISR(r.settings.MinInSyncReplicas) }

func (r *replica) underMinISR() bool { return len(r.state.ISR) < r.minISR() }

// needsFlush reports whether an acks=all batch is waiting for the leader's disk.
//
// Kafka counts on the other replicas' memory instead, which is enough unless they
// all lose power together. On one laptop they do. So here the leader flushes, while
// the followers fetch. FlushBeforeAck is true by default. Setting log.flush.interval.messages
// (on a topic, flush.messages) turns it off: you have then chosen when to flush, as in Kafka.
func (r *replica) needsFlush() bool {
	return r.leading != nil && r.settings.FlushBeforeAck && r.log.RecoveryPoint() < r.leading.mustFlushTo
}
