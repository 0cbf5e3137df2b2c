package offsets

import (
	"time"

	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
)

// Use is what the rules here need to know about a group, of whatever kind.
type Use struct {
	// Subscribed reports whether a member may be reading a topic.
	Subscribed func(topic string) bool
	// EmptySince is when the last member left. It is zero while there are members,
	// and for a group that has only ever committed.
	EmptySince time.Time
}

// Expired returns tombstones for the commits that nobody has needed for
// offsets.retention.minutes. A topic that a member reads keeps its commits, however
// old. Once the last member has gone, the time counts from then.
//
// In Kafka: OffsetMetadataManager.cleanupExpiredOffsets.
func (p *Partition) Expired(now time.Time, group string, use Use) []Record {
	return p.Tombstones(group, func(partition metadata.TopicPartition, commit *Commit) bool {
		end := time.UnixMilli(commit.CommitTimestamp).Add(p.Config.OffsetsRetention)
		if commit.Version == 1 {
			end = time.UnixMilli(commit.ExpireTimestamp)
		} else if !use.EmptySince.IsZero() {
			end = use.EmptySince.Add(p.Config.OffsetsRetention)
		}
		return !use.Subscribed(partition.Topic) && !now.Before(end)
	})
}

// Expire erases what Expired has found.
func (p *Partition) Expire(group string, tombstones []Record) {
	if len(tombstones) > 0 {
		p.Erase(group, tombstones, events.Groups.Info("commits-expired",
			"group {group} loses {commits} commit(s) that no member uses and whose time is up; offsets.retention.minutes allows {retention}",
			"group", group, "commits", len(tombstones), "retention", p.Config.OffsetsRetention), func(time.Time, error) {})
	}
}
