package groups

import (
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/events"
)

// heartbeat renews a member's session. Its answer is also the only way that the
// coordinator has of calling a member to a rebalance.
//
// In Kafka: GroupMetadataManager.classicGroupHeartbeat. Labs 7 and 8.
func (g *group) heartbeat(now time.Time, who Identity, generation int32) error {
	m, err := g.current(who, generation)
	if err != nil {
		return err
	}
	m.lastHeard = now
	if g.state == PreparingRebalance {
		return kerr.RebalanceInProgress
	}
	return nil
}

// leave is a goodbye, which spares the others the wait for a session to end.
//
// In Kafka: GroupMetadataManager.classicGroupLeave. Labs 7 and 8.
func (g *group) leave(now time.Time, who Identity, why string) error {
	if _, invited := g.invited[who.ID]; invited {
		delete(g.invited, who.ID)
		g.maybeCompleteJoin(now)
		return nil
	}
	m, err := g.find(who)
	// An operator removes a static member by its instance id alone.
	if who.ID == "" && who.InstanceID != nil && g.static(*who.InstanceID) != nil {
		m, err = g.static(*who.InstanceID), nil
	}
	if err != nil {
		return err
	}
	g.remove(m)
	g.rebalance(now, events.Groups.Info("member-left", "{member} leaves group {group}; the client's reason: {reason}",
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
			"member", m.ID, "group", g.id, "silence", now.Sub(m.lastHeard), "timeout", m.sessionTimeout))
	}
	g.rebalance(now, causes...)
}

// expireSyncs removes the members that joined and never asked for their share.
// Heartbeats alone would let a stuck leader hold up the group for ever.
func (g *group) expireSyncs(now time.Time) {
	if g.state == PreparingRebalance || !due(g.round.deadline, now) {
		return
	}
	g.round.deadline = never
	timeout := g.rebalanceTimeout()
	var causes []events.Event
	for _, m := range g.all(func(m *member) bool { return !m.synced }) {
		g.remove(m)
		causes = append(causes, events.Groups.Warn("member-missed-sync",
			"{member} is removed from group {group}: it joined, and sent no SyncGroup within {timeout}",
			"member", m.ID, "group", g.id, "timeout", timeout))
	}
	g.rebalance(now, causes...)
}
