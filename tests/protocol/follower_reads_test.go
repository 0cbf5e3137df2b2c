package protocol

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

func fetchFromRack(c *harness.Conn, topic, rack string, offset int64) kmsg.FetchResponseTopicPartition {
	request := harness.Fetch(topic, 0, offset)
	request.Rack = rack
	return fetchOne(c, request)
}

// Brokers 1, 2 and 3 are on racks a, b and c.
func TestALeaderSendsAConsumerToTheFollowerOnItsRack(t *testing.T) {
	t.Parallel()
	three := harness.Three(t)
	leader, follower := harness.Dial(t, three.Node(1).Address), harness.Dial(t, three.Node(2).Address)
	topic := leader.PlacedTopic([][]int32{{1, 2}})
	leader.Append(topic, "a")

	// It does not wait for records that it will not send.
	request := harness.Fetch(topic, 0, 1)
	request.Rack, request.MinBytes, request.MaxWaitMillis = "b", 1, 10*harness.PatienceMillis
	assert.EqualValues(t, 2, fetchOne(leader, request).PreferredReadReplica)
	sent := fetchFromRack(leader, topic, "b", 0)
	harness.OK(t, sent.ErrorCode)
	assert.EqualValues(t, 2, sent.PreferredReadReplica)
	assert.EqualValues(t, 1, sent.HighWatermark)
	assert.Empty(t, sent.RecordBatches)

	for _, rack := range []string{"", "a", "c", "unknown"} {
		served := fetchFromRack(leader, topic, rack, 0)
		assert.EqualValues(t, -1, served.PreferredReadReplica, rack)
		assert.Len(t, harness.Records(t, served), 1, rack)
	}
	beyond := fetchFromRack(leader, topic, "b", 2)
	harness.Code(t, kerr.OffsetOutOfRange, beyond.ErrorCode)
	assert.EqualValues(t, -1, beyond.PreferredReadReplica)

	// The follower sends nobody on, and wakes a parked fetch when its high watermark moves.
	request.Rack = "a"
	parked := harness.Begin(follower, harness.FetchVersion, request)
	leader.Append(topic, "b")
	woken := parked().Topics[0].Partitions[0]
	assert.EqualValues(t, -1, woken.PreferredReadReplica)
	assert.Equal(t, []string{"b"}, harness.Values(harness.Records(t, woken)))
}

func TestNoConsumerIsSentToAFollowerOutsideTheISR(t *testing.T) {
	t.Parallel()
	brokers := harness.Start(t, cluster.Spec{Brokers: 2, Controllers: 1, Racks: []string{"a", "b"},
		Settings: map[string]string{"replica.selector.class": "org.apache.kafka.common.replica.RackAwareReplicaSelector"}})
	leader := harness.Dial(t, brokers.Node(1).Address)
	topic := leader.PlacedTopic([][]int32{{1, 2}})
	leader.Append(topic, "a")
	assert.EqualValues(t, 2, fetchFromRack(leader, topic, "b", 0).PreferredReadReplica)

	assert.NoError(t, brokers.Node(2).Stop(harness.Context(t)))
	leader.AwaitISR(topic, 1)
	harness.WaitFor(t, "the leader's own records", 1, func() int { return len(harness.Records(t, fetchFromRack(leader, topic, "b", 0))) })
}
