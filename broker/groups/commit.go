package groups

import (
	"time"
	"unicode/utf16"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/metadata"
	"glassbroker/broker/offsets"
)

// CommitRequest says how far a consumer has got.
type CommitRequest struct {
	Identity
	Generation int32         // -1 from a client that is not a member
	Retention  time.Duration // only old clients choose one; otherwise negative
	Offsets    []Offset
}

// Offset is one partition of a CommitRequest.
type Offset struct {
	Partition   metadata.TopicPartition
	Offset      int64
	LeaderEpoch int32
	Metadata    string
}

// Outcome has an error for each partition of a request that failed.
type Outcome map[metadata.TopicPartition]error

// commit writes a record for each partition, all in one batch, and responds
// when the batch is replicated. The offset is not checked against the log: it
// is the consumer's own note, and moving it back is how a group is rewound.
//
// In Kafka: OffsetMetadataManager.commitOffset. Lab 9.
func (g *group) commit(now time.Time, image *metadata.Image, request CommitRequest, respond func(Outcome, error)) error {
	if err := g.mayCommit(now, request); err != nil {
		return err
	}
	var records []offsets.Record
	outcome := Outcome{}
	for _, o := range request.Offsets {
		if _, exists := image.Partition(o.Partition); !exists {
			outcome[o.Partition] = kerr.UnknownTopicOrPartition
		} else if len(utf16.Encode([]rune(o.Metadata))) > g.config.OffsetMetadataMaxBytes {
			outcome[o.Partition] = kerr.OffsetMetadataTooLarge // Kafka counts characters, despite the name
		} else {
			commit := newCommit(now, o, image.Topics[o.Partition.Topic].ID, request.Retention)
			records = append(records, offsets.Record{Kind: offsets.CommitKind, Group: g.id, Partition: o.Partition, Commit: commit})
		}
	}
	g.write(records, func(_ time.Time, err error) {
		g.reply(func() { respond(outcome, err) })
	})
	return nil
}

// mayCommit is the fence. A member that was removed may still be working on
// old records, and its commit must not overwrite that of the new owner.
//
// In Kafka: ClassicGroup.validateOffsetCommit. Labs 8 and 9.
func (g *group) mayCommit(now time.Time, request CommitRequest) error {
	if request.Generation < 0 && g.state == Empty {
		// A consumer that picks its own partitions, or --reset-offsets. Either
		// is welcome only while there is no member to disagree with.
		return nil
	}
	m, err := g.current(request.Identity, request.Generation)
	if err != nil {
		return err
	}
	// PreparingRebalance is allowed: that is when members commit what they are
	// about to give up. After it, nobody knows yet what they own.
	if g.state == CompletingRebalance {
		return kerr.RebalanceInProgress
	}
	m.lastHeard = now
	return nil
}

func newCommit(now time.Time, o Offset, topicID metadata.UUID, retention time.Duration) *offsets.Commit {
	if retention >= 0 {
		// Only version 1 of the record has room for an expiry time.
		return &offsets.Commit{
			Version: 1, Offset: o.Offset, LeaderEpoch: -1, Metadata: o.Metadata,
			CommitTimestamp: now.UnixMilli(), ExpireTimestamp: now.Add(retention).UnixMilli(),
		}
	}
	return &offsets.Commit{
		Version: 4, Offset: o.Offset, LeaderEpoch: o.LeaderEpoch, Metadata: o.Metadata,
		CommitTimestamp: now.UnixMilli(), TopicID: topicID,
	}
}
