package consumer

import (
	"time"

	"glassbroker/broker/events"
)

// leave is the last heartbeat of a consumer that closes. It has committed, and stopped reading.
//
// In Kafka: GroupMetadataManager.consumerGroupLeave. Lab 19.
func (g *Group) leave(request Request) (Response, error) {
	m, err := g.find(request.MemberID, request.InstanceID)
	if err != nil {
		return Response{}, err
	}
	if request.Epoch == leavingForABit {
		g.keepPlace(m)
	} else {
		g.remove(m, events.Groups.Info("consumer-left", "{member} leaves group {group}", "member", m.ID, "group", g.ID))
	}
	return Response{MemberID: request.MemberID, Epoch: request.Epoch}, nil
}

// remove takes a member out, which frees its partitions. The next target gives them to others.
//
// In Kafka: GroupMetadataManager.consumerGroupFenceMember.
func (g *Group) remove(m *member, cause events.Event) {
	g.forget(m)
	g.bumpEpoch(cause)
	g.settleIfEmpty()
}

// renewSession gives a member the group's session timeout. The client has no say in it.
func (g *Group) renewSession(now time.Time, m *member) {
	m.lastHeartbeat = now
	m.sessionEnd = now.Add(g.sessionTimeout(m))
	g.wakeBy(m.sessionEnd)
}

// expect gives a member its max.poll.interval.ms to act. It can give up a partition only
// inside poll, so it may need that long to finish the records that it has.
func (g *Group) expect(now time.Time, m *member) {
	m.deadline = now.Add(m.RebalanceTimeout)
	g.wakeBy(m.deadline)
}

// Tick removes the members whose time is up. Calling it early does no harm.
//
// Heartbeats come from a background thread. So a member whose application is stuck keeps
// its session, and without the second deadline it could hold a partition for ever.
func (g *Group) Tick(now time.Time) {
	g.wakeAt = time.Time{}
	for _, m := range g.sortedMembers() {
		switch {
		case due(m.sessionEnd, now):
			g.remove(m, events.Groups.Warn("consumer-timed-out",
				"{member} is removed from group {group}: no heartbeat for {silence}, and its session timeout is {timeout}",
				"member", m.ID, "group", g.ID, "silence", now.Sub(m.lastHeartbeat), "timeout", m.sessionEnd.Sub(m.lastHeartbeat)))
		case due(m.deadline, now):
			g.remove(m, events.Groups.Warn("consumer-too-slow",
				"{member} is removed from group {group}: it did not follow its new assignment within {timeout} (max.poll.interval.ms)",
				"member", m.ID, "group", g.ID, "timeout", m.RebalanceTimeout))
		default:
			g.wakeBy(m.sessionEnd)
			g.wakeBy(m.deadline)
		}
	}
}
