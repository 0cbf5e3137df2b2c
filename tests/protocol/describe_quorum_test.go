package protocol

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/tests/harness"
)

func describeQuorum(topic string, partition int32) *kmsg.DescribeQuorumRequest {
	return &kmsg.DescribeQuorumRequest{Topics: []kmsg.DescribeQuorumRequestTopic{
		{Topic: topic, Partitions: []kmsg.DescribeQuorumRequestTopicPartition{{Partition: partition}}},
	}}
}

func TestAnyBrokerDescribesTheQuorum(t *testing.T) {
	cluster := harness.Three(t)
	controller := cluster.Controllers[0]
	for _, address := range append(cluster.Addresses(), controller.ControllerAddress) {
		for version := range int16(3) {
			response := harness.Ask(harness.Dial(t, address), version, describeQuorum("__cluster_metadata", 0))
			harness.OK(t, response.ErrorCode)
			log := response.Topics[0].Partitions[0]
			harness.OK(t, log.ErrorCode)
			assert.Equal(t, controller.ID, log.LeaderID)
			require.Len(t, log.CurrentVoters, 1)
			assert.Positive(t, log.HighWatermark)
			assert.GreaterOrEqual(t, log.CurrentVoters[0].LogEndOffset, log.HighWatermark)
			var observers []int32
			for _, observer := range log.Observers {
				observers = append(observers, observer.ReplicaID)
			}
			assert.ElementsMatch(t, []int32{1, 2, 3}, observers)
			if version == 2 {
				require.Len(t, response.Nodes, 1)
				assert.Equal(t, "CONTROLLER", response.Nodes[0].Listeners[0].Name)
			}
		}
	}
}

func TestOnlyTheMetadataLogHasAQuorum(t *testing.T) {
	c := harness.Dial(t, harness.Broker(t).Address)
	for _, request := range []*kmsg.DescribeQuorumRequest{describeQuorum("orders", 0), describeQuorum("__cluster_metadata", 1)} {
		harness.Code(t, kerr.UnknownTopicOrPartition, harness.Ask(c, 2, request).Topics[0].Partitions[0].ErrorCode)
	}
}
