package protocol

import (
	"io"
	"net"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

type byteCounter struct{ atomic.Int64 }

func (c *byteCounter) Write(data []byte) (int, error) {
	c.Add(int64(len(data)))
	return len(data), nil
}

// BenchmarkIdleFollower counts the bytes between a follower of 1,000 empty partitions and
// their leader, which it reaches through a relay. Run it with -benchtime 1x.
func BenchmarkIdleFollower(b *testing.B) {
	for b.Loop() {
		sentWithout, receivedWithout := idleFollowerTraffic(b, "0")
		sent, received := idleFollowerTraffic(b, "1000")
		b.ReportMetric(sentWithout, "sent-without-B/s")
		b.ReportMetric(receivedWithout, "received-without-B/s")
		b.ReportMetric(sent, "sent-B/s")
		b.ReportMetric(received, "received-B/s")
		require.Positive(b, sent)
		require.Less(b, sent, sentWithout/10)
	}
}

func idleFollowerTraffic(b *testing.B, slots string) (sentPerSecond, receivedPerSecond float64) {
	nodes := harness.New(b, cluster.Spec{Brokers: 2, Controllers: 1,
		Settings: map[string]string{"max.incremental.fetch.session.cache.slots": slots}})
	defer nodes.Close()
	leader := nodes.Node(1)
	var sent, received byteCounter
	relay := harness.Proxy(b, func(caller net.Conn) {
		callee, err := net.Dial("tcp", leader.Address)
		if err != nil {
			return
		}
		defer callee.Close()
		go func() { _, _ = io.Copy(caller, io.TeeReader(callee, &received)) }()
		_, _ = io.Copy(callee, io.TeeReader(caller, &sent))
	})
	leader.Settings["advertised.listeners"] = "PLAINTEXT://" + relay.Address
	require.NoError(b, nodes.Start(harness.Context(b)))
	c := harness.Dial(b, leader.Address)
	topic := c.Create(harness.NewPlacedTopic(harness.Name(b), slices.Repeat([][]int32{{1, 2}}, 1000)))
	// acks=all is answered once the follower is fetching.
	harness.WaitFor(b, "a write", 0, func() int16 { return c.Produce(topic, harness.NewBatch("a")).ErrorCode })

	const seconds = 10
	sent.Store(0)
	received.Store(0)
	time.Sleep(seconds * time.Second)
	return float64(sent.Load()) / seconds, float64(received.Load()) / seconds
}
