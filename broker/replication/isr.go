package replication

import (
	"slices"
	"time"

	"glassbroker/broker/events"
)

// proposal is an ISR that the leader wants. There is one at a time, and it stays
// open until an image shows a later partition epoch. No answer from the
// controller closes it, because no answer says what became of a lost copy.
type proposal struct {
	isr          []int32
	brokerEpochs map[int32]int64
	sent         bool
}

// shrinkISR proposes to stop waiting for followers that have fallen behind. The
// measure is time, not records: a burst of writes leaves every healthy follower
// many records behind, but only for a moment.
//
// In Kafka: Partition.maybeShrinkIsr. Lab 12.
func (r *replica) shrinkISR(now time.Time) {
	if !r.mayPropose() {
		return
	}
	remaining := slices.DeleteFunc(slices.Clone(r.state.ISR), func(id int32) bool {
		if r.log.Failed() != nil {
			// It is our fault that they cannot fetch. Leave, so that one of them leads.
			return id == r.broker && len(r.state.ISR) > 1
		}
		if id == r.broker || r.leading.progressOf(id).end == r.log.EndOffset() || r.lag(id, now) <= r.maxLag {
			return false
		}
		r.say(events.StateChange.Warn("isr-shrinking",
			"broker {follower} should leave the ISR of {partition}: it last had everything {lag} ago, and "+
				"replica.lag.time.max.ms is {limit}; it is at offset {offset} and the leader at {end}",
			"follower", id, "partition", r.name, "lag", r.lag(id, now), "limit", r.maxLag,
			"offset", r.leading.progressOf(id).end, "end", r.log.EndOffset()))
		return true
	})
	if len(remaining) < len(r.state.ISR) {
		r.propose(remaining)
	}
}

// expandISR proposes to take a follower back once it has every committed record.
// A new leader's high watermark can be too low to tell, so the follower must also
// have all that was written before this epoch.
//
// In Kafka: Partition.maybeExpandIsr. Lab 12.
func (r *replica) expandISR(id int32) (proposed bool) {
	if !r.mayPropose() || slices.Contains(r.state.ISR, id) || !r.mayJoin(id) {
		return false
	}
	end := r.leading.progressOf(id).end
	if end < r.log.HighWatermark() || end < r.leading.epochStart {
		return false
	}
	r.say(events.StateChange.Info("isr-expanding",
		"broker {follower} should join the ISR of {partition}: it has reached offset {offset}, and the high watermark is {high_watermark}",
		"follower", id, "partition", r.name, "offset", end, "high_watermark", r.log.HighWatermark()))
	r.propose(append(slices.Clone(r.state.ISR), id))
	return true
}

// confirmReassignment asks for the ISR as it is, which tells the controller that
// this leader has everything on its disk and the old replicas may go.
func (r *replica) confirmReassignment() {
	if r.mayPropose() && r.log.Failed() == nil && r.state.ReassignmentCaughtUp() {
		r.propose(slices.Clone(r.state.ISR))
	}
}

// mayPropose holds a new leader back during a reassignment, until it has synced
// what it inherited: any proposal may complete the move, and delete other copies.
func (r *replica) mayPropose() bool {
	if r.leading == nil || r.leading.proposal != nil {
		return false
	}
	unsynced := r.settings.FlushBeforeAck && r.log.SyncedOffset() < r.leading.epochStart
	return !r.state.Reassigning() || !unsynced || r.log.Failed() != nil
}

// mayJoin reports whether the process that we saw fetching is the one that is
// registered and alive.
func (r *replica) mayJoin(id int32) bool {
	return r.image.Alive(id) && r.image.Brokers[id].Epoch == r.leading.progressOf(id).brokerEpoch
}

func (r *replica) lag(id int32, now time.Time) time.Duration {
	return now.Sub(r.leading.progressOf(id).caughtUpAt)
}

func (r *replica) propose(isr []int32) {
	slices.Sort(isr) // as Kafka's comes out; the order of an ISR means nothing
	r.leading.proposal = &proposal{isr: isr, brokerEpochs: map[int32]int64{}}
	for _, id := range isr {
		r.leading.proposal.brokerEpochs[id] = r.image.Brokers[id].Epoch
	}
}
