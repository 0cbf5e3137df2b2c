package protocol

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/tests/harness"
)

func endOfEpoch(c *harness.Conn, topic string, current, epoch int32) kmsg.OffsetForLeaderEpochResponseTopicPartition {
	c.T.Helper()
	return harness.Ask(c, 4, &kmsg.OffsetForLeaderEpochRequest{ReplicaID: -1, Topics: []kmsg.OffsetForLeaderEpochRequestTopic{{
		Topic:      topic,
		Partitions: []kmsg.OffsetForLeaderEpochRequestTopicPartition{{CurrentLeaderEpoch: current, LeaderEpoch: epoch}},
	}}}).Topics[0].Partitions[0]
}

// moveLeader reorders the replicas of partition 0 on the shared three brokers,
// elects the first, and connects to it.
func moveLeader(t *testing.T, topic string, replicas ...int32) *harness.Conn {
	t.Helper()
	c := harness.Dial(t, harness.Three(t).Node(replicas[0]).Address)
	harness.OK(t, c.Reassign(topic, 0, replicas).ErrorCode)
	harness.OK(t, c.Elect(harness.Preferred, topic, 0).ErrorCode)
	c.AwaitLeader(topic, replicas[0])
	return c
}

func TestLeaderEpochs(t *testing.T) {
	c := harness.Dial(t, harness.Three(t).Node(1).Address)
	topic := c.PlacedTopic([][]int32{{1, 2}})
	c.Append(topic, "a", "b")
	c = moveLeader(t, topic, 2, 1)
	c.Append(topic, "c")
	epoch := c.Partition(topic, 0).LeaderEpoch
	require.Positive(t, epoch)

	t.Run("each epoch ends where the next begins", func(t *testing.T) {
		for name, test := range map[string]struct {
			current, asked int32
			want           *kerr.Error
			epoch          int32
			end            int64
		}{
			"the first":             {epoch, 0, nil, 0, 2},
			"the current":           {epoch, epoch, nil, epoch, 3},
			"without a check":       {-1, 0, nil, 0, 2},
			"one yet to come":       {epoch, epoch + 1, nil, -1, -1},
			"none":                  {epoch, -1, nil, -1, -1},
			"from a stale client":   {epoch - 1, 0, kerr.FencedLeaderEpoch, -1, -1},
			"from a fresher client": {epoch + 1, 0, kerr.UnknownLeaderEpoch, -1, -1},
		} {
			got := endOfEpoch(c, topic, test.current, test.asked)
			harness.Code(t, test.want, got.ErrorCode, name)
			assert.Equal(t, test.epoch, got.LeaderEpoch, name)
			assert.Equal(t, test.end, got.EndOffset, name)
		}
		harness.Code(t, kerr.UnknownTopicOrPartition, endOfEpoch(c, harness.Name(t), -1, 0).ErrorCode)
	})

	t.Run("records and offsets carry their epoch", func(t *testing.T) {
		records := c.ReadAll(topic, 0)
		assert.Equal(t, []int32{0, epoch}, []int32{records[1].LeaderEpoch, records[2].LeaderEpoch})
		assert.Zero(t, listOffset(c, harness.ListOffsets(topic, 0, harness.Earliest)).LeaderEpoch)
		assert.Equal(t, epoch, listOffset(c, harness.ListOffsets(topic, 0, harness.Latest)).LeaderEpoch)
	})

	t.Run("a stale client is fenced", func(t *testing.T) {
		fetch, list := harness.Fetch(topic, 0, 0), harness.ListOffsets(topic, 0, harness.Latest)
		fetch.Topics[0].Partitions[0].CurrentLeaderEpoch = 0
		list.Topics[0].Partitions[0].CurrentLeaderEpoch = 0
		harness.Code(t, kerr.FencedLeaderEpoch, fetchOne(c, fetch).ErrorCode)
		harness.Code(t, kerr.FencedLeaderEpoch, listOffset(c, list).ErrorCode)
	})

	t.Run("a reader that went past the end of an epoch is told where it was", func(t *testing.T) {
		fetch := harness.Fetch(topic, 0, 3)
		fetch.MinBytes, fetch.MaxWaitMillis = 1, forEver
		fetch.Topics[0].Partitions[0].LastFetchedEpoch = 0
		fetched := fetchOne(c, fetch)
		harness.Code(t, nil, fetched.ErrorCode)
		assert.Equal(t, kmsg.FetchResponseTopicPartitionDivergingEpoch{Epoch: 0, EndOffset: 2}, fetched.DivergingEpoch)
	})
}
