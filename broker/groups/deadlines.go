package groups

import (
	"maps"
	"time"

	"glassbroker/broker/events"
)

// tick does whatever has come due. Calling it early does no harm.
func (g *group) tick(now time.Time) {
	maps.DeleteFunc(g.invited, func(_ string, lapses time.Time) bool { return due(lapses, now) })
	g.expireSessions(now)
	g.expireSyncs(now)
	g.maybeCompleteJoin(now)
	g.explainWait(now)
}

// nextTick is the first moment at which tick could have something to do.
func (g *group) nextTick() time.Time {
	next := earliest(g.round.deadline, g.round.explainAt)
	for _, m := range g.members {
		next = earliest(next, m.sessionEnd())
	}
	for _, lapses := range g.invited {
		next = earliest(next, lapses)
	}
	return next
}

// explainWait answers the question of someone who has restarted a killed
// consumer: the new process hangs because the group waits for the old one.
func (g *group) explainWait(now time.Time) {
	if !due(g.round.explainAt, now) {
		return
	}
	g.round.explainAt = never
	for _, m := range g.all((*member).missing) {
		g.say(events.Groups.Warn("rebalance-waiting",
			"group {group} is waiting for {member}, last heard {silence} ago: if it is dead, for {session} more (session.timeout.ms); if it is busy, for up to {rebalance} more (max.poll.interval.ms)",
			"group", g.id, "member", m.ID, "silence", now.Sub(m.lastHeard),
			"session", m.sessionEnd().Sub(now), "rebalance", g.round.deadline.Sub(now)))
	}
}

// never is the deadline that is not set.
var never time.Time

func due(deadline, now time.Time) bool { return !deadline.IsZero() && !now.Before(deadline) }

func earliest(a, b time.Time) time.Time {
	if a.IsZero() || due(b, a) {
		return b
	}
	return a
}
