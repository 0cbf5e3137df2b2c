package groups

import (
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/events"
)

// rebalance is the progress of one rebalance.
type rebalance struct {
	started time.Time
	// deadline ends the wait for joins, and after that the wait for syncs.
	deadline time.Time
	// initialDelay is set for an empty group's first rebalance, which waits out
	// group.initial.rebalance.delay.ms: it cannot know who else is about to start.
	initialDelay bool
	newcomer     bool // a member has been added during that delay
	// explainAt is when to say who is keeping the others waiting.
	explainAt time.Time
}

// prepareRebalance is called for every change that makes the assignment stale. It
// takes the causes, so that no rebalance can start without one on record.
//
// Nothing is sent to the members, as a broker only ever responds. Each finds out
// from the response to its next heartbeat.
//
// In Kafka: GroupMetadataManager.prepareRebalance. Lab 7.
func (g *group) prepareRebalance(now time.Time, causes ...events.Event) {
	g.out.Events = append(g.out.Events, causes...)
	if len(g.members) == 0 {
		g.becomeEmpty(now)
		return
	}
	if g.state != PreparingRebalance {
		g.rebalance = rebalance{started: now, deadline: now.Add(g.rebalanceTimeout()), explainAt: now.Add(explainAfter)}
		if g.state == Empty {
			g.rebalance = rebalance{started: now, deadline: now.Add(g.config.GroupInitialRebalanceDelay), initialDelay: true}
		}
		if g.state == CompletingRebalance {
			// The assignment that is being made would be stale already.
			g.abandonSync(now, kerr.RebalanceInProgress)
		}
		g.transitionTo(PreparingRebalance, now)
		g.out.Say(events.Groups.Info("rebalance-started",
			"group {group} ends generation {generation} because of {cause}, and collects joins for up to {timeout}",
			"group", g.id, "generation", g.generation, "cause", causes[0].Kind, "timeout", g.rebalance.deadline.Sub(now)))
	}
	g.maybeCompleteJoin(now)
}

// maybeCompleteJoin is the barrier. A member gives up partitions before it
// joins, so once all have joined it is safe to deal those partitions out again.
// With CooperativeStickyAssignor it gives up only those that the last round took
// from it, and joins again at once. To the broker that is simply a second rebalance.
//
// In Kafka: GroupMetadataManager.maybeCompleteJoinPhase. Lab 7.
func (g *group) maybeCompleteJoin(now time.Time) {
	if g.state != PreparingRebalance {
		return
	}
	timeIsUp := due(g.rebalance.deadline, now)
	allJoined := g.first((*member).missing) == nil && len(g.pendingMembers) == 0
	timeLeft := g.rebalance.started.Add(g.rebalanceTimeout()).Sub(now)
	switch {
	case g.rebalance.initialDelay && timeIsUp && g.rebalance.newcomer && timeLeft > 0:
		// Consumers start in crowds, and one rebalance is cheaper than one each. So
		// the delay starts again, until one passes with no newcomer (KIP-134).
		g.rebalance.newcomer = false
		g.rebalance.deadline = now.Add(min(g.config.GroupInitialRebalanceDelay, timeLeft))
	case timeIsUp || allJoined && !g.rebalance.initialDelay:
		g.removeMissing(now)
		g.completeJoin(now)
	}
}

// removeMissing removes those that did not join in time. A static member keeps
// its place until its session ends: it may be restarting.
func (g *group) removeMissing(now time.Time) {
	for _, m := range g.all(func(m *member) bool { return m.missing() && m.InstanceID == nil }) {
		g.remove(m)
		g.out.Say(events.Groups.Warn("member-missed-rebalance",
			"{member} is removed from group {group}: it did not join again within {waited} (max.poll.interval.ms)",
			"member", m.ID, "group", g.id, "waited", now.Sub(g.rebalance.started)))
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
		g.leader = g.first((*member).joined) // (*member).joined is Member::joined in Java
	}
	if g.leader == nil {
		// Only absent static members are left. They come back or their sessions end.
		g.rebalance.deadline = now.Add(max(g.rebalanceTimeout(), time.Second))
		return
	}
	g.generation++
	g.protocol = g.selectProtocol()
	g.transitionTo(CompletingRebalance, now)
	g.rebalance = rebalance{started: g.rebalance.started, deadline: now.Add(g.rebalanceTimeout())}
	for _, m := range g.members {
		m.lastHeartbeat = now
		m.sentSync = false
		g.respondToJoin(m, g.joinResult(m), nil)
	}
}

func (g *group) becomeEmpty(now time.Time) {
	g.generation++
	g.protocol = ""
	g.rebalance = rebalance{}
	g.transitionTo(Empty, now)
	g.out.Say(events.Groups.Info("group-empty", "group {group} has no members in generation {generation}",
		"group", g.id, "generation", g.generation))
	// If this write is lost, the next coordinator times the old members out.
	g.storeGeneration(func(time.Time, error) {})
}

// rebalanceTimeout is that of the slowest member.
func (g *group) rebalanceTimeout() time.Duration {
	var longest time.Duration
	for _, m := range g.members {
		longest = max(longest, m.rebalanceTimeout)
	}
	return longest
}

// selectProtocol lets each member vote for its favourite among the assignors
// that all of them have. A group can thus change assignor in a rolling restart.
//
// In Kafka: ClassicGroup.selectProtocol.
func (g *group) selectProtocol() string {
	shared := g.sharedProtocols()
	votes := map[string]int{}
	var winner string
	for _, m := range g.members {
		favourite := m.firstOf(shared)
		votes[favourite]++
		if votes[favourite] > votes[winner] {
			winner = favourite
		}
	}
	return winner
}
