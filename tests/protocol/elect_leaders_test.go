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

func TestElectLeadersErrors(t *testing.T) {
	c := connect(t)
	topic := c.Topic(1)
	for _, kind := range []int8{harness.Preferred, harness.Unclean} {
		harness.Code(t, kerr.ElectionNotNeeded, c.Elect(kind, topic, 0).ErrorCode)
		harness.Code(t, kerr.UnknownTopicOrPartition, c.Elect(kind, topic, 1).ErrorCode)
		harness.Code(t, kerr.UnknownTopicOrPartition, c.Elect(kind, harness.Name(t), 0).ErrorCode)
	}
	unknownKind := &kmsg.ElectLeadersRequest{
		ElectionType: 9, TimeoutMillis: harness.PatienceMillis, Topics: []kmsg.ElectLeadersRequestTopic{{Topic: topic, Partitions: []int32{0}}},
	}
	harness.Code(t, kerr.InvalidRequest, harness.Ask(c, 2, unknownKind).ErrorCode)
}

func TestAnElectionInAllPartitionsReportsThoseThatNeededOne(t *testing.T) {
	c := harness.Dial(t, harness.Three(t).Node(3).Address)
	topic := c.PlacedTopic([][]int32{{1, 2}, {1, 2}})
	harness.OK(t, c.Reassign(topic, 0, []int32{2, 1}).ErrorCode)

	var elected []kmsg.ElectLeadersResponseTopicPartition
	for _, result := range harness.Ask(c, 2, kmsg.NewPtrElectLeadersRequest()).Topics {
		if result.Topic == topic {
			elected = result.Partitions
		}
	}
	assert.Equal(t, []kmsg.ElectLeadersResponseTopicPartition{{Partition: 0}}, elected)
	c.AwaitLeader(topic, 2)
}

func TestAPartitionWhoseReplicasAreDown(t *testing.T) {
	t.Parallel()
	brokers := harness.Start(t, cluster.Spec{Brokers: 3, Controllers: 1})
	c := harness.Dial(t, brokers.Node(3).Address)
	topic := c.PlacedTopic([][]int32{{1, 2}}, "min.insync.replicas=2")
	loose := c.PlacedTopic([][]int32{{1, 2}})
	stop := func(id int32) { require.NoError(t, brokers.Node(id).Stop(harness.Context(t))) }

	stop(1)
	c.AwaitLeader(topic, 2)
	harness.Code(t, kerr.PreferredLeaderNotAvailable, c.Elect(harness.Preferred, topic, 0).ErrorCode)
	leader := harness.Dial(t, brokers.Node(2).Address)
	harness.Code(t, kerr.NotEnoughReplicas, leader.Produce(topic, harness.NewBatch("refused")).ErrorCode)
	oneAck := harness.Produce(topic, 0, harness.NewBatch("only on 2").Bytes())
	oneAck.Acks = 1
	assert.Zero(t, harness.Ask(leader, harness.ProduceVersion, oneAck).Topics[0].Partitions[0].BaseOffset)
	assert.Zero(t, leader.Offset(topic, harness.Latest), "under the minimum the high watermark stands still")
	harness.Code(t, nil, leader.Fetch(topic, 1).ErrorCode, "an offset between the high watermark and the end is in range")

	stop(2)
	harness.WaitFor(t, "the live brokers", 1, func() int { return len(c.Metadata().Brokers) })
	offline := c.Partition(topic, 0)
	harness.Code(t, kerr.LeaderNotAvailable, offline.ErrorCode)
	assert.EqualValues(t, -1, offline.Leader)
	assert.Empty(t, offline.ISR)
	assert.Equal(t, []int32{1, 2}, offline.OfflineReplicas)
	harness.Code(t, nil, describePartitions(c, 1, nil, topic).Topics[0].Partitions[0].ErrorCode)
	assert.Len(t, harness.Ask(c, 2, &kmsg.DescribeClusterRequest{EndpointType: 1, IncludeFencedBrokers: true}).Brokers, 3)
	harness.Code(t, kerr.EligibleLeadersNotAvailable, c.Elect(harness.Unclean, topic, 0).ErrorCode)
	harness.Code(t, kerr.InvalidReplicaAssignment, c.CreateTopics(harness.NewPlacedTopic("all-down", [][]int32{{1, 2}}))[0].ErrorCode)
	assert.Equal(t, []int32{3}, c.Partition(c.ReplicatedTopic(1, 3), 0).ISR, "brokers that are down may hold new replicas")

	require.NoError(t, brokers.Node(1).Start(harness.Context(t)))
	c.AwaitLeader(topic, 1) // it left an ISR that then committed nothing
	harness.Code(t, kerr.PreferredLeaderNotAvailable, c.Elect(harness.Preferred, loose, 0).ErrorCode, "it is in neither the ISR nor the ELR")
	harness.Code(t, nil, c.Elect(harness.Unclean, loose, 0).ErrorCode)
	awaitElection(c, loose, "leader 1, ISR [1], ELR [], last known []")
}
