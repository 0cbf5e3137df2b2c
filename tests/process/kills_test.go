package process

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

func killingEachBrokerLosesNothing(t *testing.T, store layout) {
	c := store.start(t, cluster.Spec{Brokers: 3})
	topic := dial(t, c.Node(1)).ReplicatedTopic(3, 3, "min.insync.replicas=2")
	load := startLoad(t, c, topic)
	consumed := killEachInTurn(t, c, topic, load.progress)
	load.finish()
	requireGroupGoesOn(t, c, topic, consumed, load.acknowledged)
}

// killEachInTurn kills and restarts each broker while a producer makes progress.
// Meanwhile a group named after the topic reads a little; it returns what.
func killEachInTurn(t *testing.T, c *cluster.Cluster, topic string, progress func()) []*kgo.Record {
	t.Helper()
	consumed := readInGroup(t, c, topic, topic, 10)
	for _, node := range c.Brokers {
		killOneOfThree(t, c, node)
		progress()
		consumed = append(consumed, readInGroup(t, c, topic, topic, 10)...)
		start(t, node)
	}
	progress()
	return consumed
}

// killOneOfThree kills a broker that the other two can do without. On a starved
// machine they may be fenced just then, which leaves the dead one as the last of an
// ISR and the partition rightly offline. That is not the case under test, so the
// broker is brought back and killed again.
func killOneOfThree(t *testing.T, c *cluster.Cluster, node *cluster.Node) {
	t.Helper()
	for range 3 {
		awaitInSync(dial(t, node))
		node.Kill()
		survivor := dial(t, another(c, node))
		var seen *kmsg.MetadataResponse
		harness.WaitFor(t, "the killed broker's being listed", false, func() bool {
			seen = harness.Ask(survivor, 12, &kmsg.MetadataRequest{})
			return slices.ContainsFunc(seen.Brokers, func(b kmsg.MetadataResponseBroker) bool { return b.NodeID == node.ID })
		})
		needed := false
		for _, topic := range seen.Topics {
			for _, partition := range topic.Partitions {
				needed = needed || slices.Equal(partition.ISR, []int32{node.ID})
			}
		}
		if !needed {
			return
		}
		start(t, node)
	}
	require.FailNow(t, "the killed broker is always left as the last of an ISR")
}

// requireGroupGoesOn has that group read the rest: in all, each record once.
func requireGroupGoesOn(t *testing.T, c *cluster.Cluster, topic string, consumed []*kgo.Record, acknowledged map[place]string) {
	t.Helper()
	next := map[int32]int64{}
	for _, record := range append(consumed, readInGroup(t, c, topic, topic, len(acknowledged)-len(consumed))...) {
		require.Equal(t, next[record.Partition], record.Offset, "partition %d", record.Partition)
		require.Equal(t, acknowledged[place{record.Partition, record.Offset}], string(record.Value))
		next[record.Partition]++
	}
}

func killingEveryNodeLosesNothing(t *testing.T, store layout) {
	c := store.start(t, cluster.Spec{Brokers: 3})
	topic := dial(t, c.Node(1)).ReplicatedTopic(3, 3, "min.insync.replicas=2")
	load := startLoad(t, c, topic)
	consumed := readInGroup(t, c, topic, topic, 10)
	for _, node := range c.Nodes() {
		node.Kill()
	}
	require.NoError(t, c.Start(harness.Context(t)))
	load.progress()
	load.finish()
	requireGroupGoesOn(t, c, topic, consumed, load.acknowledged)
}

// One of the three is the active controller, and the one after it may be too.
func adminRequestsOutliveEachNode(t *testing.T, store layout) {
	c := store.start(t, cluster.Spec{Brokers: 3})
	var topics []string
	var producerIDs []int64
	for _, killed := range c.Brokers {
		killed.Kill()
		for _, broker := range c.Brokers {
			if broker == killed {
				continue
			}
			conn := dial(t, broker)
			topics = append(topics, createDespiteFailover(conn, broker.ID))
			id := conn.ProducerID()
			require.NotContains(t, producerIDs, id)
			producerIDs = append(producerIDs, id)
		}
		start(t, killed)
	}
	for _, broker := range c.Brokers {
		awaitTopics(dial(t, broker), topics)
	}
}

// createDespiteFailover creates a topic on one broker. When a controller dies, a
// request may fail after it took effect.
func createDespiteFailover(c *harness.Conn, broker int32) string {
	c.T.Helper()
	topic := harness.NewPlacedTopic(harness.Name(c.T), [][]int32{{broker}})
	harness.Wait(c.T, func() error {
		if code := c.CreateTopics(topic)[0].ErrorCode; code != kerr.TopicAlreadyExists.Code {
			return kerr.ErrorForCode(code)
		}
		return nil
	})
	return topic.Topic
}

func awaitTopics(c *harness.Conn, topics []string) {
	c.T.Helper()
	harness.Wait(c.T, func() error {
		for _, topic := range c.Metadata(topics...).Topics {
			if err := kerr.ErrorForCode(topic.ErrorCode); err != nil {
				return fmt.Errorf("%s: %w", *topic.Topic, err)
			}
		}
		return nil
	})
}

func groupOutlivesItsCoordinator(t *testing.T, store layout) {
	c := store.start(t, cluster.Spec{Brokers: 3, Controllers: 1})
	conn := dial(t, c.Node(1))
	topic := conn.ReplicatedTopic(1, 3)
	member := conn.Member(harness.Name(t), topic)
	member.Settle()
	harness.OK(t, member.Commit(0, 7))

	killed := c.Node(member.Coordinator)
	killOneOfThree(t, c, killed)
	member.FindCoordinator(dial(t, another(c, killed)))

	assert.EqualValues(t, 7, member.Committed(0))
	harness.Code(t, nil, member.Heartbeat(), "the member and its generation are still known")
	harness.Code(t, nil, member.Commit(0, 8))
}
