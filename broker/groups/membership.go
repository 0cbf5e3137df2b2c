package groups

import (
	"time"

	"glassbroker/broker/coordinator"
	"glassbroker/broker/offsets"
)

// storeGeneration writes the present generation to __consumer_offsets. Heartbeats and the
// middle of a rebalance are never written: members can simply repeat those.
func (g *group) storeGeneration(then func(now time.Time, err error)) {
	g.out.Write(coordinator.Write{Records: offsets.Encode(g.generationRecord()), Then: then})
}

func (g *group) generationRecord() offsets.Record {
	saved := &offsets.Membership{
		Version: 3, ProtocolType: g.protocolType, Generation: g.generation, CurrentStateTimestamp: g.since.UnixMilli(),
	}
	if g.leader != nil {
		saved.Protocol = new(g.protocol) // a pointer to a copy, since the field may be null
		saved.Leader = new(g.leader.ID)
	}
	for _, m := range g.members {
		saved.Members = append(saved.Members, m.encode(g.protocol))
	}
	return offsets.Record{Kind: offsets.MembershipKind, Group: g.id, Membership: saved}
}

// restore resumes the generation that an earlier coordinator saved. Sessions
// start afresh, since the members had nobody to send heartbeats to meanwhile.
func (g *group) restore(now time.Time, saved *offsets.Membership) {
	g.protocolType = saved.ProtocolType
	g.generation = saved.Generation
	if saved.CurrentStateTimestamp > 0 {
		g.since = time.UnixMilli(saved.CurrentStateTimestamp)
	}
	if len(saved.Members) == 0 || saved.Protocol == nil {
		return
	}
	g.state = Stable
	g.protocol = *saved.Protocol
	for _, s := range saved.Members {
		m := decodeMember(s, g.protocol)
		m.lastHeartbeat = now
		g.members = append(g.members, m)
		if g.leader == nil || saved.Leader != nil && *saved.Leader == m.ID {
			g.leader = m
		}
	}
}
