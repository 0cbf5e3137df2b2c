package groups

import (
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
	"glassbroker/broker/offsets"
)

// use is what the rules for commits need to know about the group.
func (g *group) use() offsets.Use {
	use := offsets.Use{Subscribed: g.subscribedTo()}
	if g.state == Empty && g.protocolType != "" {
		use.EmptySince = g.since
	}
	return use
}

// expire forgets the commits whose time is up, and then a group that has none left.
func (state *machine) expire(now time.Time) {
	state.expireConsumerGroups(now)
	for id, g := range state.groups {
		if g.state != Empty && g.state != Stable {
			continue
		}
		tombstones := state.offsets.Expired(now, id, g.use())
		if g.state != Empty || len(g.pendingMembers) > 0 || len(tombstones) < len(state.offsets.Written(id)) {
			state.offsets.Expire(id, tombstones)
			continue
		}
		state.erase(g, events.Groups.Info("group-expired",
			"group {group} is forgotten with its {commits} commit(s): it has no member, and no commit within {retention} "+
				"(offsets.retention.minutes)",
			"group", id, "commits", len(tombstones), "retention", state.config.OffsetsRetention), func(error) {})
	}
}

func (state *machine) forgetDeletedTopics(time.Time) {
	image := state.image()
	for _, id := range state.Keys() {
		state.offsets.ForgetDeletedTopics(image, id)
	}
}

// DeleteOffsets serves OffsetDelete.
func (c *Coordinator) DeleteOffsets(groupID string, partitions []metadata.TopicPartition, respond func(offsets.PartitionErrors, error)) {
	var err error = kerr.InvalidGroupID
	if groupID != "" {
		err = c.runtime.Run(groupID, func(state *machine, _ time.Time) error { return state.deleteOffsets(groupID, partitions, respond) })
	}
	if err != nil {
		respond(nil, err)
	}
}

func (state *machine) deleteOffsets(groupID string, partitions []metadata.TopicPartition, respond func(offsets.PartitionErrors, error)) error {
	g := state.groups[groupID]
	switch {
	case state.isConsumerGroup(groupID):
		use := offsets.Use{Subscribed: state.consumerGroups[groupID].Subscribed}
		state.offsets.Delete(state.image(), groupID, use, partitions, respond)
		return nil
	case g == nil:
		return kerr.GroupIDNotFound
	case g.state != Empty && g.protocolType != consumerProtocol:
		return kerr.NonEmptyGroup
	}
	state.offsets.Delete(state.image(), groupID, g.use(), partitions, respond)
	return nil
}

// Delete serves DeleteGroups.
func (c *Coordinator) Delete(groupID string, respond func(error)) {
	err := c.runtime.Run(groupID, func(state *machine, now time.Time) error { return state.delete(now, groupID, respond) })
	if err != nil {
		respond(err)
	}
}

func (state *machine) delete(now time.Time, groupID string, respond func(error)) error {
	if other := state.consumerGroups[groupID]; other != nil {
		if other.Size() > 0 {
			return kerr.NonEmptyGroup
		}
		state.makeClassic(now, other)
	}
	g := state.groups[groupID]
	switch {
	case g == nil:
		return kerr.GroupIDNotFound
	case g.state != Empty:
		return kerr.NonEmptyGroup
	}
	state.erase(g, events.Groups.Info("group-deleted", "group {group} is deleted on request, with its commits", "group", g.id), respond)
	return nil
}

func (state *machine) erase(g *group, why events.Event, respond func(error)) {
	tombstones := state.offsets.Tombstones(g.id, func(metadata.TopicPartition, *offsets.Commit) bool { return true })
	tombstones = append(tombstones, offsets.Record{Kind: offsets.MembershipKind, Group: g.id})
	state.offsets.Erase(g.id, tombstones, why, func(now time.Time, err error) {
		// Someone may have joined or committed behind the tombstones.
		if err == nil && g.state == Empty && len(state.offsets.Written(g.id)) == 0 {
			state.drop(now, g)
		}
		state.out.Reply(func() { respond(err) })
	})
}
