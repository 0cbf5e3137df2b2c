package offsets

import (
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

	Part // for lab 18
}
