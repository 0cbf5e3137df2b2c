package offsets

import (
	"maps"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/coordinator"
	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
)

// Groups returns the groups that have a commit, visible or in an open transaction. One may come twice.
func (p *Partition) Groups() []string {
	groups := slices.Collect(maps.Keys(p.visible))
	for k := range p.pending {
		groups = append(groups, k.group)
	}
	return groups
}

// Fetch returns a group's replicated commits, apart from those of a deleted topic,
// whose tombstones may still be on their way.
func (p *Partition) Fetch(image *metadata.Image, group string) Commits {
	commits := p.Visible(group)
	maps.DeleteFunc(commits, func(tp metadata.TopicPartition, commit *Commit) bool { return isOrphan(image, tp, commit) })
	return commits
}

// ForgetDeletedTopics keeps a new topic from inheriting the commits of an old
// one with the same name, which would make the group skip its first records.
func (p *Partition) ForgetDeletedTopics(image *metadata.Image, group string) {
	tombstones := p.Tombstones(group, func(tp metadata.TopicPartition, commit *Commit) bool { return isOrphan(image, tp, commit) })
	if len(tombstones) > 0 {
		p.Erase(group, tombstones, events.Groups.Info("commits-orphaned", "group {group} loses {commits} commit(s) whose topic was deleted",
			"group", group, "commits", len(tombstones)), func(time.Time, error) {})
	}
}

func isOrphan(image *metadata.Image, partition metadata.TopicPartition, commit *Commit) bool {
	topic := image.Topics[partition.Topic]
	return topic == nil || commit.TopicID != metadata.UUID{} && commit.TopicID != topic.ID
}

// Delete is --delete-offsets.
func (p *Partition) Delete(image *metadata.Image, group string, use Use, partitions []metadata.TopicPartition,
	respond func(PartitionErrors, error),
) {
	failures := PartitionErrors{}
	for _, partition := range partitions {
		failures[partition] = nil
		if _, exists := image.Partition(partition); !exists {
			failures[partition] = kerr.UnknownTopicOrPartition
		} else if use.Subscribed(partition.Topic) {
			failures[partition] = kerr.GroupSubscribedToTopic
		}
	}
	tombstones := p.Tombstones(group, func(partition metadata.TopicPartition, _ *Commit) bool {
		err, asked := failures[partition]
		return asked && err == nil
	})
	deleted := events.Groups.Info("commits-deleted", "group {group} loses {commits} commit(s) on request",
		"group", group, "commits", len(tombstones))
	p.Erase(group, tombstones, deleted, func(_ time.Time, err error) { p.Out.Reply(func() { respond(failures, err) }) })
}

// Erase writes tombstones in several batches. A group gathers its commits over
// many requests, so together they could pass message.max.bytes.
func (p *Partition) Erase(group string, tombstones []Record, why events.Event, then func(now time.Time, err error)) {
	const batchBytes, restOfRecord = 256 << 10, 300 // a topic's name is at most 249
	batches := slices.Collect(slices.Chunk(tombstones, batchBytes/(len(group)+restOfRecord)))
	if len(batches) == 0 {
		p.write(nil, coordinator.Part{}, then)
	}
	var failure error
	left := len(batches)
	for _, batch := range batches {
		p.write(batch, coordinator.Part{}, func(now time.Time, err error) {
			if err != nil {
				failure = err
			}
			left--
			if left > 0 {
				return
			}
			if failure == nil {
				p.Out.Say(why)
			}
			then(now, failure)
		})
	}
}
