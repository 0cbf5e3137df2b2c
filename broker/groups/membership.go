package groups

import (
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/offsets"
)

// save writes the present generation to __consumer_offsets. Heartbeats and the
// middle of a rebalance are never written: members can simply repeat those.
func (g *group) save(then func(now time.Time, err error)) {
	saved := &offsets.Membership{
		Version: 3, ProtocolType: g.protocolType, Generation: g.generation, CurrentStateTimestamp: g.since.UnixMilli(),
	}
	if g.leader != nil {
		saved.Protocol, saved.Leader = new(g.protocol), new(g.leader.ID)
	}
	for _, m := range g.members {
		saved.Members = append(saved.Members, kmsg.GroupMetadataValueMember{
			MemberID: m.ID, InstanceID: m.InstanceID, ClientID: m.ClientID, ClientHost: m.ClientHost,
			SessionTimeoutMillis:   int32(m.sessionTimeout.Milliseconds()),
			RebalanceTimeoutMillis: int32(m.rebalanceTimeout.Milliseconds()),
			Subscription:           m.subscription(g.protocol), Assignment: m.Assignment,
		})
	}
	g.write([]offsets.Record{{Kind: offsets.MembershipKind, Group: g.id, Membership: saved}}, then)
}

// restore resumes the generation that an earlier coordinator saved. Sessions
// start afresh, since the members had nobody to send heartbeats to meanwhile.
func (g *group) restore(now time.Time, saved *offsets.Membership) {
	g.protocolType, g.generation = saved.ProtocolType, saved.Generation
	if saved.CurrentStateTimestamp > 0 {
		g.since = time.UnixMilli(saved.CurrentStateTimestamp)
	}
	if len(saved.Members) == 0 || saved.Protocol == nil {
		return
	}
	g.state, g.protocol = Stable, *saved.Protocol
	for _, s := range saved.Members {
		m := &member{
			Member:           Member{Identity: Identity{s.MemberID, s.InstanceID}, ClientID: s.ClientID, ClientHost: s.ClientHost, Assignment: s.Assignment},
			protocols:        []Protocol{{g.protocol, s.Subscription}},
			sessionTimeout:   time.Duration(s.SessionTimeoutMillis) * time.Millisecond,
			rebalanceTimeout: time.Duration(s.RebalanceTimeoutMillis) * time.Millisecond,
			lastHeard:        now, synced: true,
		}
		g.members = append(g.members, m)
		if g.leader == nil || saved.Leader != nil && *saved.Leader == m.ID {
			g.leader = m
		}
	}
}

// Description is a group as the tools see it.
type Description struct {
	ID                     string
	State                  State
	ProtocolType, Protocol string
	Members                []Member
}

func (g *group) describe() Description {
	description := Description{g.id, g.state, g.protocolType, g.protocol, g.describeMembers()}
	if g.state != Stable {
		// The next generation has not settled on an assignor yet.
		description.Protocol = ""
		for i := range description.Members {
			description.Members[i].Subscription = nil
		}
	}
	return description
}

func (g *group) describeMembers() []Member {
	var members []Member
	for _, m := range g.members {
		described := m.Member
		described.Subscription = m.subscription(g.protocol)
		members = append(members, described)
	}
	return members
}
