package consumergroups

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/metadata"
	"glassbroker/broker/wire"
	"glassbroker/internal/cli"
)

type partition = metadata.TopicPartition

func (t *tool) commits(ctx context.Context, name string) (map[partition]kadm.Offset, error) {
	fetched, err := cli.AwaitCoordinator(ctx, t.client, func() (kadm.OffsetResponses, error) { return t.admin.FetchOffsets(ctx, name) })
	commits := map[partition]kadm.Offset{}
	fetched.Each(func(commit kadm.OffsetResponse) {
		if commit.Err == nil && commit.At >= 0 {
			commits[partition{Topic: commit.Topic, Partition: commit.Partition}] = commit.Offset
		}
	})
	return commits, errors.Join(err, fetched.Error())
}

// The timestamps that mean an end of the log.
const (
	latest   = -1
	earliest = -2
)

// logOffsets looks a time up in each partition. One that has no leader is left out,
// and one that has no record so late is -1.
func (t *tool) logOffsets(ctx context.Context, partitions []partition, timestamp int64) (map[partition]int64, error) {
	offsets := map[partition]int64{}
	if len(partitions) == 0 {
		return offsets, nil
	}
	var names []string
	for _, p := range partitions {
		names = append(names, p.Topic)
	}
	topics, err := t.admin.ListTopicsWithInternal(ctx, slices.Compact(slices.Sorted(slices.Values(names)))...)
	if err != nil {
		return nil, err
	}
	request, position := kmsg.NewPtrListOffsetsRequest(), map[string]int{}
	for _, p := range partitions {
		if detail, exists := topics[p.Topic].Partitions[p.Partition]; !exists || detail.Leader < 0 {
			continue
		}
		if _, started := position[p.Topic]; !started {
			position[p.Topic] = len(request.Topics)
			request.Topics = append(request.Topics, kmsg.ListOffsetsRequestTopic{Topic: p.Topic})
		}
		topic := &request.Topics[position[p.Topic]]
		topic.Partitions = append(topic.Partitions, kmsg.ListOffsetsRequestTopicPartition{Partition: p.Partition, CurrentLeaderEpoch: -1, Timestamp: timestamp})
	}
	if len(request.Topics) == 0 {
		return offsets, nil
	}
	response, err := request.RequestWith(ctx, t.client)
	if err != nil {
		return nil, err
	}
	for _, topic := range response.Topics {
		for _, p := range topic.Partitions {
			if p.ErrorCode == 0 {
				offsets[partition{Topic: topic.Topic, Partition: p.Partition}] = p.Offset
			}
		}
	}
	return offsets, nil
}

// parseTopic reads TOPIC or TOPIC:0,1. A topic alone has no numbers.
func parseTopic(argument string) (topic string, numbers []int32, err error) {
	topic, list, hasList := strings.Cut(argument, ":")
	if !hasList {
		return topic, nil, nil
	}
	for word := range strings.SplitSeq(list, ",") {
		number, err := strconv.ParseUint(strings.TrimSpace(word), 10, 31)
		if err != nil {
			return "", nil, usagef("Invalid partition '%s' specified in topic arg '%s'", word, argument)
		}
		numbers = append(numbers, int32(number))
	}
	return topic, numbers, nil
}

// namedPartitions is what the --topic flags name, and the topics among them that do not exist.
func (t *tool) namedPartitions(ctx context.Context) (partitions []partition, unknown []string, err error) {
	for _, argument := range t.topics {
		topic, numbers, err := parseTopic(argument)
		if err != nil {
			return nil, nil, err
		}
		if numbers == nil {
			topics, err := t.admin.ListTopicsWithInternal(ctx, topic)
			if err != nil {
				return nil, nil, err
			}
			if numbers = topics[topic].Partitions.Numbers(); len(numbers) == 0 {
				unknown = append(unknown, topic)
			}
		}
		for _, number := range numbers {
			partitions = append(partitions, partition{Topic: topic, Partition: number})
		}
	}
	slices.SortFunc(partitions, partition.Compare)
	return slices.Compact(partitions), unknown, nil
}

func (t *tool) unknownTopic(ctx context.Context, topic string) error {
	return wire.Errorf(kerr.UnknownTopicOrPartition, "%s%s", kerr.UnknownTopicOrPartition.Description, cli.TopicHint(ctx, t.client, topic))
}
