package consumer

import (
	"time"

	"glassbroker/broker/events"
)

// reconcile takes one member a step towards its target: first it gives up, and then it gets.
// It never has to stop reading what it keeps.
//
// In Kafka: CurrentAssignmentBuilder.build. Lab 19.
func (g *Group) reconcile(now time.Time, m *member, owned Partitions) {
	if g.isReconciled(m) && g.epoch == g.assignmentEpoch {
		return // nearly every heartbeat ends here
	}
	if m.state == Unrevoked && mayOwnAny(owned, m.revoking) {
		return // it has been told, and is still busy with those partitions
	}
	before := m.progress()
	g.release(m, m.revoking)

	wanted := g.stillSubscribed(m, m.target)
	surplus := m.assigned.without(wanted)
	if len(surplus) > 0 && mayOwnAny(owned, surplus) {
		g.revoke(now, m, surplus)
	} else {
		g.release(m, surplus) // it never began to read them
		g.advance(m, wanted)
	}
	g.storeProgress(m, before)
}

// mayOwnAny believes that a member has let go only when it says so.
func mayOwnAny(owned, partitions Partitions) bool {
	return owned == nil || owned.overlaps(partitions)
}

// revoke leaves partitions out of a member's assignment, which is how it is told to give them
// up. It remains their owner, in its old epoch, so that it can commit what it has processed.
func (g *Group) revoke(now time.Time, m *member, surplus Partitions) {
	m.state = Unrevoked
	m.previousEpoch = m.epoch
	m.assigned = m.assigned.without(surplus)
	m.revoking = surplus
	g.expect(now, m)
	g.Out.Say(events.Groups.Info("partitions-revoking",
		"{member} of group {group} must give up {partitions} within {timeout} (max.poll.interval.ms), and goes on reading {kept}",
		"member", m.ID, "group", g.ID, "partitions", g.names(surplus), "timeout", m.RebalanceTimeout, "kept", g.names(m.assigned)))
}

// release frees partitions. Whoever waits for them gets them with its next heartbeat.
func (g *Group) release(m *member, partitions Partitions) {
	if len(partitions) == 0 {
		return
	}
	for p := range partitions {
		delete(g.owners, p)
	}
	m.assigned = m.assigned.without(partitions)
	m.revoking = m.revoking.without(partitions)
	m.deadline = time.Time{}
	g.Out.Say(events.Groups.Info("partitions-released", "{member} of group {group} has let go of {partitions}",
		"member", m.ID, "group", g.ID, "partitions", g.names(partitions)))
}

// advance moves a member that has nothing to give up to the assignment epoch, and gives it
// the part of its target that is free. For the rest it must ask again.
func (g *Group) advance(m *member, wanted Partitions) {
	m.previousEpoch = m.epoch
	m.epoch = g.assignmentEpoch
	m.state = MemberStable
	gained := Partitions{}
	for p := range wanted.without(m.assigned) {
		_, taken := g.owners[p]
		if taken {
			m.state = Unreleased
			continue
		}
		g.owners[p] = owner{member: m, since: m.epoch}
		gained[p] = true
	}
	m.assigned = m.assigned.with(gained)
	g.explainAdvance(m, gained, wanted.without(m.assigned))
}
