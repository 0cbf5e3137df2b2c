package process

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

func TestWipingEachVoterLosesNoTopic(t *testing.T) {
	t.Parallel()
	c := layout(onRaft).start(t, cluster.Spec{Controllers: 3})
	broker := c.Node(1)
	conn := dial(t, broker)
	topics := []string{conn.Topic(1)}
	write(t, c, topics[0], "a")

	for _, voter := range c.Controllers {
		require.NoError(t, voter.Wipe())
		topics = append(topics, createDespiteFailover(conn, broker.ID))
		start(t, voter)
		awaitCaughtUp(conn, voter.ID)
	}

	// No voter has the disk that it began with, and the broker forgets what it knew.
	for _, node := range c.Nodes() {
		node.Kill()
	}
	require.NoError(t, c.Start(harness.Context(t)))
	awaitTopics(dial(t, broker), topics)
	assert.Equal(t, []string{"a"}, harness.Values(read(t, c, topics[0], 1)))
}

// awaitCaughtUp waits until a voter has all that the quorum had committed.
func awaitCaughtUp(c *harness.Conn, voter int32) {
	c.T.Helper()
	request := &kmsg.DescribeQuorumRequest{Topics: []kmsg.DescribeQuorumRequestTopic{{
		Topic: "__cluster_metadata", Partitions: []kmsg.DescribeQuorumRequestTopicPartition{{}},
	}}}
	harness.Wait(c.T, func() error {
		response := harness.Ask(c, 0, request)
		if err := kerr.ErrorForCode(response.ErrorCode); err != nil {
			return err
		}
		quorum := response.Topics[0].Partitions[0]
		for _, state := range quorum.CurrentVoters {
			if state.ReplicaID == voter && quorum.HighWatermark > 0 && state.LogEndOffset >= quorum.HighWatermark {
				return nil
			}
		}
		return fmt.Errorf("voter %d is behind: %+v", voter, quorum)
	})
}
