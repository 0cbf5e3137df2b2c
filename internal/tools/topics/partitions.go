package topics

import (
	"cmp"
	"context"
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cli"
)

// partitionState is one row of --describe. Its two ELR lists are nil if the
// broker could not be asked for them.
type partitionState = kmsg.DescribeTopicPartitionsResponseTopicPartition

const partitionsInPage = 2000

// partitionsOf returns the partitions of each topic, in order. Only
// DescribeTopicPartitions has the Eligible Leader Replicas. A broker that does
// not serve it, such as Kafka on ZooKeeper, is described from its Metadata.
func (t *tool) partitionsOf(ctx context.Context, topics []kmsg.MetadataResponseTopic) (map[string][]partitionState, error) {
	versions, err := kmsg.NewPtrApiVersionsRequest().RequestWith(ctx, t.client)
	if err != nil {
		return nil, err
	}
	served := slices.ContainsFunc(versions.ApiKeys, func(api kmsg.ApiVersionsResponseApiKey) bool {
		return api.ApiKey == kmsg.DescribeTopicPartitions.Int16()
	})
	if !served {
		return fromMetadata(topics), nil
	}
	request := &kmsg.DescribeTopicPartitionsRequest{ResponsePartitionLimit: partitionsInPage}
	for _, topic := range topics {
		request.Topics = append(request.Topics, kmsg.DescribeTopicPartitionsRequestTopic{Topic: *topic.Topic})
	}
	partitions := map[string][]partitionState{}
	for {
		page, err := request.RequestWith(ctx, t.client)
		if err != nil {
			return nil, err
		}
		for _, topic := range page.Topics {
			if err := cli.Refusal(topic.ErrorCode, nil); err != nil {
				return nil, err
			}
			partitions[*topic.Topic] = append(partitions[*topic.Topic], topic.Partitions...)
		}
		if page.NextCursor == nil {
			return partitions, nil
		}
		request.Cursor = (*kmsg.DescribeTopicPartitionsRequestCursor)(page.NextCursor)
	}
}

func fromMetadata(topics []kmsg.MetadataResponseTopic) map[string][]partitionState {
	partitions := map[string][]partitionState{}
	for _, topic := range topics {
		var states []partitionState
		for _, partition := range topic.Partitions {
			states = append(states, partitionState{
				Partition: partition.Partition, LeaderID: partition.Leader, Replicas: partition.Replicas, ISR: partition.ISR,
			})
		}
		slices.SortFunc(states, func(a, b partitionState) int { return cmp.Compare(a.Partition, b.Partition) })
		partitions[*topic.Topic] = states
	}
	return partitions
}
