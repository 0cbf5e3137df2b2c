package groups

import (
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/events"
)

// joinStatic is the first join of a process that has a group.instance.id.
//
// Such a member does not leave when it closes. If it comes back within its
// session, it takes over its old seat and its old partitions, and the others
// notice nothing. It gets a new member id all the same: should the old process
// still be running, that is how its requests are told apart and refused.
//
// In Kafka: KIP-345. Lab 7.
func (g *group) joinStatic(now time.Time, request JoinRequest, respond func(JoinResult, error)) {
	m := g.static(*request.InstanceID)
	if m == nil {
		g.add(now, request.freshID, request, respond)
		return
	}
	oldID := m.ID
	g.refuse(m, kerr.FencedInstanceID)
	m.ID = request.freshID
	g.park(now, m, request, respond)
	replaced := events.Groups.Info("static-member-replaced",
		"{member} takes over group.instance.id {instance} in group {group} from {previous}",
		"member", m.ID, "instance", *m.InstanceID, "group", g.id, "previous", oldID)

	// In mid-rebalance the leader may be assigning partitions to the old id.
	if g.state != Stable || g.electProtocol() != g.protocol {
		g.rebalance(now, replaced)
		return
	}
	g.say(replaced)
	// The next coordinator must know the new id, or it would fence the wrong process.
	g.save(func(now time.Time, err error) {
		if g.state != Stable || m.ID != request.freshID {
			return
		}
		m.lastHeard = now
		if err != nil {
			g.answerJoin(m, JoinResult{}, err)
			return
		}
		result := g.joinResult(m)
		result.SkipAssignment = m == g.leader && request.KnowsSkipAssignment
		if m == g.leader && !request.KnowsSkipAssignment {
			// An older client computes no assignment if it thinks that another leads.
			result.Leader, result.Members = oldID, nil
		}
		g.answerJoin(m, result, nil)
	})
}

func (g *group) static(instanceID string) *member {
	return g.first(func(m *member) bool { return m.InstanceID != nil && *m.InstanceID == instanceID })
}
