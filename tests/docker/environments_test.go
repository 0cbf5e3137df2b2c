//go:build external

package docker

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker/tests/harness"
)

func (l *loopback) write(address, topic string) {
	l.run("", "kafka-topics", "--bootstrap-server", address, "--create", "--topic", topic, "--partitions", "4")
	l.run("hello\n", "kafka-console-producer.sh", "--bootstrap-server", address, "--topic", topic)
}

func (l *loopback) readBack(address, topic string) {
	l.t.Helper()
	assert.Equal(l.t, "hello\n", l.run("", "kafka-console-consumer", "--bootstrap-server", address, "--topic", topic,
		"--from-beginning", "--max-messages", "1"))
}

// advertises waits until a client that starts at an address is sent to these brokers.
func (l *loopback) advertises(address string, want map[int32]string) {
	l.t.Helper()
	conn := harness.Dial(l.t, address)
	harness.WaitFor(l.t, "the list of brokers", want, func() map[int32]string {
		told := map[int32]string{}
		for _, broker := range conn.Metadata().Brokers {
			told[broker.NodeID] = fmt.Sprint(broker.Host, ":", broker.Port)
		}
		return told
	})
}

// bothSidesReach checks the addresses that containers are told, and those that the host is.
func (l *loopback) bothSidesReach(brokers ...string) (inside, outside map[int32]string) {
	l.t.Helper()
	inside, outside = map[int32]string{}, map[int32]string{}
	for i, name := range brokers {
		inside[int32(i+1)] = l.address(name, "29092")
		outside[int32(i+1)] = l.address("127.0.0.1", l.Services[name].Ports[0].Published)
	}
	l.advertises(inside[1], inside)
	l.advertises(outside[1], outside)
	return inside, outside
}

func TestSingleRunsAsAProcess(t *testing.T) {
	t.Parallel()
	l := onLoopback(t, "single")
	require.ErrorContains(t, l.health("kafka"), "no running node")
	l.up("kafka")
	inside, outside := l.bothSidesReach("kafka")
	l.write(outside[1], "greetings")

	l.stop("kafka")
	require.ErrorContains(t, l.health("kafka"), "no running node")
	l.up("kafka")
	l.readBack(inside[1], "greetings")
}

func TestClusterRunsAsProcesses(t *testing.T) {
	t.Parallel()
	l := onLoopback(t, "cluster")
	controllers, brokers := []string{"controller-1", "controller-2", "controller-3"}, []string{"broker-1", "broker-2", "broker-3", "broker-4"}
	l.start(brokers...)
	harness.WaitFor(t, "a broker without controllers being unhealthy", true, func() bool {
		return strings.Contains(fmt.Sprint(l.health("broker-1")), "still starting")
	})
	l.up(controllers...)
	l.awaitHealth(brokers...)
	inside, outside := l.bothSidesReach(brokers...)
	l.write(outside[1], "orders")

	metadata := harness.Dial(t, outside[1]).Metadata("orders")
	rackOf := map[int32]string{}
	for _, broker := range metadata.Brokers {
		rackOf[broker.NodeID] = *broker.Rack
	}
	assert.Equal(t, map[int32]string{1: "rack-a", 2: "rack-a", 3: "rack-b", 4: "rack-b"}, rackOf)
	require.Len(t, metadata.Topics[0].Partitions, 4)
	for _, partition := range metadata.Topics[0].Partitions {
		assert.Len(t, partition.Replicas, 3)
	}

	l.stop(brokers...) // the order of docker compose down
	l.stop(controllers...)
	l.start(controllers...)
	l.up(brokers...)
	l.readBack(inside[4], "orders")
}

// The servers are the stand-in's: the same ZooKeeper as the official image's, from the same variables.
func TestZooKeeperEnvironmentRunsAsProcesses(t *testing.T) {
	t.Parallel()
	l := onLoopback(t, "zookeeper")
	brokers := []string{"broker-1", "broker-2", "broker-3"}
	require.Error(t, l.health("zookeeper-1"))
	l.up("zookeeper-1", "zookeeper-2", "zookeeper-3")
	l.up(brokers...)
	inside, outside := l.bothSidesReach(brokers...)
	l.write(outside[1], "orders")
	l.readBack(inside[3], "orders")
	l.stop(brokers...)
}
