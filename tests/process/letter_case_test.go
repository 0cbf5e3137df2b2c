package process

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

func TestOrdersBesideOrdersDependsOnTheDisk(t *testing.T) {
	t.Parallel()
	harness.GlassOnly(t, "it does not look at its disk")
	node := harness.Start(t, cluster.Spec{}).Node(1)
	conn := harness.Dial(t, node.Address)
	conn.Append(conn.Create(harness.NewTopic("orders", 1, 1)), "small")

	inCapitals := filepath.Join(node.DataDir(), ".LOCK")
	if _, err := os.Stat(inCapitals); err != nil {
		assert.Zero(t, conn.Append(conn.Create(harness.NewTopic("ORDERS", 1, 1)), "large"), "this disk keeps the two apart")

		// From here on it answers the broker's question as a Mac's disk does.
		require.NoError(t, node.Stop(harness.Context(t)))
		require.NoError(t, os.Link(filepath.Join(node.DataDir(), ".lock"), inCapitals))
		require.NoError(t, node.Start(harness.Context(t)))
		conn = harness.Dial(t, node.Address)
	}
	refused := conn.CreateTopics(harness.NewTopic("Orders", 1, 1))[0]
	require.True(t, harness.Code(t, kerr.InvalidTopicException, refused.ErrorCode))
	assert.Contains(t, *refused.ErrorMessage, "the disk of broker 1 ignores case")
}
