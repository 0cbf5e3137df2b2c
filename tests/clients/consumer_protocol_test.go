//go:build clients

package clients

import (
	"testing"

	"github.com/stretchr/testify/require"

	"glassbroker/tests/harness"
)

const newProtocol = "group.protocol=consumer"

func testConsumerProtocol(t *testing.T) {
	t.Run("three libraries", testThreeLibrariesInOneGroup)
	for _, assignor := range []string{"RangeAssignor", "CooperativeStickyAssignor"} {
		t.Run("migration with "+assignor, func(t *testing.T) { testMigration(t, assignor) })
	}
	t.Run("pattern", testSubscriptionPattern)
	t.Run("other kinds", testOtherKindsOfGroupFail)
}

// Each library has its own code for following an assignment, and for finding a new coordinator.
func testThreeLibrariesInOneGroup(t *testing.T) {
	const topic = "orders"
	g := newGroup(t, 3)
	g.addTopic(topic)
	java, librdkafka, franz := g.addJava(topic, newProtocol), g.addLibrdkafka(topic, newProtocol), g.addFranzGo(topic)
	before := g.settle()
	g.awaitProtocols(0, 3)

	t.Log("The coordinator dies, and no partition moves.")
	epoch := g.dial().Consumer(groupName, topic, "").Describe().Epoch
	node := g.killCoordinator()
	g.settle()
	g.awaitCommits(g.processes[java], topic, groupName)
	require.Equal(t, before, g.settle())
	require.Equal(t, epoch, g.dial().Consumer(groupName, topic, "").Describe().Epoch)
	require.NoError(t, node.Start(patience(t)))

	t.Log("A member dies. The others give up partitions to two new ones, which must wait for the dead one's.")
	g.kill(java)
	java = g.addJava(topic, newProtocol)
	g.addFranzGo(topic)
	g.settle()

	t.Log("Two members die, and then the coordinator, in the middle of the hand-over.")
	g.kill(librdkafka)
	g.kill(franz)
	g.addLibrdkafka(topic, newProtocol)
	g.awaitProtocols(0, 5)
	node = g.killCoordinator()
	g.settle()
	g.awaitProtocols(0, 3)
	require.NoError(t, node.Start(patience(t)))

	t.Log("A member leaves.")
	g.stop(java)
	g.settle()
}

// testMigration is a rolling deployment of group.protocol=consumer, and then its rollback.
func testMigration(t *testing.T, assignor string) {
	const topic = "orders"
	g := newGroup(t, 1)
	g.addTopic(topic)
	classic := []string{"group.protocol=classic", "heartbeat.interval.ms=500",
		"partition.assignment.strategy=org.apache.kafka.clients.consumer." + assignor}
	members := []string{g.addJava(topic, classic...), g.addJava(topic, classic...)}
	g.settle()
	g.awaitProtocols(2, 0)

	for step, settings := range [][]string{{newProtocol}, {newProtocol}, classic, classic} {
		g.stop(members[step%2])
		members[step%2] = g.addJava(topic, settings...)
		g.settle()
		migrated := []int{1, 2, 1, 0}[step]
		g.awaitProtocols(2-migrated, migrated)
	}
}

// The broker matches the pattern, against whole names, and again when a topic appears.
func testSubscriptionPattern(t *testing.T) {
	g := newGroup(t, 1)
	g.addTopic("orders-eu")
	g.createTopic("old-orders-eu")
	g.addJava("orders-.*", newProtocol)
	require.Len(t, g.settle(), groupPartitions)
	g.addTopic("orders-us")
	require.Len(t, g.settle(), 2*groupPartitions)
}

func testOtherKindsOfGroupFail(t *testing.T) {
	harness.GlassOnly(t, "Kafka has share groups and streams groups")
	s := newStage(t, 1)
	topic := s.dial().Topic(3)
	share := s.start(javaClass("Client"), "share", s.bootstrap, topic, groupName)
	streams := s.start(javaClass("WordCount"), s.bootstrap, topic, "counts", s.TempDir(), "at_least_once", "streams")
	share.requireFailure("UnsupportedVersionException: The cluster does not support the share group protocol")
	streams.requireFailure("UnsupportedVersionException: The cluster does not support the STREAMS group protocol")
}
