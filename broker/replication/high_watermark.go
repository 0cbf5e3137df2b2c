package replication

import (
	"slices"
	"time"
)

// advanceHighWatermark moves the boundary between records that consumers may
// read and records that could still vanish with the leader.
//
// Any member of the ISR may be the next leader, so a record is safe only when
// all of them have it. The mark never moves back: a consumer may already have
// seen what lies below it.
//
// In Kafka: Partition.maybeIncrementLeaderHW. Lab 12.
func (r *replica) advanceHighWatermark(now time.Time) (moved bool) {
	if r.leading == nil || r.underMinISR() {
		return false
	}
	mark := r.log.EndOffset()
	if r.owesSync() {
		mark = r.log.SyncedOffset()
	}
	for _, id := range r.state.Replicas {
		if id != r.broker && r.waitsFor(id, now) {
			mark = min(mark, r.leading.progressOf(id).end)
		}
	}
	if mark <= r.log.HighWatermark() {
		return false
	}
	r.log.SetHighWatermark(mark)
	return true
}

// waitsFor reports whether a follower holds the high watermark back.
//
// While a proposal is open the controller may have either ISR, so the members of
// both count. So does a follower that is about to join: it must reach the mark
// to get in, and could chase a moving one for ever.
func (r *replica) waitsFor(id int32, now time.Time) bool {
	open := r.leading.proposal
	return slices.Contains(r.state.ISR, id) ||
		open != nil && slices.Contains(open.isr, id) ||
		r.mayJoin(id) && r.lag(id, now) <= r.maxLag
}

func (r *replica) minISR() int { return r.state.MinISR(r.settings.MinInSyncReplicas) }

func (r *replica) underMinISR() bool { return len(r.state.ISR) < r.minISR() }

// owesSync reports whether an acks=all batch is waiting for the leader's disk.
//
// Kafka counts on the other replicas' memory instead, which is enough unless they
// all lose power together. On one laptop they do. So here the leader syncs, while
// the followers fetch.
func (r *replica) owesSync() bool {
	return r.leading != nil && r.settings.FlushBeforeAck && r.log.SyncedOffset() < r.leading.mustSyncTo
}
