package offsets

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/metadata"
)

// Commit is how far a group has got in one partition. Its Offset is that of the
// next record to read, not of the last one read.
type Commit = kmsg.OffsetCommitValue

// Membership is one generation of a group, with each member's assignment.
type Membership = kmsg.GroupMetadataValue

// Kind is the first two bytes of a record's key.
type Kind int16

// The kinds that the classic group protocol writes.
const (
	CommitKind     Kind = 1
	MembershipKind Kind = 2
)

// Record is one record of __consumer_offsets:
//
//	key                                 value
//	1 | group | topic | partition       4 | offset | leader epoch | metadata | time | topic id
//	2 | group                           3 | protocol type | generation | protocol | leader | time | members
//
// The topic is compacted, so the last value of each key is all that is kept. A
// record without a value is a tombstone, which deletes its key.
type Record struct {
	Kind       Kind
	Group      string
	Partition  metadata.TopicPartition // for CommitKind
	Commit     *Commit                 // for CommitKind
	Membership *Membership             // for MembershipKind
}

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

// Decode is the reverse of Encode. Kafka's newer group protocols write other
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
