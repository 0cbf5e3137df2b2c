package replication

import (
	"slices"
	"time"

	"glassbroker/broker/config"
	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
)

// A new replica copies its whole partition as fast as the disks and the network allow, and
// producers and consumers get what is left. A throttle slows that copy down (KIP-73). It
// takes two settings: a topic lists the replicas, and a broker gives them one rate to share.
//
//	                  topic                                    broker
//	what is sent      leader.replication.throttled.replicas    leader.replication.throttled.rate
//	what is fetched   follower.replication.throttled.replicas  follower.replication.throttled.rate
//
// A replica that is in the ISR is never held back, since acks=all waits for it. But its
// bytes count. So if producers write faster than the rate, the new replica never catches up.

// throttles is a broker's two rates.
type throttles struct {
	leader, follower *throttle
}

// throttling is how the throttles apply to one replica.
type throttling struct {
	asLeader, asFollower *throttle // nil unless the topic lists this replica
	// caughtUp says that this follower had all that was committed when it last heard.
	caughtUp bool
}

// leaderThrottles reports whether a follower gets no records for now. Its fetch is
// parked as if there were none, and it asks again when replica.fetch.wait.max.ms is over.
//
// In Kafka: ReplicaManager.shouldLeaderThrottle. Lab 21.
func (r *replica) leaderThrottles(fetch *Fetch) bool {
	throttle := r.throttling.asLeader
	if throttle == nil || !fetch.FromFollower() || slices.Contains(r.state.ISR, fetch.ReplicaID) {
		return false
	}
	return throttle.holdsBack(r.name, fetch.ReplicaID, time.Now())
}

// followerThrottles reports whether this follower leaves the partition out of its next
// fetch. One that has caught up may fetch, since that is how it gets into the ISR.
//
// In Kafka: RemoteLeaderEndPoint.shouldFollowerThrottle. Lab 21.
func (r *replica) followerThrottles(now time.Time) bool {
	throttle := r.throttling.asFollower
	if throttle == nil || r.throttling.caughtUp || slices.Contains(r.state.ISR, r.brokerID) {
		return false
	}
	return throttle.holdsBack(r.name, r.brokerID, now)
}

// countSent counts what a leader is about to send to a follower.
func (r *replica) countSent(fetch *Fetch, bytes int) {
	if r.throttling.asLeader != nil && fetch.FromFollower() {
		r.throttling.asLeader.record(bytes, time.Now())
	}
}

// countFetched counts what a follower has received.
func (r *replica) countFetched(got fetchResponse, now time.Time) {
	if got.err == nil {
		r.throttling.caughtUp = r.log.LogEndOffset() >= got.highWatermark
	}
	if r.throttling.asFollower != nil {
		r.throttling.asFollower.record(len(got.records), now)
	}
}

// holdsBack reports whether the rate is over the limit. The first time for a partition, it says so.
func (t *throttle) holdsBack(tp metadata.TopicPartition, follower int32, now time.Time) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	rate := t.rate(now)
	if rate <= t.limit {
		return false
	}
	if !t.explained[tp] {
		t.explained[tp] = true
		events.StateChange.Info("replication-throttled",
			"broker {follower} has to wait for more of {partition}: it is not in the ISR, throttled replicas have copied "+
				"{rate} bytes a second lately, and {setting} is {limit}. Its later waits are not logged",
			"follower", follower, "partition", tp, "rate", rate, "setting", t.setting, "limit", t.limit).Log()
	}
	return true
}

// setThrottles gives a replica the throttles that its topic's lists ask for.
func (p *Partition) setThrottles(listed config.ThrottledTopic) {
	p.mu.Lock()
	defer p.mu.Unlock()
	r := &p.replica
	r.throttling.asLeader = nil
	r.throttling.asFollower = nil
	if listed.Leaders.Has(r.name.Partition, r.brokerID) {
		r.throttling.asLeader = p.manager.throttles.leader
	}
	if listed.Followers.Has(r.name.Partition, r.brokerID) {
		r.throttling.asFollower = p.manager.throttles.follower
	}
}
