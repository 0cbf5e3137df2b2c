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
func (s *shard) expire(now time.Time) {
	for id, g := range s.groups {
		if g.state != Empty && g.state != Stable {
			continue
		}
		tombstones := s.offsets.Expired(now, id, g.use())
		if g.state != Empty || len(g.pendingMembers) > 0 || len(tombstones) < len(s.offsets.Written(id)) {
			s.offsets.Expire(id, tombstones)
			continue
		}
		s.erase(g, events.Groups.Info("group-expired",
			"group {group} is forgotten with its {commits} commit(s): it has no member, and no commit within {retention} "+
				"(offsets.retention.minutes)",
			"group", id, "commits", len(tombstones), "retention", s.config.OffsetsRetention), func(error) {})
	}
}

func (s *shard) forgetDeletedTopics(time.Time) {
	image := s.image()
	for id := range s.groups {
		s.offsets.ForgetDeletedTopics(image, id)
	}
}

// DeleteOffsets serves OffsetDelete.
func (c *Coordinator) DeleteOffsets(groupID string, partitions []metadata.TopicPartition, respond func(offsets.PartitionErrors, error)) {
	var err error = kerr.InvalidGroupID
	if groupID != "" {
		err = c.runtime.Run(groupID, func(s *shard, _ time.Time) error { return s.deleteOffsets(groupID, partitions, respond) })
	}
	if err != nil {
		respond(nil, err)
	}
}

func (s *shard) deleteOffsets(groupID string, partitions []metadata.TopicPartition, respond func(offsets.PartitionErrors, error)) error {
	g := s.groups[groupID]
	switch {
	case g == nil:
		return kerr.GroupIDNotFound
	case g.state != Empty && g.protocolType != consumerProtocol:
		return kerr.NonEmptyGroup
	}
	s.offsets.Delete(s.image(), groupID, g.use(), partitions, respond)
	return nil
}

// Delete serves DeleteGroups.
func (c *Coordinator) Delete(groupID string, respond func(error)) {
	if err := c.runtime.Run(groupID, func(s *shard, _ time.Time) error { return s.delete(groupID, respond) }); err != nil {
		respond(err)
	}
}

func (s *shard) delete(groupID string, respond func(error)) error {
	g := s.groups[groupID]
	switch {
	case g == nil:
		return kerr.GroupIDNotFound
	case g.state != Empty:
		return kerr.NonEmptyGroup
	}
	s.erase(g, events.Groups.Info("group-deleted", "group {group} is deleted on request, with its commits", "group", g.id), respond)
	return nil
}

func (s *shard) erase(g *group, why events.Event, respond func(error)) {
	tombstones := s.offsets.Tombstones(g.id, func(metadata.TopicPartition, *offsets.Commit) bool { return true })
	tombstones = append(tombstones, offsets.Record{Kind: offsets.MembershipKind, Group: g.id})
	s.offsets.Erase(g.id, tombstones, why, func(now time.Time, err error) {
		// Someone may have joined or committed behind the tombstones.
		if err == nil && g.state == Empty && len(s.offsets.Written(g.id)) == 0 {
			s.drop(now, g)
		}
		s.out.Reply(func() { respond(err) })
	})
}
