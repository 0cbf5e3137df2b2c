package groups

import (
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
	"glassbroker/broker/offsets"
)

// expire forgets commits that nobody has needed for offsets.retention.minutes,
// and then the group itself. A topic that a member reads keeps its commits,
// however old. Once the last member has gone, the time counts from then.
//
// In Kafka: OffsetMetadataManager.cleanupExpiredOffsets.
func (g *group) expire(now time.Time) {
	if g.state != Empty && g.state != Stable {
		return
	}
	inUse := g.subscribedTo()
	tombstones := g.commits.Tombstones(g.id, func(partition metadata.TopicPartition, commit *offsets.Commit) bool {
		end := time.UnixMilli(commit.CommitTimestamp).Add(g.config.OffsetsRetention)
		if commit.Version == 1 {
			end = time.UnixMilli(commit.ExpireTimestamp)
		} else if g.state == Empty && g.protocolType != "" {
			end = g.since.Add(g.config.OffsetsRetention)
		}
		return !inUse(partition.Topic) && due(end, now)
	})
	if g.state == Empty && len(g.invited) == 0 && len(tombstones) == len(g.commits.Written(g.id)) {
		g.eraseGroup(events.Groups.Info("group-expired",
			"group {group} is forgotten with its {commits} commit(s): it has no member, and no commit within {retention} (offsets.retention.minutes)",
			"group", g.id, "commits", len(tombstones), "retention", g.config.OffsetsRetention), func(error) {})
	} else if len(tombstones) > 0 {
		g.erase(tombstones, events.Groups.Info("commits-expired",
			"group {group} loses {commits} commit(s) that no member uses and whose time is up; offsets.retention.minutes allows {retention}",
			"group", g.id, "commits", len(tombstones), "retention", g.config.OffsetsRetention), func(time.Time, error) {})
	}
}

// forgetDeletedTopics keeps a new topic from inheriting the commits of an old
// one with the same name, which would make the group skip its first records.
func (g *group) forgetDeletedTopics(image *metadata.Image) {
	tombstones := g.commits.Tombstones(g.id, func(partition metadata.TopicPartition, commit *offsets.Commit) bool {
		return isOrphan(image, partition, commit)
	})
	if len(tombstones) > 0 {
		g.erase(tombstones, events.Groups.Info("commits-orphaned", "group {group} loses {commits} commit(s) whose topic was deleted",
			"group", g.id, "commits", len(tombstones)), func(time.Time, error) {})
	}
}

func isOrphan(image *metadata.Image, partition metadata.TopicPartition, commit *offsets.Commit) bool {
	topic := image.Topics[partition.Topic]
	return topic == nil || commit.TopicID != metadata.UUID{} && commit.TopicID != topic.ID
}

// deleteOffsets is --delete-offsets.
func (g *group) deleteOffsets(image *metadata.Image, partitions []metadata.TopicPartition, respond func(Outcome, error)) error {
	if g.state != Empty && g.protocolType != consumerProtocol {
		return kerr.NonEmptyGroup
	}
	inUse, outcome := g.subscribedTo(), Outcome{}
	for _, partition := range partitions {
		outcome[partition] = nil
		if _, exists := image.Partition(partition); !exists {
			outcome[partition] = kerr.UnknownTopicOrPartition
		} else if inUse(partition.Topic) {
			outcome[partition] = kerr.GroupSubscribedToTopic
		}
	}
	tombstones := g.commits.Tombstones(g.id, func(partition metadata.TopicPartition, _ *offsets.Commit) bool {
		err, asked := outcome[partition]
		return asked && err == nil
	})
	deleted := events.Groups.Info("commits-deleted", "group {group} loses {commits} commit(s) on request", "group", g.id, "commits", len(tombstones))
	g.erase(tombstones, deleted, func(_ time.Time, err error) { g.reply(func() { respond(outcome, err) }) })
	return nil
}

// delete is --delete.
func (g *group) delete(respond func(error)) error {
	if g.state != Empty {
		return kerr.NonEmptyGroup
	}
	g.eraseGroup(events.Groups.Info("group-deleted", "group {group} is deleted on request, with its commits", "group", g.id), respond)
	return nil
}

func (g *group) eraseGroup(why events.Event, respond func(error)) {
	tombstones := g.commits.Tombstones(g.id, func(metadata.TopicPartition, *offsets.Commit) bool { return true })
	tombstones = append(tombstones, offsets.Record{Kind: offsets.MembershipKind, Group: g.id})
	g.erase(tombstones, why, func(now time.Time, err error) {
		// Someone may have joined or committed behind the tombstones.
		if err == nil && g.state == Empty && len(g.commits.Written(g.id)) == 0 {
			g.die(now)
		}
		g.reply(func() { respond(err) })
	})
}

// erase writes tombstones in several batches. A group gathers its commits over
// many requests, so together they could pass message.max.bytes.
func (g *group) erase(tombstones []offsets.Record, why events.Event, then func(now time.Time, err error)) {
	const batchBytes, restOfRecord = 256 << 10, 300 // a topic's name is at most 249
	batches := slices.Collect(slices.Chunk(tombstones, batchBytes/(len(g.id)+restOfRecord)))
	if len(batches) == 0 {
		g.write(nil, then)
	}
	var failure error
	left := len(batches)
	for _, batch := range batches {
		g.write(batch, func(now time.Time, err error) {
			if err != nil {
				failure = err
			}
			if left--; left > 0 {
				return
			}
			if failure == nil {
				g.say(why)
			}
			then(now, failure)
		})
	}
}
