package protocol

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/tests/harness"
)

func producersOf(topic string, partitions ...int32) *kmsg.DescribeProducersRequest {
	return &kmsg.DescribeProducersRequest{Topics: []kmsg.DescribeProducersRequestTopic{{Topic: topic, Partitions: partitions}}}
}

func describeProducers(c *harness.Conn, topic string, partition int32) kmsg.DescribeProducersResponseTopicPartition {
	c.T.Helper()
	return harness.Ask(c, 0, producersOf(topic, partition)).Topics[0].Partitions[0]
}

func TestDescribeProducers(t *testing.T) {
	three := harness.Three(t)
	leader, follower := harness.Dial(t, three.Node(1).Address), harness.Dial(t, three.Node(2).Address)
	topic := leader.PlacedTopic([][]int32{{1, 2}})
	leader.Append(topic, "from no producer")
	assert.Empty(t, describeProducers(leader, topic, 0).ActiveProducers)

	one, other := leader.ProducerID(), leader.ProducerID()
	lastOfOne, lastOfOther := harness.NewBatch("b", "c").From(one, 0, 1), harness.NewBatch("d").From(other, 3, 0)
	for _, batch := range []harness.Batch{harness.NewBatch("a").From(one, 0, 0), lastOfOne, lastOfOther} {
		harness.OK(t, leader.Produce(topic, batch).ErrorCode)
	}
	want := []kmsg.DescribeProducersResponseTopicPartitionActiveProducer{
		{ProducerID: one, LastSequence: 2, LastTimestamp: lastOfOne.MaxTimestamp, CoordinatorEpoch: -1, CurrentTxnStartOffset: -1},
		{ProducerID: other, ProducerEpoch: 3, LastTimestamp: lastOfOther.MaxTimestamp, CoordinatorEpoch: -1, CurrentTxnStartOffset: -1},
	}
	assert.ElementsMatch(t, want, describeProducers(leader, topic, 0).ActiveProducers)
	assert.ElementsMatch(t, want, describeProducers(follower, topic, 0).ActiveProducers)

	harness.Code(t, kerr.UnknownTopicOrPartition, describeProducers(leader, topic, 1).ErrorCode)
	harness.Code(t, kerr.UnknownTopicOrPartition, describeProducers(leader, harness.Name(t), 0).ErrorCode)
	harness.Code(t, kerr.InvalidTopicException, describeProducers(leader, "not a name", 0).ErrorCode)
	outsider := harness.Dial(t, three.Node(3).Address)
	outsider.AwaitLeaders(topic)
	harness.Code(t, kerr.NotLeaderForPartition, describeProducers(outsider, topic, 0).ErrorCode)
}
