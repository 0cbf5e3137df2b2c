package groups

import (
	"maps"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/events"
)

// heartbeat renews a member's session. Its answer is also the only way that the
// coordinator has of calling a member to a rebalance.
//
// In Kafka: GroupMetadataManager.classicGroupHeartbeat. Labs 7 and 8.
func (g *group) heartbeat(now time.Time, who Identity, generation int32) error {
	m, err := g.findCurrent(who, generation)
	if err != nil {
		return err
	}
	m.lastHeartbeat = now
	if g.state == PreparingRebalance {
		return kerr.RebalanceInProgress
	}
	return nil
}

// leave is sent by a consumer that closes. It spares the others the wait for its
// session to end.
//
// In Kafka: GroupMetadataManager.classicGroupLeave. Labs 7 and 8.
func (g *group) leave(now time.Time, who Identity, why string) error {
	_, pending := g.pendingMembers[who.ID]
	if pending {
		delete(g.pendingMembers, who.ID)
		g.maybeCompleteJoin(now)
		return nil
	}
	m, err := g.findLeaver(who)
	if err != nil {
		return err
	}
	g.remove(m)
	g.prepareRebalance(now, events.Groups.Info("member-left", "{member} leaves group {group}; the client's reason: {reason}",
		"member", m.ID, "group", g.id, "reason", reason(why)))
	return nil
}

// expireSessions removes the members that have gone quiet. A closed connection
// does not count: a client may reconnect, and a frozen one never closes it.
//
// In Kafka: GroupMetadataManager.expireClassicGroupMemberHeartbeat. Lab 7.
func (g *group) expireSessions(now time.Time) {
	var causes []events.Event
	for _, m := range g.all(func(m *member) bool { return due(m.sessionEnd(), now) }) {
		g.remove(m)
		causes = append(causes, events.Groups.Warn("member-timed-out",
			"{member} is removed from group {group}: no heartbeat for {silence}, and its session.timeout.ms is {timeout}",
			"member", m.ID, "group", g.id, "silence", now.Sub(m.lastHeartbeat), "timeout", m.sessionTimeout))
	}
	if len(causes) > 0 { // one for each member that was removed
		g.prepareRebalance(now, causes...)
	}
}

// expireSyncs removes the members that joined and never asked for their share.
// Heartbeats alone would let a stuck leader hold up the group for ever.
func (g *group) expireSyncs(now time.Time) {
	if g.state == PreparingRebalance || !due(g.rebalance.deadline, now) {
		return
	}
	g.rebalance.deadline = never
	timeout := g.rebalanceTimeout()
	var causes []events.Event
	for _, m := range g.all(func(m *member) bool { return !m.sentSync }) {
		g.remove(m)
		causes = append(causes, events.Groups.Warn("member-missed-sync",
			"{member} is removed from group {group}: it joined, and sent no SyncGroup within {timeout}",
			"member", m.ID, "group", g.id, "timeout", timeout))
	}
	if len(causes) > 0 { // one for each member that was removed
		g.prepareRebalance(now, causes...)
	}
}

// tick does whatever has come due. The group's timer calls it, and calling it early
// does no harm.
func (g *group) tick(now time.Time) {
	maps.DeleteFunc(g.pendingMembers, func(_ string, lapses time.Time) bool { return due(lapses, now) })
	g.expireSessions(now)
	g.expireSyncs(now)
	g.maybeCompleteJoin(now)
	g.explainWait(now)
}
