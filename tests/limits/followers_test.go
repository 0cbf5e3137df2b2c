package limits

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

// startPair starts two brokers and a controller that never give up on a silent follower.
func startPair(t *testing.T, settings ...string) *cluster.Cluster {
	harness.GlassOnly(t, "its limits are different")
	settings = append([]string{"broker.session.timeout.ms=3600000", "replica.lag.time.max.ms=3600000"}, settings...)
	return harness.Start(t, cluster.Spec{Brokers: 2, Controllers: 1, Settings: settingsOf(settings)})
}

func TestAFetchWithAMadeUpBrokerEpochDoesNotShutTheFollowerOut(t *testing.T) {
	t.Parallel()
	c := startPair(t)
	conn := harness.Dial(t, c.Node(1).Address)
	topic := conn.PlacedTopic([][]int32{{1, 2}})
	fetchAsBroker2 := func() {
		fetch := harness.Fetch(topic, 0, 0)
		fetch.Topics[0].TopicID = conn.Metadata(topic).Topics[0].TopicID
		fetch.ReplicaState.ID, fetch.ReplicaState.Epoch = 2, math.MaxInt64
		harness.Ask(conn, 15, fetch) // the leader may answer or refuse
	}

	fetchAsBroker2()
	conn.Append(topic, "acknowledged only if the real follower's fetches count")

	require.NoError(t, c.Node(2).Stop(harness.Context(t)))
	conn.AwaitISR(topic, 1)
	fetchAsBroker2()
	require.NoError(t, c.Node(2).Start(harness.Context(t)))
	conn.AwaitISR(topic, 1, 2)
}

func TestProducersThatVanishWhileWaitingForAFollowerLeaveNothing(t *testing.T) {
	t.Parallel()
	const producers = 10
	c := startPair(t, smallAccount...)
	leader := &capped{Node: c.Node(1), t: t}
	conn := leader.dial()
	topic := conn.PlacedTopic([][]int32{{1, 2}})
	require.NoError(t, c.Node(2).Freeze(harness.Context(t)))

	endless := harness.Produce(topic, 0, harness.NewBatch(strings.Repeat(".", 900_000)).Bytes())
	endless.Version, endless.TimeoutMillis = harness.ProduceVersion, math.MaxInt32
	vanish := leader.flood(producers, frameOf(endless))
	leader.awaitConnections("trouble", producers)
	vanish()
	leader.awaitConnections("trouble", 0)
	leader.awaitRoomFor(63 * megabyte)

	// Only the waiting was dropped. What was appended is committed like any record.
	require.NoError(t, c.Node(2).Thaw())
	harness.WaitFor(t, "the high watermark", producers, func() int64 { return conn.Offset(topic, harness.Latest) })
}
