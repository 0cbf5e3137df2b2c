package offsets

import (
	"encoding/binary"
	"errors"
	"fmt"
	"time"
	"unicode/utf16"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/metadata"
	"glassbroker/broker/records"
)

// Encode returns the bytes that Kafka would write.
func (r Record) Encode() (key, value []byte) {
	if r.Commit != nil {
		value = r.Commit.AppendTo(nil)
	}
	if r.Membership != nil {
		value = r.Membership.AppendTo(nil)
	}
	if r.Kind == MembershipKind {
		return (&kmsg.GroupMetadataKey{Version: int16(r.Kind), Group: r.Group}).AppendTo(nil), value
	}
	commitKey := kmsg.OffsetCommitKey{Version: int16(r.Kind), Group: r.Group, Topic: r.Partition.Topic, Partition: r.Partition.Partition}
	return commitKey.AppendTo(nil), value
}

// Decode is the reverse of Encode. The consumer protocol writes other
// kinds to the same topic, and such a record comes back with its Kind alone.
func Decode(key, value []byte) (Record, error) {
	if len(key) < 2 {
		return Record{}, fmt.Errorf("a key of %d bytes is not from %s", len(key), metadata.OffsetsTopic)
	}
	record := Record{Kind: Kind(binary.BigEndian.Uint16(key))}
	var keyErr, valueErr error
	switch record.Kind {
	case CommitKind:
		var k kmsg.OffsetCommitKey
		keyErr = k.ReadFrom(key)
		record.Group, record.Partition = k.Group, metadata.TopicPartition{Topic: k.Topic, Partition: k.Partition}
		if value != nil {
			record.Commit = new(Commit)
			valueErr = record.Commit.ReadFrom(value)
			if record.Commit.Version < 3 {
				record.Commit.LeaderEpoch = -1
			}
		}
	case MembershipKind:
		var k kmsg.GroupMetadataKey
		keyErr = k.ReadFrom(key)
		record.Group = k.Group
		if value != nil {
			record.Membership = new(Membership)
			valueErr = record.Membership.ReadFrom(value)
		}
	}
	if errors.Join(keyErr, valueErr) != nil {
		return Record{}, fmt.Errorf("a record of kind %d in %s is cut short", record.Kind, metadata.OffsetsTopic)
	}
	return record, nil
}

func newCommit(now time.Time, o Offset, topicID metadata.UUID, retention time.Duration) *Commit {
	if retention >= 0 {
		// Only version 1 of the record has room for an expiry time.
		return &Commit{
			Version: 1, Offset: o.Offset, LeaderEpoch: -1, Metadata: o.Metadata,
			CommitTimestamp: now.UnixMilli(), ExpireTimestamp: now.Add(retention).UnixMilli(),
		}
	}
	return &Commit{
		Version: 4, Offset: o.Offset, LeaderEpoch: o.LeaderEpoch, Metadata: o.Metadata,
		CommitTimestamp: now.UnixMilli(), TopicID: topicID,
	}
}

// Encode returns records as a log takes them.
func Encode(written ...Record) []records.Record {
	encoded := make([]records.Record, len(written))
	for i, record := range written {
		encoded[i].Key, encoded[i].Value = record.Encode()
	}
	return encoded
}

// check refuses a commit that should not be stored.
func (p *Partition) check(image *metadata.Image, o Offset) error {
	if _, exists := image.Partition(o.Partition); !exists {
		return kerr.UnknownTopicOrPartition
	}
	if len(utf16.Encode([]rune(o.Metadata))) > p.Config.OffsetMetadataMaxBytes {
		return kerr.OffsetMetadataTooLarge // Kafka counts characters, despite the name
	}
	return nil
}
