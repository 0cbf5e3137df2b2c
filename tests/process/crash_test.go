package process

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

// writer repeats one kind of write on a connection of its own, and counts those
// that were acknowledged.
type writer struct {
	enough int // acknowledgements to wait for before each kill
	limit  int // writes in one life of the broker
	write  func(ctx context.Context, conn *cluster.Conn) error

	acknowledged atomic.Int64
}

func (w *writer) run(ctx context.Context, address string) {
	conn, err := cluster.Dial(ctx, address)
	if err != nil {
		return
	}
	defer conn.Close()
	for range w.limit {
		if w.write(ctx, conn) != nil {
			return
		}
		w.acknowledged.Add(1)
	}
}

func TestKillingASingleNodeTwentyTimesLosesNothing(t *testing.T) {
	t.Parallel()
	node := newSingle(t)
	start(t, node)
	topic := dial(t, node).Topic(1, "segment.bytes=1048576")
	group := dial(t, node).Member(harness.Name(t), topic)

	// Each is touched by one writer, and read while no writer runs.
	var (
		records   = map[int64]string{}
		topics    []string
		committed = int64(-1)
	)
	writers := []*writer{
		{enough: 10, limit: 500, write: func(ctx context.Context, conn *cluster.Conn) error {
			value := harness.Name(t) + strings.Repeat(".", 8000)
			request := harness.Produce(topic, 0, harness.NewBatch(value).Bytes())
			request.Version = harness.ProduceVersion
			response, err := request.RequestWith(ctx, conn)
			if err != nil {
				return err
			}
			produced := response.Topics[0].Partitions[0]
			if produced.ErrorCode == 0 {
				assert.NotContains(t, records, produced.BaseOffset, "an offset was given twice")
				records[produced.BaseOffset] = value
			}
			return kerr.ErrorForCode(produced.ErrorCode)
		}},
		{enough: 2, limit: 10, write: func(ctx context.Context, conn *cluster.Conn) error {
			request := &kmsg.CreateTopicsRequest{Version: 7, TimeoutMillis: harness.PatienceMillis}
			request.Topics = append(request.Topics, harness.NewTopic(harness.Name(t), 1, 1))
			response, err := request.RequestWith(ctx, conn)
			if err != nil {
				return err
			}
			if response.Topics[0].ErrorCode == 0 {
				topics = append(topics, response.Topics[0].Topic)
			}
			return kerr.ErrorForCode(response.Topics[0].ErrorCode)
		}},
		{enough: 10, limit: 10_000, write: func(ctx context.Context, conn *cluster.Conn) error {
			request := group.CommitRequest(0, committed+1)
			request.Version = 8
			response, err := request.RequestWith(ctx, conn)
			if err != nil {
				return err
			}
			if response.Topics[0].Partitions[0].ErrorCode == 0 {
				committed++
			}
			return kerr.ErrorForCode(response.Topics[0].Partitions[0].ErrorCode)
		}},
	}

	for range 20 {
		killWhileWriting(t, node, writers)
		start(t, node)
		c := dial(t, node)
		c.AwaitLeaders(topic)
		awaitTopics(c, topics)
		group.FindCoordinator(c)
		// The commit that was on its way may have been kept too.
		require.Contains(t, []int64{committed, committed + 1}, group.Committed(0))
	}
	kept := dial(t, node).ReadAll(topic, 0)
	for offset, value := range records {
		require.Less(t, offset, int64(len(kept)))
		require.Equal(t, value, string(kept[offset].Value), "offset %d", offset)
	}
}

func killWhileWriting(t *testing.T, node *cluster.Node, writers []*writer) {
	t.Helper()
	var running sync.WaitGroup
	defer running.Wait()
	defer node.Kill()
	for _, w := range writers {
		w.acknowledged.Store(0)
		running.Go(func() { w.run(t.Context(), node.Address) })
	}
	for _, w := range writers {
		awaitCount(t, w.enough, func() int { return int(w.acknowledged.Load()) })
	}
}
