package groups

import (
	"time"

	"glassbroker/broker/groups/consumer"
)

// Status is a group with its deadlines, which no request tells. It is for the live view.
type Status struct {
	ID string
	// One of the two is nil.
	Classic  *ClassicStatus
	Consumer *consumer.Description
}

// ClassicStatus is a group of the classic protocol.
type ClassicStatus struct {
	State                  State
	ProtocolType, Protocol string
	Generation             int32
	Members                []MemberStatus
	// Deadline ends the present step of a rebalance.
	Deadline     time.Time
	InitialDelay bool
}

// MemberStatus is a member of such a group.
type MemberStatus struct {
	Member
	LastHeartbeat, SessionEnd time.Time
	Rejoined                  bool // in a rebalance that is under way
	Awaited                   bool // that rebalance needs its JoinGroup, or its assignment
}

// Statuses describes the groups that this broker has loaded, in no order.
func (c *Coordinator) Statuses() (all []Status) {
	_ = c.runtime.RunOnAll(func(state *machine, _ time.Time) { // a machine that is loading has none to show
		for id, g := range state.groups {
			all = append(all, Status{ID: id, Classic: g.status()})
		}
		for id, g := range state.consumerGroups {
			all = append(all, Status{ID: id, Consumer: new(g.Describe())})
		}
	})
	return all
}

func (g *group) status() *ClassicStatus {
	status := &ClassicStatus{State: g.state, ProtocolType: g.protocolType, Protocol: g.protocol, Generation: g.generation}
	status.Deadline = g.rebalance.deadline
	status.InitialDelay = g.rebalance.initialDelay
	for i, described := range g.describeMembers() {
		m := g.members[i]
		status.Members = append(status.Members, MemberStatus{
			Member: described, LastHeartbeat: m.lastHeartbeat, SessionEnd: m.sessionEnd(),
			Rejoined: m.joined() || g.state == CompletingRebalance,
			Awaited:  g.state == PreparingRebalance && m.missing() || g.state == CompletingRebalance && m == g.leader && !m.sentSync,
		})
	}
	return status
}
