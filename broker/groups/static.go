package groups

import (
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/events"
)

// joinStatic is the first join of a process that has a group.instance.id.
//
// Such a member does not leave when it closes. If it comes back within its
// session, it takes over its old place and its old partitions, and the others
// notice nothing. It gets a new member id all the same: should the old process
// still be running, that is how its requests are told apart and refused.
//
// In Kafka: GroupMetadataManager.updateStaticMemberThenRebalanceOrCompleteJoin, and KIP-345. Lab 7.
func (g *group) joinStatic(now time.Time, request JoinRequest, respond func(JoinResult, error)) {
	m := g.staticMember(*request.InstanceID)
	if m == nil {
		g.add(now, request.freshID, request, respond)
		return
	}
	oldID := m.ID
	g.failWaiting(m, kerr.FencedInstanceID)
	m.ID = request.freshID
	g.park(now, m, request, respond)
	replaced := events.Groups.Info("static-member-replaced",
		"{member} takes over group.instance.id {instance} in group {group} from {previous}",
		"member", m.ID, "instance", *m.InstanceID, "group", g.id, "previous", oldID)

	// In mid-rebalance the leader may be assigning partitions to the old id.
	if g.state != Stable || g.selectProtocol() != g.protocol {
		g.prepareRebalance(now, replaced)
		return
	}
	g.out.Say(replaced)
	// The next coordinator must know the new id, or it would fence the wrong process.
	g.storeGeneration(func(now time.Time, err error) {
		if g.state != Stable || m.ID != request.freshID {
			return
		}
		m.lastHeartbeat = now
		if err != nil {
			g.respondToJoin(m, JoinResult{}, err)
			return
		}
		g.respondToJoin(m, g.resumeResult(m, oldID, request), nil)
	})
}
