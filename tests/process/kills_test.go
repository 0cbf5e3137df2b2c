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
		awaitInSync(dial(t, node))
		node.Kill()
		progress()
		consumed = append(consumed, readInGroup(t, c, topic, topic, 10)...)
		start(t, node)
	}
	progress()
	return consumed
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
	topic, group := dial(t, c.Node(1)).ReplicatedTopic(1, 3), harness.Name(t)
	write(t, c, topic, "a", "b", "c")
	member := harness.Client(t, c.Addresses(), slices.Concat(impatient, []kgo.Opt{
		kgo.ConsumeTopics(topic), kgo.ConsumerGroup(group), kgo.DisableAutoCommit(),
	})...)
	require.NoError(t, member.CommitRecords(harness.Context(t), poll(t, member, 1)...))
	memberID, generation := member.GroupMetadata()

	found := harness.Ask(dial(t, c.Node(1)), 3, &kmsg.FindCoordinatorRequest{CoordinatorKey: group})
	harness.OK(t, found.ErrorCode)
	c.Node(found.NodeID).Kill()

	// The next coordinator takes this commit only if it knows the member and its generation.
	require.NoError(t, member.CommitRecords(harness.Context(t), poll(t, member, 1)...))
	memberIDAfter, generationAfter := member.GroupMetadata()
	assert.Equal(t, memberID, memberIDAfter)
	assert.Equal(t, generation, generationAfter)
	member.Close()
	assert.Equal(t, []string{"c"}, harness.Values(readInGroup(t, c, group, topic, 1)))
}
