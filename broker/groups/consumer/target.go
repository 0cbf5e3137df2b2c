package consumer

import (
	"maps"
	"time"

	"glassbroker/broker/events"
)

// bumpEpoch is called for every change that may make the target assignment stale. It takes
// the cause, so that the epoch cannot move without one on record. No member is disturbed yet.
//
// In Kafka: GroupMetadataManager.updateSubscriptionMetadata. Lab 19.
func (g *Group) bumpEpoch(cause events.Event) {
	g.epoch++
	g.storeEpoch()
	g.Out.Say(cause)
	g.Out.Say(events.Groups.Info("group-epoch-bumped", "group {group} goes to group epoch {epoch} because of {cause}",
		"group", g.ID, "epoch", g.epoch, "cause", cause.Kind))
}

// updateTarget works out what each member should have, if the group epoch has moved. In a
// classic group one of the consumers does this, and it must have heard from all the others.
//
// Consumers start in crowds, so it runs at most once in group.consumer.assignment.interval.ms
// (KIP-1263). A change that comes sooner is taken up by a later heartbeat.
//
// In Kafka: TargetAssignmentBuilder.build. Lab 19.
func (g *Group) updateTarget(now time.Time) {
	if g.assignmentEpoch == g.epoch || g.assignedRecently(now) {
		return
	}
	assignor := g.chooseAssignor()
	targets := assignors[assignor](g.subscribers(), g.subscribedTopics())
	g.assignmentEpoch = g.epoch
	g.assignedAt = now
	g.Out.Say(events.Groups.Info("target-assigned",
		"group {group} has a target assignment for epoch {epoch}, made by {assignor} for {members} member(s)",
		"group", g.ID, "epoch", g.epoch, "assignor", assignor, "members", len(g.members)))
	for _, m := range g.sortedMembers() {
		// A member that is new has no target at all, which is nil.
		if m.target == nil || !maps.Equal(m.target, targets[m.ID]) {
			m.target = targets[m.ID]
			g.storeTarget(m)
			g.explainTarget(m)
		}
	}
	g.storeAssignmentEpoch()
}
