package groups

import (
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/events"
)

// SyncRequest asks for the member's assignment. The leader's brings everyone's.
type SyncRequest struct {
	Identity
	Generation             int32
	ProtocolType, Protocol *string           // nil from older clients
	Assignments            map[string][]byte // by member id
}

// SyncResult is one member's share.
type SyncResult struct {
	ProtocolType, Protocol string
	Assignment             []byte
}

// sync is the second half of a rebalance. The coordinator assigns nothing
// itself: it hands each member the bytes that the leader made for it. That is
// why a new assignor needs no new broker.
//
// In Kafka: GroupMetadataManager.classicGroupSync. Lab 7.
func (g *group) sync(now time.Time, request SyncRequest, respond func(SyncResult, error)) error {
	m, err := g.findCurrent(request.Identity, request.Generation)
	switch {
	case err != nil:
		return err
	case !g.agreesWith(request):
		return kerr.InconsistentGroupProtocol
	case g.state == PreparingRebalance:
		return kerr.RebalanceInProgress
	}
	g.respondToSync(m, SyncResult{}, kerr.RebalanceInProgress) // an earlier try, given up
	repeated := m.sentSync
	m.sentSync = true
	m.awaitingSync = respond
	switch {
	case g.state == Stable:
		g.sendAssignment(now, m) // the leader was quicker
	case m == g.leader && !repeated:
		g.assign(request.Assignments)
	}
	// Any other member's request stays parked until becomeStable.
	return nil
}

// assign stores the leader's assignment before any member hears of it. Whoever
// coordinates the group next then knows the generation that the members are in,
// and they carry on without a rebalance.
func (g *group) assign(assignments map[string][]byte) {
	for _, m := range g.members {
		m.Assignment = assignments[m.ID]
	}
	generation := g.generation
	g.storeGeneration(func(now time.Time, err error) {
		switch {
		case g.state != CompletingRebalance || g.generation != generation:
			// Another rebalance began while the record was being replicated.
		case err != nil:
			g.abandonSync(now, err)
			g.prepareRebalance(now, events.Groups.Warn("assignment-not-stored",
				"group {group} could not store generation {generation} in __consumer_offsets: {error}",
				"group", g.id, "generation", generation, "error", err))
		default:
			g.becomeStable(now)
		}
	})
}

func (g *group) becomeStable(now time.Time) {
	g.transitionTo(Stable, now)
	g.out.Say(events.Groups.Info("group-stable",
		"group {group} is stable in generation {generation} after {took}: {members} member(s), assigned by {leader} with {assignor}",
		"group", g.id, "generation", g.generation, "took", now.Sub(g.rebalance.started),
		"members", len(g.members), "leader", g.leader.ID, "assignor", g.protocol))
	g.sayWhoIsIdle()
	for _, m := range g.all((*member).syncing) {
		g.sendAssignment(now, m)
	}
}

func (g *group) sendAssignment(now time.Time, m *member) {
	m.lastHeartbeat = now
	g.respondToSync(m, SyncResult{ProtocolType: g.protocolType, Protocol: g.protocol, Assignment: m.Assignment}, nil)
}

// abandonSync ends a generation that never got its assignment.
func (g *group) abandonSync(now time.Time, err error) {
	for _, m := range g.members {
		m.Assignment = nil
		if m.syncing() {
			m.lastHeartbeat = now
			g.respondToSync(m, SyncResult{}, err)
		}
	}
}
