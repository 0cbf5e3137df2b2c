package controller

import (
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/metadata"
)

func TestNamesThatDifferInCaseStayOffADiskThatIgnoresIt(t *testing.T) {
	b := newBench(t, "")
	require.NoError(t, b.register(metadata.Broker{ID: 2, IgnoresCase: true}))
	require.NoError(t, b.heartbeat(2, false))
	create := func(name string, replicas ...int32) error {
		return b.decide(func(d *Decision) error {
			return d.CreateTopic(NewTopic{Name: name, ID: metadata.NewUUID(), Partitions: -1, ReplicationFactor: -1, Assignments: [][]int32{replicas}})
		})
	}
	move := func(topic string, target ...int32) error {
		return b.decide(func(d *Decision) error { return d.Reassign(metadata.TopicPartition{Topic: topic}, target, true) })
	}
	require.NoError(t, create("orders", 1, 2))
	for _, name := range []string{"Orders", "__Cluster_Metadata", "__CONSUMER_OFFSETS"} {
		require.ErrorIs(t, create(name, 1, 2), kerr.InvalidTopicException, name)
	}
	require.NoError(t, create(metadata.OffsetsTopic, 2))

	require.NoError(t, create("Orders", 1), "the disk of broker 1 tells them apart")
	require.ErrorContains(t, move("Orders", 2), "collides with topic 'orders': the disk of broker 2 ignores case")
	require.NoError(t, move("orders", 2, 1), "a replica that is there may stay")
}
