package controller

import (
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/metadata"
)

func TestEachBrokerHasItsOwnCapacity(t *testing.T) {
	b := newBench(t, "")
	require.NoError(t, b.register(metadata.Broker{ID: 2, OpenFiles: 5}))
	require.NoError(t, b.heartbeat(2, false))
	create := func(name string, assignments ...[]int32) error {
		return b.decide(func(d *Decision) error {
			return d.CreateTopic(NewTopic{Name: name, ID: metadata.NewUUID(), Partitions: -1, ReplicationFactor: -1, Assignments: assignments})
		})
	}
	move := func(target ...int32) error {
		return b.decide(func(d *Decision) error { return d.Reassign(orders, target, true) })
	}
	require.NoError(t, create("orders", []int32{1}, []int32{2}, []int32{2}))
	require.ErrorIs(t, create("more", []int32{1, 2}), kerr.PolicyViolation)
	require.ErrorContains(t, move(2), "Broker 2 has 2 partition replica(s) and cannot take 1 more")
	require.NoError(t, create("more", []int32{1}))

	require.Equal(t, maxReplicasOnBroker, capacity(metadata.Broker{OpenFiles: 1 << 20}))
}
