package groups

import (
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/events"
)

// round is the progress of one rebalance.
type round struct {
	started time.Time
	// deadline ends the wait for joins, and after that the wait for syncs.
	deadline time.Time
	// An empty group's first round gathers members: it waits out its deadline,
	// since it cannot know who else is about to start.
	gathering, newcomer bool
	// explainAt is when to say who is keeping the others waiting.
	explainAt time.Time
}

// patience is a little over the default heartbeat.interval.ms, which is how
// long a healthy member takes to hear of a rebalance.
const patience = 5 * time.Second

// rebalance is called for every change that makes the assignment stale. It
// takes the causes, so that no rebalance can start without one on record.
//
// Nothing is sent to the members, as a broker only ever answers. Each finds out
// from the answer to its next heartbeat.
//
// In Kafka: GroupMetadataManager.prepareRebalance. Lab 7.
func (g *group) rebalance(now time.Time, causes ...events.Event) {
	if len(causes) == 0 {
		return
	}
	g.out.events = append(g.out.events, causes...)
	if len(g.members) == 0 {
		g.becomeEmpty(now)
		return
	}
	if g.state != PreparingRebalance {
		g.round = round{started: now, deadline: now.Add(g.rebalanceTimeout()), explainAt: now.Add(patience)}
		if g.state == Empty {
			g.round = round{started: now, deadline: now.Add(g.config.GroupInitialRebalanceDelay), gathering: true}
		}
		if g.state == CompletingRebalance {
			g.abandonSync(now, kerr.RebalanceInProgress)
		}
		g.enter(PreparingRebalance, now)
		g.say(events.Groups.Info("rebalance-started",
			"group {group} ends generation {generation} because of {cause}, and collects joins for up to {timeout}",
			"group", g.id, "generation", g.generation, "cause", causes[0].Kind, "timeout", g.round.deadline.Sub(now)))
	}
	g.maybeCompleteJoin(now)
}

// maybeCompleteJoin is the barrier. A member gives up partitions before it
// joins, so once all have joined it is safe to deal those partitions out again.
func (g *group) maybeCompleteJoin(now time.Time) {
	if g.state != PreparingRebalance {
		return
	}
	timeIsUp := due(g.round.deadline, now)
	left := g.round.started.Add(g.rebalanceTimeout()).Sub(now)
	switch {
	case g.round.gathering && timeIsUp && g.round.newcomer && left > 0:
		// Consumers start in crowds, and one rebalance is cheaper than one each.
		g.round.newcomer = false
		g.round.deadline = now.Add(min(g.config.GroupInitialRebalanceDelay, left))
	case timeIsUp, !g.round.gathering && g.first((*member).missing) == nil && len(g.invited) == 0:
		g.dropMissing(now)
		g.completeJoin(now)
	}
}

// dropMissing removes those that did not join in time. A static member keeps
// its seat until its session ends: it may be restarting.
func (g *group) dropMissing(now time.Time) {
	for _, m := range g.all(func(m *member) bool { return m.missing() && m.InstanceID == nil }) {
		g.remove(m)
		g.say(events.Groups.Warn("member-missed-rebalance",
			"{member} is removed from group {group}: it did not join again within {waited} (max.poll.interval.ms)",
			"member", m.ID, "group", g.id, "waited", now.Sub(g.round.started)))
	}
}

// completeJoin starts the next generation, and answers every waiting join.
//
// In Kafka: GroupMetadataManager.completeClassicGroupJoin. Lab 7.
func (g *group) completeJoin(now time.Time) {
	if len(g.members) == 0 {
		g.becomeEmpty(now)
		return
	}
	if g.leader == nil || g.leader.missing() {
		g.leader = g.first((*member).joined)
	}
	if g.leader == nil {
		// Only absent static members are left. They come back or their sessions end.
		g.round.deadline = now.Add(max(g.rebalanceTimeout(), time.Second))
		return
	}
	g.generation++
	g.protocol = g.electProtocol()
	g.enter(CompletingRebalance, now)
	g.round = round{started: g.round.started, deadline: now.Add(g.rebalanceTimeout())}
	for _, m := range g.members {
		m.lastHeard, m.synced = now, false
		g.answerJoin(m, g.joinResult(m), nil)
	}
}

func (g *group) becomeEmpty(now time.Time) {
	g.generation++
	g.protocol, g.round = "", round{}
	g.enter(Empty, now)
	g.say(events.Groups.Info("group-empty", "group {group} has no members in generation {generation}",
		"group", g.id, "generation", g.generation))
	// If this write is lost, the next coordinator times the old members out.
	g.save(func(time.Time, error) {})
}

// rebalanceTimeout is that of the slowest member.
func (g *group) rebalanceTimeout() time.Duration {
	var longest time.Duration
	for _, m := range g.members {
		longest = max(longest, m.rebalanceTimeout)
	}
	return longest
}
