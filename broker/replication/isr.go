package replication

import (
	"slices"
	"time"

	"glassbroker/broker/events"
)

// pendingISR is an ISR that the leader wants. A thread of its own sends it to the
// controller in an AlterPartition request, again and again. There is one at a time.
//
// It stays pending until an image shows a later partition epoch. A refusal does not end
// it: an earlier copy of the request may still be on its way, and may yet succeed.
//
// In Kafka: PendingShrinkIsr and PendingExpandIsr, and KIP-497.
type pendingISR struct {
	isr          []int32
	brokerEpochs map[int32]int64
	sent         bool
}

// maybeShrinkISR asks to stop waiting for followers that have fallen behind. The
// measure is time, not records: a burst of writes leaves every healthy follower
// many records behind, but only for a moment.
//
// In Kafka: Partition.maybeShrinkIsr. Lab 12.
func (r *replica) maybeShrinkISR(now time.Time) {
	if !r.mayAlterISR() {
		return
	}
	if r.log.Failed() != nil {
		r.leaveISR()
		return
	}
	var remaining []int32
	for _, id := range r.state.ISR {
		if id == r.brokerID || r.isCaughtUp(id, now) {
			remaining = append(remaining, id)
			continue
		}
		r.say(events.StateChange.Warn("isr-shrinking",
			"broker {follower} should leave the ISR of {partition}: it last had everything {lag} ago, and "+
				"replica.lag.time.max.ms is {limit}; it is at offset {offset} and the leader at {end}",
			"follower", id, "partition", r.name, "lag", r.lag(id, now), "limit", r.maxLag,
			"offset", r.leading.followerState(id).logEndOffset, "end", r.log.LogEndOffset()))
	}
	if len(remaining) < len(r.state.ISR) {
		r.requestISR(remaining)
	}
}

// isCaughtUp reports whether a follower has everything, or had it not long ago.
func (r *replica) isCaughtUp(id int32, now time.Time) bool {
	return r.leading.followerState(id).logEndOffset == r.log.LogEndOffset() || r.lag(id, now) <= r.maxLag
}

// maybeExpandISR asks to take a follower back once it has every committed record.
// A new leader's high watermark can be too low to tell, so the follower must also
// have all that was written before this epoch.
//
// In Kafka: Partition.maybeExpandIsr. Lab 12.
func (r *replica) maybeExpandISR(id int32) (asked bool) {
	if !r.mayAlterISR() || slices.Contains(r.state.ISR, id) || !r.isISREligible(id) {
		return false
	}
	followerEnd := r.leading.followerState(id).logEndOffset
	if followerEnd < r.log.HighWatermark() || followerEnd < r.leading.epochStartOffset {
		return false
	}
	r.say(events.StateChange.Info("isr-expanding",
		"broker {follower} should join the ISR of {partition}: it has reached offset {offset}, and the high watermark is {high_watermark}",
		"follower", id, "partition", r.name, "offset", followerEnd, "high_watermark", r.log.HighWatermark()))
	r.requestISR(append(slices.Clone(r.state.ISR), id))
	return true
}

// isISREligible reports whether the process that we saw fetching is the one that is
// registered and alive.
func (r *replica) isISREligible(id int32) bool {
	return r.image.Alive(id) && r.image.Brokers[id].Epoch == r.leading.followerState(id).brokerEpoch
}

func (r *replica) lag(id int32, now time.Time) time.Duration {
	return now.Sub(r.leading.followerState(id).lastCaughtUpTime)
}
