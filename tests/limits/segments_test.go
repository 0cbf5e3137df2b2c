package limits

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

// A roll flushes the log in the background. While the handler is busy with the
// request's later partitions, that flush can overtake the one that the write
// would have asked for, and the write must be answered all the same.
func TestAWriteIsAnsweredWhenARollHasFlushedItFirst(t *testing.T) {
	t.Parallel()
	const partitions = 30
	// The check on followers also moves the high watermark, and would hide a hang.
	node := harness.Start(t, cluster.Spec{Settings: map[string]string{"replica.lag.time.max.ms": "3600000"}}).Brokers[0]
	conn := harness.Dial(t, node.Address)
	topic := conn.Topic(partitions, "segment.ms=1")
	slowTopic := conn.Topic(10)
	slowWork := produceToEach(slowTopic, 10, -1, harness.NewBatch(make([]string, 50_000)...)).Topics

	for round := range int64(5) {
		requireProduced(t, conn, produceToEach(topic, partitions, 1, batchAt(anHourAgo+10*round, "not flushed")))
		rolling := produceToEach(topic, partitions, -1, batchAt(anHourAgo+10*round+5, "rolls"))
		rolling.Topics = append(rolling.Topics, slowWork...)
		requireProduced(t, conn, rolling)
	}
	require.Equal(t, 9*partitions, harness.EventsOf(t, node).Count("segment-rolled"))
}

func TestABrokerRestartsWithMoreSegmentsThanItMayOpenFiles(t *testing.T) {
	t.Parallel()
	b := startCapped(t, memoryCap, 256)
	topic := b.bystander.Topic(1, "segment.ms=1")
	var written []string

	// The first round stays just under the limit, and the second goes well past it.
	for _, segments := range []int{214, 400} {
		for len(written) < segments {
			value := strconv.Itoa(len(written))
			requireProduced(t, b.bystander, produceToEach(topic, 1, 1, batchAt(anHourAgo+2*int64(len(written)), value)))
			written = append(written, value)
		}
		require.Equal(t, segments-1, harness.EventsOf(t, b.Node).Count("segment-rolled"))
		require.NoError(t, b.Stop(harness.Context(t)))
		require.NoError(t, b.Start(harness.Context(t)))

		b.bystander = b.dial()
		b.bystander.AwaitLeaders(topic)
		require.Equal(t, written, harness.Values(b.bystander.ReadAll(topic, 0)))
		for offset := range int64(segments) {
			require.Equal(t, offset, b.bystander.Offset(topic, anHourAgo+2*offset))
		}
	}
	require.Zero(t, harness.EventsOf(t, b.Node).Count("connection-refused"))
	require.Zero(t, harness.EventsOf(t, b.Node).Count("disk-error"))
}
