package protocol

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/tests/harness"
)

func TestARefusalNamesTheLeader(t *testing.T) {
	three := harness.Three(t)
	former, outsider := harness.Dial(t, three.Node(1).Address), harness.Dial(t, three.Node(3).Address)
	topic := former.PlacedTopic([][]int32{{1, 2}})
	harness.OK(t, former.Reassign(topic, 0, []int32{2, 1}).ErrorCode)
	harness.OK(t, former.Elect(harness.Preferred, topic, 0).ErrorCode)
	former.AwaitLeader(topic, 2)
	outsider.AwaitLeader(topic, 2)
	described := former.Metadata(topic).Topics[0]
	epoch := described.Partitions[0].LeaderEpoch
	assertAddress := func(broker kmsg.FetchResponseBroker) {
		assert.Equal(t, "2 "+three.Node(2).Address+" b", fmt.Sprintf("%d %s:%d %s", broker.NodeID, broker.Host, broker.Port, *broker.Rack))
	}

	for c, fetchError := range map[*harness.Conn]*kerr.Error{former: kerr.FencedLeaderEpoch, outsider: kerr.NotLeaderForPartition} {
		// Kafka's image is a moment ahead of its replicas.
		produce := harness.Produce(topic, 0, harness.NewBatch("a").Bytes())
		fetch := harness.Fetch(topic, 0, 0)
		fetch.Topics[0].TopicID, fetch.Topics[0].Partitions[0].CurrentLeaderEpoch = described.TopicID, 0
		harness.WaitFor(t, "the error", fetchError.Code, func() int16 { return harness.Ask(c, 16, fetch).Topics[0].Partitions[0].ErrorCode })

		produced := harness.Ask(c, 10, produce)
		harness.Code(t, kerr.NotLeaderForPartition, produced.Topics[0].Partitions[0].ErrorCode)
		assert.Equal(t, kmsg.ProduceResponseTopicPartitionCurrentLeader{LeaderID: 2, LeaderEpoch: epoch},
			produced.Topics[0].Partitions[0].CurrentLeader)
		require.Len(t, produced.Brokers, 1)
		assertAddress(kmsg.FetchResponseBroker(produced.Brokers[0]))

		fetched := harness.Ask(c, 16, fetch)
		assert.Equal(t, kmsg.FetchResponseTopicPartitionCurrentLeader{LeaderID: 2, LeaderEpoch: epoch},
			fetched.Topics[0].Partitions[0].CurrentLeader)
		require.Len(t, fetched.Brokers, 1)
		assertAddress(fetched.Brokers[0])

		// Java refuses a field that the version does not have.
		assert.Empty(t, harness.Ask(c, 9, produce).Brokers)
		assert.EqualValues(t, -1, harness.Ask(c, 15, fetch).Topics[0].Partitions[0].CurrentLeader.LeaderID)
	}

	accepted := harness.Ask(harness.Dial(t, three.Node(2).Address), 10, harness.Produce(topic, 0, harness.NewBatch("a").Bytes()))
	assert.EqualValues(t, -1, accepted.Topics[0].Partitions[0].CurrentLeader.LeaderID)
	assert.Empty(t, accepted.Brokers)
}
