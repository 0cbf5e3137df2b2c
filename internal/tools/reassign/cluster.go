package reassign

import (
	"context"
	"errors"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/metadata"
	"glassbroker/internal/cli"
)

type move = kmsg.ListPartitionReassignmentsResponseTopicPartition

// underWay asks for every reassignment, which kadm has no way to say.
func (t *tool) underWay(ctx context.Context) (map[metadata.TopicPartition]move, error) {
	response, err := kmsg.NewPtrListPartitionReassignmentsRequest().RequestWith(ctx, t.client)
	if err != nil {
		return nil, err
	}
	moves := map[metadata.TopicPartition]move{}
	for _, topic := range response.Topics {
		for _, p := range topic.Partitions {
			moves[metadata.TopicPartition{Topic: topic.Topic, Partition: p.Partition}] = p
		}
	}
	return moves, cli.Refusal(response.ErrorCode, response.ErrorMessage)
}

// describe returns the live brokers and these topics, all of which must exist.
func (t *tool) describe(ctx context.Context, topics []string) (kadm.Metadata, error) {
	cluster, err := t.admin.Metadata(ctx, topics...)
	for _, topic := range cluster.Topics.Sorted() {
		if errors.Is(topic.Err, kerr.UnknownTopicOrPartition) {
			return cluster, errors.New(cli.Exception(topic.Err, "Topic "+topic.Topic+" not found."))
		} else if topic.Err != nil {
			return cluster, topic.Err
		}
	}
	return cluster, err
}

// folders lists each broker's data folders. A broker that does not answer is left out.
func (t *tool) folders(ctx context.Context, cluster kadm.Metadata) kadm.DescribedAllLogDirs {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	all := kadm.DescribedAllLogDirs{}
	for _, broker := range cluster.Brokers {
		if described, err := t.admin.DescribeBrokerLogDirs(ctx, broker.NodeID, cluster.Topics.TopicsSet()); err == nil {
			all[broker.NodeID] = described
		}
	}
	return all
}

// present is where a partition is now.
func present(p kadm.PartitionDetail, folders kadm.DescribedAllLogDirs) placement {
	now := placement{Topic: p.Topic, Partition: &p.Partition, Replicas: p.Replicas}
	for _, broker := range p.Replicas {
		folder := anyFolder
		if found, ok := folders[broker].LookupPartition(p.Topic, p.Partition); ok {
			folder = found.Dir
		}
		now.LogDirs = append(now.LogDirs, folder)
	}
	return now
}

// alter starts each move, or cancels one that has no replicas. It returns a line for each refusal.
func (t *tool) alter(ctx context.Context, moves plan) (refusals []string, err error) {
	request := kmsg.NewPtrAlterPartitionAssignmentsRequest()
	request.AllowReplicationFactorChange = !t.keepFactor
	for i, p := range moves {
		if i == 0 || p.Topic != moves[i-1].Topic {
			request.Topics = append(request.Topics, kmsg.AlterPartitionAssignmentsRequestTopic{Topic: p.Topic})
		}
		topic := &request.Topics[len(request.Topics)-1]
		topic.Partitions = append(topic.Partitions, kmsg.AlterPartitionAssignmentsRequestTopicPartition{Partition: *p.Partition, Replicas: p.Replicas})
	}
	response, err := request.RequestWith(ctx, t.client)
	if err != nil {
		return nil, err
	}
	for _, topic := range response.Topics {
		for _, p := range topic.Partitions {
			if err := cli.Refusal(p.ErrorCode, p.ErrorMessage); err != nil {
				refusals = append(refusals, metadata.TopicPartition{Topic: topic.Topic, Partition: p.Partition}.String()+": "+cli.Message(err, ""))
			}
		}
	}
	return refusals, cli.Refusal(response.ErrorCode, response.ErrorMessage)
}
