package pollloop

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cli"
)

// A position that is not yet an offset says whom to ask. The first two are the
// special timestamps of a ListOffsets request.
const (
	Latest    = -1
	Earliest  = -2
	committed = -3
	byTime    = -4

	noEpoch = -1
)

// position is where the consumer is in one of its partitions.
type position struct {
	offset   int64 // of the next record for the application
	since    int64 // the timestamp to look for, while offset is byTime
	epoch    int32 // the leader epoch of the record before it
	fetching bool  // kgo is reading ahead from here
}

func (p *position) known() bool { return p.offset >= 0 }

// timestamp is what a ListOffsets request must ask for, to make the position known.
func (p *position) timestamp() int64 {
	if p.offset == byTime {
		return p.since
	}
	return p.offset
}

// findPositions decides where each new partition starts. The group's commit
// comes first, and auto.offset.reset is only for a partition that has none.
func (c *Consumer) findPositions(ctx context.Context) error {
	if asking := c.partitionsAt(committed); len(asking) > 0 {
		if err := c.fetchCommits(ctx, asking); err != nil {
			return err
		}
	}
	if noCommit := c.partitionsAt(committed); len(noCommit) > 0 {
		if c.settings.AutoOffsetReset == "none" {
			return noOffsetError(noCommit)
		}
		for _, partition := range noCommit {
			c.reset(partition)
		}
	}
	err := c.listOffsets(ctx, c.partitionsAt(Earliest, Latest, byTime))
	c.startFetching()
	return err
}

// reset applies auto.offset.reset. It only chooses which question to put to the leader.
func (c *Consumer) reset(partition Partition) {
	switch c.settings.AutoOffsetReset {
	case "earliest":
		c.Seek(partition, Earliest)
	case "by_duration":
		c.seekToTime(partition, time.Now().Add(-c.settings.resetDuration))
	default:
		c.Seek(partition, Latest)
	}
}

// outOfRange is the second time that auto.offset.reset acts: there was a
// position, but the log no longer has it.
func (c *Consumer) outOfRange(partition Partition) error {
	lost := fmt.Sprintf("Fetch position %d is out of range for partition %s", c.owned[partition].offset, partition)
	if c.settings.AutoOffsetReset == "none" {
		return cli.JavaError{Class: javaPackage + "OffsetOutOfRangeException", Text: lost}
	}
	cli.Log(c.log, "INFO", "%s, resetting offset by auto.offset.reset=%s", lost, c.settings.AutoOffsetReset)
	c.reset(partition)
	return nil
}

func noOffsetError(partitions []Partition) error {
	return cli.JavaError{
		Class: javaPackage + "NoOffsetForPartitionException",
		Text:  "Undefined offset with no reset policy for partitions: " + strings.ReplaceAll(fmt.Sprint(partitions), " ", ", "),
	}
}

// Seek moves the position in one of the consumer's partitions, and throws away
// what was read ahead from the old one.
func (c *Consumer) Seek(partition Partition, offset int64) {
	if c.owned[partition].fetching {
		c.client.RemoveConsumePartitions(byTopic([]Partition{partition}))
		c.buffer = slices.DeleteFunc(c.buffer, func(record *kgo.Record) bool { return partitionOf(record) == partition })
	}
	c.owned[partition] = &position{offset: offset, epoch: noEpoch}
}

// seekToTime moves to the first record made at or after a moment. While there is
// none the leader answers -1, and the partition stays without a position, as in Java.
func (c *Consumer) seekToTime(partition Partition, moment time.Time) {
	c.Seek(partition, byTime)
	c.owned[partition].since = max(0, moment.UnixMilli()) // a negative one has a special meaning
}

// fetchCommits asks the coordinator, which answers -1 where there is no commit.
func (c *Consumer) fetchCommits(ctx context.Context, partitions []Partition) error {
	request := kmsg.OffsetFetchRequest{Group: c.settings.GroupID, RequireStable: true}
	for topic, numbers := range byTopic(partitions) {
		request.Topics = append(request.Topics, kmsg.OffsetFetchRequestTopic{Topic: topic, Partitions: numbers})
	}
	response, err := request.RequestWith(ctx, c.coordinator)
	if err != nil {
		return err
	}
	if response.ErrorCode != 0 {
		return kerr.ErrorForCode(response.ErrorCode)
	}
	unanswered := len(partitions)
	for _, topic := range response.Topics {
		unanswered -= len(topic.Partitions)
		for _, commit := range topic.Partitions {
			if commit.ErrorCode != 0 {
				return kerr.ErrorForCode(commit.ErrorCode)
			}
			position := c.owned[Partition{Topic: topic.Topic, Partition: commit.Partition}]
			if position != nil && commit.Offset >= 0 {
				position.offset, position.epoch = commit.Offset, commit.LeaderEpoch
			}
		}
	}
	if unanswered > 0 {
		return kerr.UnknownTopicOrPartition // silence is not "no commit": a reset could skip records
	}
	return nil
}

// listOffsets asks the leaders where their logs start, end or reach a time.
func (c *Consumer) listOffsets(ctx context.Context, partitions []Partition) error {
	if len(partitions) == 0 {
		return nil
	}
	request := kmsg.NewPtrListOffsetsRequest()
	request.TimeoutMillis = 0 // or kgo would add it to request.timeout.ms
	if c.settings.readCommitted {
		request.IsolationLevel = 1
	}
	for topic, numbers := range byTopic(partitions) {
		row := kmsg.ListOffsetsRequestTopic{Topic: topic}
		for _, number := range numbers {
			question := kmsg.NewListOffsetsRequestTopicPartition()
			question.Partition, question.Timestamp = number, c.owned[Partition{Topic: topic, Partition: number}].timestamp()
			row.Partitions = append(row.Partitions, question)
		}
		request.Topics = append(request.Topics, row)
	}
	// One partition without a leader must not hold up the rest.
	var failure error
	for _, shard := range c.client.RequestSharded(ctx, request) {
		if shard.Err != nil {
			failure = shard.Err
			continue
		}
		for _, topic := range shard.Resp.(*kmsg.ListOffsetsResponse).Topics {
			for _, answer := range topic.Partitions {
				position := c.owned[Partition{Topic: topic.Topic, Partition: answer.Partition}]
				if position != nil && answer.ErrorCode == 0 && answer.Offset >= 0 {
					position.offset = answer.Offset
				}
			}
		}
	}
	return failure
}

func (c *Consumer) startFetching() {
	for _, partition := range c.partitions() {
		if position := c.owned[partition]; position.known() && !position.fetching {
			position.fetching = true
			from := kgo.NoResetOffset().At(position.offset).WithEpoch(position.epoch)
			c.client.AddConsumePartitions(map[string]map[int32]kgo.Offset{partition.Topic: {partition.Partition: from}})
			c.listener.Started(partition, position.offset)
		}
	}
}

func (c *Consumer) partitions() []Partition {
	return slices.SortedFunc(maps.Keys(c.owned), Partition.Compare)
}

func (c *Consumer) partitionsAt(offsets ...int64) []Partition {
	return slices.DeleteFunc(c.partitions(), func(p Partition) bool { return !slices.Contains(offsets, c.owned[p].offset) })
}

func byTopic(partitions []Partition) map[string][]int32 {
	topics := map[string][]int32{}
	for _, partition := range partitions {
		topics[partition.Topic] = append(topics[partition.Topic], partition.Partition)
	}
	return topics
}
