package consumer

import "glassbroker/broker/events"

// explainTarget says what a member should have, and why a consumer may run and read nothing.
func (g *Group) explainTarget(m *member) {
	if len(m.target) == 0 && len(g.subscribedTopicsOf(m)) > 0 {
		g.Out.Say(events.Groups.Warn("member-idle",
			"{member} gets nothing to read in group {group}: a partition has one owner, and none is left for it",
			"member", m.ID, "group", g.ID))
		return
	}
	g.Out.Say(events.Groups.Info("target-changed", "the target of {member} in group {group} is now {partitions}",
		"member", m.ID, "group", g.ID, "partitions", g.names(m.target)))
}

// explainAdvance says what a member has got, and whom it waits for. A member that
// asks again and is no further is not worth another line.
func (g *Group) explainAdvance(m *member, gained, awaited Partitions) {
	moved := m.epoch != m.previousEpoch
	if len(gained) > 0 {
		g.Out.Say(events.Groups.Info("partitions-assigned", "{member} of group {group} gets {partitions} in member epoch {epoch}",
			"member", m.ID, "group", g.ID, "partitions", g.names(gained), "epoch", m.epoch))
	}
	if moved && len(awaited) > 0 {
		g.Out.Say(events.Groups.Info("partitions-awaited",
			"{member} of group {group} is in member epoch {epoch}, and gets {partitions} only after {owners} let go",
			"member", m.ID, "group", g.ID, "epoch", m.epoch, "partitions", g.names(awaited), "owners", g.ownersOf(awaited)))
	}
	if (moved || len(gained) > 0) && g.State() == "Stable" {
		g.Out.Say(events.Groups.Info("group-reconciled",
			"group {group} is stable in epoch {epoch}: each of its {members} member(s) has its target",
			"group", g.ID, "epoch", g.epoch, "members", len(g.members)))
	}
}

// ownersOf names the members that have some partitions.
func (g *Group) ownersOf(partitions Partitions) string {
	ids := map[string]bool{}
	for p := range partitions {
		ids[g.owners[p].member.ID] = true
	}
	return shortList(sortedKeys(ids))
}
