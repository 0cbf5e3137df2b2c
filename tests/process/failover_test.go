package process

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

// layout gives a test its cluster, on Raft or on ZooKeeper.
type layout func(t *testing.T, spec cluster.Spec) cluster.Spec

func onRaft(_ *testing.T, spec cluster.Spec) cluster.Spec { return spec }

// start starts a cluster that is quick to notice a failure. On a busy machine it
// may see one where there is none, so no test counts on who the next leader is.
func (l layout) start(t *testing.T, spec cluster.Spec) *cluster.Cluster {
	t.Helper()
	settings := map[string]string{
		"broker.session.timeout.ms":             "1500",
		"zookeeper.session.timeout.ms":          "1500",
		"zookeeper.connection.timeout.ms":       fmt.Sprint(harness.PatienceMillis), // or it would be as short as the session
		"controller.quorum.fetch.timeout.ms":    "1000",
		"controller.quorum.election.timeout.ms": "500",
		"auto.leader.rebalance.enable":          "false",
	}
	maps.Copy(settings, spec.Settings)
	spec.Settings = settings
	return harness.Start(t, l(t, spec))
}

func TestFailoverOnRaft(t *testing.T) { testFailover(t, onRaft) }

func testFailover(t *testing.T, store layout) {
	t.Parallel()
	for name, test := range map[string]func(*testing.T, layout){
		"each broker is killed in turn":          killingEachBrokerLosesNothing,
		"admin requests go through any broker":   adminRequestsOutliveEachNode,
		"a frozen leader acknowledges nothing":   frozenLeaderAcknowledgesNothing,
		"a group outlives its coordinator":       groupOutlivesItsCoordinator,
		"a follower is behind the log start":     followerBehindTheLogStart,
		"a broker is wiped":                      wipedBrokerCatchesUp,
		"brokers are restarted in turn":          controlledShutdownHandsOver,
		"a partition is reassigned under load":   reassignmentUnderLoad,
		"the whole cluster is killed under load": killingEveryNodeLosesNothing,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, store)
		})
	}
}

func dial(t *testing.T, node *cluster.Node) *harness.Conn {
	t.Helper()
	return harness.Dial(t, node.Address)
}

// another returns a running broker other than this one.
func another(c *cluster.Cluster, node *cluster.Node) *cluster.Node {
	return c.Brokers[slices.IndexFunc(c.Brokers, func(other *cluster.Node) bool { return other != node && other.Running() })]
}

func start(t *testing.T, node *cluster.Node) {
	t.Helper()
	require.NoError(t, node.Start(harness.Context(t)))
}

func stop(t *testing.T, node *cluster.Node) {
	t.Helper()
	require.NoError(t, node.Stop(harness.Context(t)))
}

// awaitInSync waits until every replica of every topic is in its ISR.
func awaitInSync(c *harness.Conn) {
	c.T.Helper()
	harness.Wait(c.T, func() error {
		for _, topic := range harness.Ask(c, 12, &kmsg.MetadataRequest{}).Topics {
			for _, p := range topic.Partitions {
				if len(p.ISR) < len(p.Replicas) || p.Leader < 0 {
					return fmt.Errorf("%s-%d has leader %d and ISR %v of %v", *topic.Topic, p.Partition, p.Leader, p.ISR, p.Replicas)
				}
			}
		}
		return nil
	})
}

// awaitNewLeader waits until partition 0 is led by someone else, and returns who.
func awaitNewLeader(c *harness.Conn, topic string, old int32) (leader int32) {
	c.T.Helper()
	harness.Wait(c.T, func() error {
		if leader = c.Partition(topic, 0).Leader; leader == old || leader < 0 {
			return fmt.Errorf("the leader is %d", leader)
		}
		return nil
	})
	c.AwaitLeaders(topic)
	return leader
}

// makeLeader has a broker lead partition 0 as soon as it may, so that what clients
// read from then on is its copy.
func makeLeader(t *testing.T, node *cluster.Node, topic string) *harness.Conn {
	t.Helper()
	c := dial(t, node)
	c.AwaitLeaders(topic)
	others := slices.DeleteFunc(c.Partition(topic, 0).Replicas, func(id int32) bool { return id == node.ID })
	harness.OK(t, c.Reassign(topic, 0, append([]int32{node.ID}, others...)).ErrorCode)
	harness.WaitFor(t, "the leader", node.ID, func() int32 {
		c.Elect(harness.Preferred, topic, 0)
		return c.Partition(topic, 0).Leader
	})
	c.AwaitLeaders(topic)
	return c
}

// write sends values to partition 0, wherever its leader is.
func write(t *testing.T, c *cluster.Cluster, topic string, values ...string) {
	t.Helper()
	client := harness.Client(t, c.Addresses(), slices.Concat(impatient, []kgo.Opt{kgo.RecordPartitioner(kgo.ManualPartitioner())})...)
	defer client.Close()
	for _, value := range values {
		require.NoError(t, client.ProduceSync(harness.Context(t), &kgo.Record{Topic: topic, Value: []byte(value)}).FirstErr())
	}
}
