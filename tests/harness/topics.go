package harness

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cluster"
)

// Topic creates a topic of one replica, and returns its name once it takes writes.
// Settings are written "name=value".
func (c *Conn) Topic(partitions int32, settings ...string) string {
	c.T.Helper()
	return c.Create(NewTopic(Name(c.T), partitions, 1, settings...))
}

// PlacedTopic is Topic with the replicas of each partition given.
func (c *Conn) PlacedTopic(replicas [][]int32, settings ...string) string {
	c.T.Helper()
	return c.Create(NewPlacedTopic(Name(c.T), replicas, settings...))
}

// ReplicatedTopic is Topic with the replicas placed by the controller.
func (c *Conn) ReplicatedTopic(partitions int32, replicationFactor int16, settings ...string) string {
	c.T.Helper()
	return c.Create(NewTopic(Name(c.T), partitions, replicationFactor, settings...))
}

// NewTopic describes a topic for CreateTopics.
func NewTopic(name string, partitions int32, replicationFactor int16, settings ...string) kmsg.CreateTopicsRequestTopic {
	topic := kmsg.CreateTopicsRequestTopic{Topic: name, NumPartitions: partitions, ReplicationFactor: replicationFactor}
	for _, setting := range settings {
		key, value, _ := strings.Cut(setting, "=")
		topic.Configs = append(topic.Configs, kmsg.CreateTopicsRequestTopicConfig{Name: key, Value: &value})
	}
	return topic
}

// NewPlacedTopic is NewTopic with the replicas of each partition given.
func NewPlacedTopic(name string, replicas [][]int32, settings ...string) kmsg.CreateTopicsRequestTopic {
	topic := NewTopic(name, -1, -1, settings...)
	for partition, brokers := range replicas {
		topic.ReplicaAssignment = append(topic.ReplicaAssignment,
			kmsg.CreateTopicsRequestTopicReplicaAssignment{Partition: int32(partition), Replicas: brokers})
	}
	return topic
}

// CreateTopics sends that request, and does not wait for brokers to catch up.
func (c *Conn) CreateTopics(topics ...kmsg.CreateTopicsRequestTopic) []kmsg.CreateTopicsResponseTopic {
	c.T.Helper()
	return Ask(c, 7, &kmsg.CreateTopicsRequest{Topics: topics, TimeoutMillis: PatienceMillis}).Topics
}

// Create creates a topic, and returns its name once it takes writes. Like an admin
// client, it asks again if the controller was deposed before it knew the outcome.
func (c *Conn) Create(topic kmsg.CreateTopicsRequestTopic) string {
	c.T.Helper()
	inDoubt := false
	Wait(c.T, func() error {
		created := c.CreateTopics(topic)[0]
		if created.ErrorCode == kerr.NotController.Code {
			inDoubt = true
			return kerr.NotController
		}
		if !inDoubt || created.ErrorCode != kerr.TopicAlreadyExists.Code {
			OK(c.T, created.ErrorCode, created.ErrorMessage)
		}
		return nil
	})
	c.AwaitLeaders(topic.Topic)
	return topic.Topic
}

// Metadata asks about some topics, and creates none.
func (c *Conn) Metadata(topics ...string) *kmsg.MetadataResponse {
	c.T.Helper()
	request := &kmsg.MetadataRequest{Topics: []kmsg.MetadataRequestTopic{}}
	for _, topic := range topics {
		request.Topics = append(request.Topics, kmsg.MetadataRequestTopic{Topic: &topic})
	}
	response := Ask(c, 12, request)
	for _, topic := range response.Topics {
		slices.SortFunc(topic.Partitions, func(a, b kmsg.MetadataResponseTopicPartition) int {
			return cmp.Compare(a.Partition, b.Partition)
		})
	}
	return response
}

// Partition returns what this broker says of a partition. If it says nothing, the
// leader is -1.
func (c *Conn) Partition(topic string, partition int) kmsg.MetadataResponseTopicPartition {
	c.T.Helper()
	if partitions := c.Metadata(topic).Topics[0].Partitions; partition < len(partitions) {
		return partitions[partition]
	}
	return kmsg.MetadataResponseTopicPartition{Leader: -1}
}

// AwaitLeaders waits until this broker names a leader for each partition of a
// topic, and each of those leaders serves.
func (c *Conn) AwaitLeaders(topic string) {
	c.T.Helper()
	ctx := Context(c.T)
	Wait(c.T, func() error {
		metadata := c.Metadata(topic)
		if err := kerr.ErrorForCode(metadata.Topics[0].ErrorCode); err != nil {
			return err
		}
		addresses := map[int32]string{}
		for _, broker := range metadata.Brokers {
			addresses[broker.NodeID] = fmt.Sprint(broker.Host, ":", broker.Port)
		}
		for _, partition := range metadata.Topics[0].Partitions {
			response, err := cluster.Request(ctx, addresses[partition.Leader], ListOffsets(topic, partition.Partition, Latest))
			if err == nil {
				err = kerr.ErrorForCode(response.(*kmsg.ListOffsetsResponse).Topics[0].Partitions[0].ErrorCode)
			}
			if err != nil {
				return fmt.Errorf("leader %d of %s-%d: %w", partition.Leader, topic, partition.Partition, err)
			}
		}
		return nil
	})
}

// Client returns a franz-go client for the rest of the test.
func Client(t testing.TB, addresses []string, options ...kgo.Opt) *kgo.Client {
	t.Helper()
	client, err := kgo.NewClient(append([]kgo.Opt{kgo.SeedBrokers(addresses...)}, options...)...)
	require.NoError(t, err)
	t.Cleanup(client.Close)
	return client
}
