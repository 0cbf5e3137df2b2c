package process

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

// When it wakes, the old leader finds a write waiting and its followers long
// silent. With a minimum ISR of 1, only the controller stands in its way.
func frozenLeaderAcknowledgesNothing(t *testing.T, store layout) {
	c := store.start(t, cluster.Spec{Brokers: 3, Controllers: 1, Settings: map[string]string{"replica.lag.time.max.ms": "1000"}})
	topic := dial(t, c.Node(1)).PlacedTopic([][]int32{{1, 2, 3}})
	write(t, c, topic, "before")
	old := makeLeader(t, c.Node(1), topic)
	old.AwaitISR(topic, 1, 2, 3)

	require.NoError(t, c.Node(1).Freeze(harness.Context(t)))
	stale := harness.Begin(old, harness.ProduceVersion, harness.Produce(topic, 0, harness.NewBatch("stale").Bytes()))
	leader := dial(t, c.Node(awaitNewLeader(dial(t, c.Node(2)), topic, 1)))
	leader.Append(topic, "after")
	require.NoError(t, c.Node(1).Thaw())

	harness.Code(t, kerr.NotLeaderForPartition, stale().Topics[0].Partitions[0].ErrorCode)
	leader.AwaitISR(topic, 1, 2, 3)
	assert.Equal(t, []string{"before", "after"}, harness.Values(makeLeader(t, c.Node(1), topic).ReadAll(topic, 0)))
}

func followerBehindTheLogStart(t *testing.T, store layout) {
	c := store.start(t, cluster.Spec{Brokers: 2, Controllers: 1})
	leader := dial(t, c.Node(1))
	topic := leader.PlacedTopic([][]int32{{1, 2}})
	write(t, c, topic, "0")
	stop(t, c.Node(2))
	write(t, c, topic, "1", "2", "3", "4")
	harness.Wait(t, func() error { return kerr.ErrorForCode(leader.DeleteRecords(topic, 3).ErrorCode) })

	start(t, c.Node(2))
	follower := makeLeader(t, c.Node(2), topic)
	assert.EqualValues(t, 3, follower.Offset(topic, harness.Earliest))
	assert.Equal(t, []string{"3", "4"}, harness.Values(follower.ReadAll(topic, 0)))
}

// Each broker comes back at once, before it can be missed, and is asked to lead
// as soon as it is there. On Raft each is a voter too.
func wipedBrokerCatchesUp(t *testing.T, store layout) {
	c := store.start(t, cluster.Spec{Brokers: 3})
	topic := dial(t, c.Node(1)).ReplicatedTopic(1, 3, "min.insync.replicas=2")
	load := startLoad(t, c, topic)
	consumed := readInGroup(t, c, topic, topic, 10)
	for _, node := range c.Brokers {
		awaitInSync(dial(t, another(c, node)))
		require.NoError(t, node.Wipe())
		start(t, node)
		awaitInSync(makeLeader(t, node, topic))
		load.progress()
	}
	load.finish()
	requireGroupGoesOn(t, c, topic, consumed, load.acknowledged)
}

// A session outlasts the test, so only a handover can move a leader.
func controlledShutdownHandsOver(t *testing.T, store layout) {
	c := store.start(t, cluster.Spec{Brokers: 3, Settings: map[string]string{
		"broker.session.timeout.ms": "600000", "zookeeper.session.timeout.ms": "600000", "replica.lag.time.max.ms": "600000",
	}})
	topic := dial(t, c.Node(1)).ReplicatedTopic(3, 3, "min.insync.replicas=2")
	load := startLoad(t, c, topic)
	for _, node := range c.Brokers {
		stop(t, node)
		load.progress()
		start(t, node)
		awaitInSync(dial(t, node))
	}
	load.finish()
}

func reassignmentUnderLoad(t *testing.T, store layout) {
	c := store.start(t, cluster.Spec{Brokers: 4, Controllers: 1})
	admin := dial(t, c.Node(1))
	topic := admin.PlacedTopic([][]int32{{1}})
	load := startLoad(t, c, topic)
	awaitOn := func(replicas ...int32) {
		harness.WaitFor(t, "the replicas", replicas, func() []int32 { return admin.Partition(topic, 0).Replicas })
		admin.AwaitISR(topic, replicas...)
		for _, broker := range c.Brokers {
			harness.WaitFor(t, fmt.Sprint("a folder on broker ", broker.ID), slices.Contains(replicas, broker.ID), func() bool {
				_, err := os.Stat(filepath.Join(broker.DataDir(), topic+"-0"))
				return err == nil
			})
		}
		load.progress()
	}
	for _, replicas := range [][]int32{{1, 2, 3}, {4, 3}, {1}} {
		harness.OK(t, admin.Reassign(topic, 0, replicas).ErrorCode)
		awaitOn(replicas...)
	}

	// With broker 4 down this move stays half done: broker 2 has a copy to give up.
	stop(t, c.Node(4))
	harness.Wait(t, func() error {
		return kerr.ErrorForCode(harness.Ask(admin, 0, harness.Reassign(topic, 0, []int32{4, 2})).ErrorCode)
	})
	admin.AwaitISR(topic, 1, 2)
	load.progress()
	require.Len(t, admin.Reassignments(topic), 1)
	harness.OK(t, admin.Reassign(topic, 0, nil).ErrorCode)
	awaitOn(1)
	load.finish()
}
