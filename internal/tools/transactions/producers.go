package transactions

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
	"glassbroker/internal/cli"
)

// scope is the replicas to look at. What is nil does not narrow it, and with no broker each partition's leader is asked.
type scope struct {
	topic     *string
	partition *int32
	broker    *int32
}

func addPartitionFlags(command *cobra.Command, note string) {
	command.Flags().String("topic", "", "the topic's `NAME`"+note)
	command.Flags().Int32("partition", 0, "the partition's `NUMBER`"+note)
}

func scopeOf(command *cobra.Command) scope {
	flags := command.Flags()
	return scope{
		topic:     given(command, "topic", flags.GetString),
		partition: given(command, "partition", flags.GetInt32),
		broker:    given(command, "broker-id", flags.GetInt32),
	}
}

func given[T any](command *cobra.Command, flag string, get func(string) (T, error)) *T {
	value, err := get(flag)
	if err != nil || !command.Flags().Changed(flag) {
		return nil
	}
	return &value
}

// only is the partition of a scope that has both a topic and a number.
func (s scope) only() metadata.TopicPartition {
	return metadata.TopicPartition{Topic: *s.topic, Partition: *s.partition}
}

// producer is what one partition remembers about one producer id.
type producer struct {
	metadata.TopicPartition
	kmsg.DescribeProducersResponseTopicPartitionActiveProducer
}

func describeProducersCommand(connection *cli.Connection) *cobra.Command {
	command := subCommand("describe-producers", "Show the producers that a partition remembers, and where their open transactions begin",
		"--topic orders --partition 0")
	addPartitionFlags(command, " (required)")
	command.Flags().Int32("broker-id", 0, "ask the replica on the broker with this `ID`, and not the leader")
	command.RunE = func(*cobra.Command, []string) error {
		if err := required(command, "topic", "partition"); err != nil {
			return err
		}
		return connected(command, connection, func(ctx context.Context, t *tool) error { return t.printProducers(ctx, scopeOf(command)) })
	}
	return command
}

func (t *tool) printProducers(ctx context.Context, s scope) error {
	producers, err := t.producers(ctx, s)
	if err != nil {
		asked := "leader"
		if s.broker != nil {
			asked = fmt.Sprint("broker ", *s.broker)
		}
		return failed(fmt.Sprintf("describe producers for partition %s on %s", s.only(), asked), err)
	}
	var rows [][]any
	for _, p := range producers {
		var start any = none
		if p.CurrentTxnStartOffset >= 0 {
			start = p.CurrentTxnStartOffset
		}
		rows = append(rows, []any{p.ProducerID, p.ProducerEpoch, p.CoordinatorEpoch, p.LastSequence, p.LastTimestamp, start})
	}
	t.printTable([]any{"ProducerId", "ProducerEpoch", "LatestCoordinatorEpoch", "LastSequence", "LastTimestamp", "CurrentTransactionStartOffset"}, rows)
	return nil
}

// producers lists those of every partition in a scope, in order.
func (t *tool) producers(ctx context.Context, s scope) ([]producer, error) {
	partitions, err := t.partitions(ctx, s)
	if err != nil || len(partitions) == 0 {
		return nil, err
	}
	request := kmsg.NewPtrDescribeProducersRequest()
	for _, topic := range partitions.Sorted() {
		request.Topics = append(request.Topics, kmsg.DescribeProducersRequestTopic{Topic: topic.Topic, Partitions: topic.Partitions})
	}
	var asked kmsg.Requestor = t.client
	if s.broker != nil {
		asked = t.client.Broker(int(*s.broker))
	}
	response, err := request.RequestWith(ctx, asked)
	if err != nil {
		return nil, err
	}
	var all []producer
	for _, topic := range response.Topics {
		for _, partition := range topic.Partitions {
			name := metadata.TopicPartition{Topic: topic.Topic, Partition: partition.Partition}
			if err := cli.Refusal(partition.ErrorCode, partition.ErrorMessage); err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			for _, active := range partition.ActiveProducers {
				all = append(all, producer{name, active})
			}
		}
	}
	slices.SortFunc(all, func(a, b producer) int {
		return cmp.Or(cmp.Compare(a.Topic, b.Topic), cmp.Compare(a.Partition, b.Partition), cmp.Compare(a.ProducerID, b.ProducerID))
	})
	return all, nil
}

// partitions finds what a scope covers. It reports at once a name that stands for
// nothing, where Kafka's tool would ask again until its time was up.
func (t *tool) partitions(ctx context.Context, s scope) (kadm.TopicsSet, error) {
	var topics []string // none means all, the internal ones too
	if s.topic != nil {
		topics = append(topics, *s.topic)
	}
	cluster, err := t.admin.Metadata(ctx, topics...)
	if err != nil {
		return nil, err
	}
	if brokers := cluster.Brokers.NodeIDs(); s.broker != nil && !slices.Contains(brokers, *s.broker) {
		return nil, fmt.Errorf("--broker-id %d is not one of the live brokers %s", *s.broker, events.Text(brokers))
	}
	found := kadm.TopicsSet{}
	for name, topic := range cluster.Topics {
		if err := s.check(ctx, t.client, topic); err != nil {
			return nil, err
		}
		for number, partition := range topic.Partitions {
			if (s.partition == nil || *s.partition == number) && (s.broker == nil || slices.Contains(partition.Replicas, *s.broker)) {
				found.Add(name, number)
			}
		}
	}
	return found, nil
}

func (s scope) check(ctx context.Context, client *kgo.Client, topic kadm.TopicDetail) error {
	if errors.Is(topic.Err, kerr.UnknownTopicOrPartition) {
		return fmt.Errorf("the topic %q does not exist.%s", topic.Topic, cli.TopicHint(ctx, client, topic.Topic))
	}
	if topic.Err != nil || s.partition == nil {
		return topic.Err
	}
	partition, exists := topic.Partitions[*s.partition]
	if !exists {
		return fmt.Errorf("%s has only partitions 0 to %d", topic.Topic, len(topic.Partitions)-1)
	}
	if s.broker != nil && !slices.Contains(partition.Replicas, *s.broker) {
		return fmt.Errorf("the replicas of %s are on brokers %s", s.only(), events.Text(partition.Replicas))
	}
	return nil
}
