package limits

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

func TestABrokerWithAFullDiskStartsServesReadsAndDeletesATopic(t *testing.T) {
	t.Parallel()
	harness.GlassOnly(t, "its disk is replaced when it is built")
	binary := buildWithSmallDisk(t)
	settings := map[string]string{
		"broker.session.timeout.ms": "3000", // a killed broker waits for its old session to end
		// The stored high watermarks stay behind, as they do when there is no room for them.
		"replica.high.watermark.checkpoint.interval.ms": "3600000",
	}
	for name, controllers := range map[string]int{"with the metadata log on that disk": 0, "with a separate controller": 1} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			testFullDisk(t, harness.Start(t, cluster.Spec{Glass: binary, Controllers: controllers, Settings: settings}).Brokers[0])
		})
	}
}

func testFullDisk(t *testing.T, node *cluster.Node) {
	conn := harness.Dial(t, node.Address)
	kept, filler := conn.Topic(1), conn.Topic(1)
	conn.Append(kept, "a", "b", "c")
	group := conn.Member("readers", kept)
	harness.OK(t, group.Commit(0, 2))

	stop := func() { require.NoError(t, node.Stop(harness.Context(t))) }
	for _, end := range []func(){node.Kill, stop, node.Kill} {
		filled := fillDisk(t, conn, filler)
		end()
		require.NoError(t, node.Start(harness.Context(t)))

		conn = harness.Dial(t, node.Address)
		conn.AwaitLeaders(kept)
		conn.AwaitLeaders(filler)
		require.Equal(t, []string{"a", "b", "c"}, harness.Values(conn.ReadAll(kept, 0)))
		require.Equal(t, filled, conn.Offset(filler, harness.Latest))
		group.FindCoordinator(conn)
		require.EqualValues(t, 2, group.Committed(0))
	}

	fillDisk(t, conn, filler)
	harness.OK(t, deleteTopic(conn, filler))
	large := strings.Repeat(".", 500_000)
	harness.Wait(t, func() error { return kerr.ErrorForCode(conn.Produce(kept, harness.NewBatch(large)).ErrorCode) })
	harness.OK(t, group.Commit(0, 4))

	require.NoError(t, node.Stop(harness.Context(t)))
	require.NoError(t, node.Start(harness.Context(t)))
	conn = harness.Dial(t, node.Address)
	conn.AwaitLeaders(kept)
	require.Equal(t, []string{"a", "b", "c", large}, harness.Values(conn.ReadAll(kept, 0)))
}

// fillDisk writes until not even an empty record fits, and returns the topic's end.
func fillDisk(t *testing.T, conn *harness.Conn, topic string) (end int64) {
	size := 1 << 19
	for range 200 {
		produced := conn.Produce(topic, harness.NewBatch(strings.Repeat(".", size)))
		if produced.ErrorCode == 0 {
			continue
		}
		require.Equal(t, kerr.KafkaStorageError, kerr.ErrorForCode(produced.ErrorCode))
		if size == 0 {
			return conn.Offset(topic, harness.Latest)
		}
		size /= 2
	}
	require.FailNow(t, "the disk never filled up")
	return 0
}
