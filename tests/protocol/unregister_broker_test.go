package protocol

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

func unregister(c *harness.Conn, id int32) int16 {
	return harness.Ask(c, 0, &kmsg.UnregisterBrokerRequest{BrokerID: id}).ErrorCode
}

func TestAnUnregisteredBrokerIsForgottenAndMayComeBack(t *testing.T) {
	t.Parallel()
	brokers := harness.Start(t, cluster.Spec{Brokers: 2, Controllers: 1})
	c := harness.Dial(t, brokers.Node(1).Address)
	shared, alone := c.PlacedTopic([][]int32{{1, 2}}), c.PlacedTopic([][]int32{{2}})
	harness.Dial(t, brokers.Node(2).Address).Append(alone, "the only copy")
	registered := func() int {
		return len(harness.Ask(c, 2, &kmsg.DescribeClusterRequest{EndpointType: 1, IncludeFencedBrokers: true}).Brokers)
	}
	eligible := func() int {
		request := &kmsg.DescribeTopicPartitionsRequest{
			Topics: []kmsg.DescribeTopicPartitionsRequestTopic{{Topic: alone}}, ResponsePartitionLimit: 1,
		}
		return len(harness.Ask(c, 0, request).Topics[0].Partitions[0].EligibleLeaderReplicas)
	}
	require.NoError(t, brokers.Node(2).Stop(harness.Context(t)))
	harness.WaitFor(t, "the live brokers", 1, func() int { return len(c.Metadata().Brokers) })
	harness.WaitFor(t, "the ELR", 1, eligible)
	assert.Equal(t, 2, registered())

	harness.OK(t, unregister(c, 2))
	harness.WaitFor(t, "the registered brokers", 1, registered)
	assert.Equal(t, 1, eligible())
	harness.Code(t, kerr.BrokerIDNotRegistered, unregister(c, 2))
	harness.Code(t, kerr.InvalidReplicaAssignment, c.CreateTopics(harness.NewPlacedTopic(harness.Name(t), [][]int32{{1, 2}}))[0].ErrorCode)
	assert.Equal(t, []int32{1, 2}, c.Partition(shared, 0).Replicas)
	assert.Equal(t, []int32{2}, c.Partition(shared, 0).OfflineReplicas)
	c.Append(shared, "written meanwhile")

	require.NoError(t, brokers.Node(2).Start(harness.Context(t)))
	c.AwaitISR(shared, 1, 2)
	back := harness.Dial(t, brokers.Node(2).Address)
	back.AwaitLeader(alone, 2)
	harness.WaitFor(t, "its records", 1, func() int64 { return back.Fetch(alone, 0).HighWatermark })
}

func TestABrokerThatIsAliveStaysRegistered(t *testing.T) {
	harness.GlassOnly(t, "Kafka unregisters a broker that is running")
	c := connect(t)
	harness.Code(t, kerr.InvalidRequest, unregister(c, 1))
	assert.Len(t, c.Metadata().Brokers, 1)
}
