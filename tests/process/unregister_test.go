package process

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

func TestClusterUnregister(t *testing.T) {
	t.Parallel()
	unregisterAndRestart(t, cluster.Spec{Brokers: 2, Controllers: 1}, harness.Glass(t), "cluster")
}

// unregisterAndRestart restarts every node, so that the controller has only what was stored.
func unregisterAndRestart(t *testing.T, spec cluster.Spec, tool ...string) {
	nodes := harness.Start(t, spec)
	stays, leaves := nodes.Node(1), nodes.Node(2)
	c := harness.Dial(t, stays.Address)
	topic := c.PlacedTopic([][]int32{{1, 2}})
	c.Append(topic, "a")
	unregister := func() (string, error) {
		arguments := append(tool[1:], "unregister", "--bootstrap-server", stays.Address, "--id", "2")
		output, err := exec.CommandContext(harness.Context(t), tool[0], arguments...).CombinedOutput()
		return string(output), err
	}
	require.NoError(t, leaves.Stop(harness.Context(t)))
	harness.WaitFor(t, "the live brokers", 1, func() int { return len(c.Metadata().Brokers) })
	output, err := unregister()
	require.NoError(t, err, output)
	assert.Equal(t, "Broker 2 is no longer registered.\n", output)

	require.NoError(t, stays.Stop(harness.Context(t)))
	for _, controller := range nodes.Controllers {
		require.NoError(t, controller.Stop(harness.Context(t)))
		require.NoError(t, controller.Start(harness.Context(t)))
	}
	require.NoError(t, stays.Start(harness.Context(t)))
	c = harness.Dial(t, stays.Address)
	assert.Len(t, harness.Ask(c, 2, &kmsg.DescribeClusterRequest{EndpointType: 1, IncludeFencedBrokers: true}).Brokers, 1)
	output, err = unregister()
	assert.Error(t, err)
	assert.Contains(t, output, "Broker ID 2 is not currently registered")

	require.NoError(t, leaves.Start(harness.Context(t)))
	c.AwaitISR(topic, 1, 2)
}
