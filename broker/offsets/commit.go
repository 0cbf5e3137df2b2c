package offsets

import (
	"time"

	"glassbroker/broker/config"
	"glassbroker/broker/coordinator"
	"glassbroker/broker/metadata"
)

// Partition is the commits of the groups in one partition of __consumer_offsets,
// and the rules for changing them. It knows nothing about a group but its id.
//
// In Kafka: OffsetMetadataManager.
type Partition struct {
	Table
	Config *config.Broker
	Out    *coordinator.Outbox
}

// CommitRequest says how far a group has got.
type CommitRequest struct {
	Group     string
	Retention time.Duration // only old clients choose one; otherwise negative
	Offsets   []Offset

	Part coordinator.Part // for lab 18
}

// Offset is one partition of a CommitRequest.
type Offset struct {
	Partition   metadata.TopicPartition
	Offset      int64
	LeaderEpoch int32
	Metadata    string
}

// PartitionErrors has an error for each partition of a request that failed.
type PartitionErrors map[metadata.TopicPartition]error

// Commit writes a record for each partition, all in one batch, and responds
// when the batch is replicated. The offset is not checked against the log: it
// is the consumer's own note, and moving it back is how a group is rewound.
//
// In Kafka: OffsetMetadataManager.commitOffset. Lab 9.
func (p *Partition) Commit(now time.Time, image *metadata.Image, request CommitRequest, respond func(PartitionErrors, error)) {
	var written []Record
	failures := PartitionErrors{}
	for _, o := range request.Offsets {
		if err := p.check(image, o); err != nil {
			failures[o.Partition] = err
			continue
		}
		commit := newCommit(now, o, image.Topics[o.Partition.Topic].ID, request.Retention)
		written = append(written, Record{Kind: CommitKind, Group: request.Group, Partition: o.Partition, Commit: commit})
	}
	p.write(written, request.Part, func(_ time.Time, err error) {
		p.Out.Reply(func() { respond(failures, err) })
	})
}

// write appends records, which wait in the table until the high watermark passes them.
func (p *Partition) write(written []Record, part coordinator.Part, then func(now time.Time, err error)) {
	join(written, part)
	appended := func(endOffset int64) { p.Appended(written, endOffset) }
	p.Out.Write(coordinator.Write{Records: Encode(written...), Appended: appended, Then: then, Part: part})
}
