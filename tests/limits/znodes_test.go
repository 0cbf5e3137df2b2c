//go:build external

package limits

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

func TestAChangeTooLargeForAZnodeIsRefusedAndTheControllerStays(t *testing.T) {
	t.Parallel()
	harness.GlassOnly(t, "Kafka 4 does not run on ZooKeeper")
	node := harness.Start(t, cluster.Spec{ZooKeeper: harness.ZooKeeper(t)}).Brokers[0]
	conn := harness.Dial(t, node.Address)
	topic := conn.Topic(1)

	oversized := setTopicConfig(topic, "cleanup.policy", "delete"+strings.Repeat(" ", megabyte)+",compact")
	refusal := harness.Ask(conn, 1, oversized).Resources[0]
	require.Zero(t, harness.EventsOf(t, node).Count("controller-resigned"))
	require.NotZero(t, refusal.ErrorCode)
	require.False(t, kerr.IsRetriable(kerr.ErrorForCode(refusal.ErrorCode)), "asking again cannot help")
	require.Contains(t, *refusal.ErrorMessage, "znode")
	require.Zero(t, harness.EventsOf(t, node).Count("settings-changed"))

	conn.Append(topic, "has no key, so the topic is not compacted")
	harness.OK(t, harness.Ask(conn, 1, setTopicConfig(topic, "cleanup.policy", "delete ,compact")).Resources[0].ErrorCode)
	require.Equal(t, 1, harness.EventsOf(t, node).Count("controller-active"))
}
