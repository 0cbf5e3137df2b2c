package protocol

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

func TestReassignmentErrors(t *testing.T) {
	c := harness.Dial(t, harness.Three(t).Node(1).Address)
	topic := c.PlacedTopic([][]int32{{1, 2}})
	sameCount := harness.Reassign(topic, 0, []int32{1, 2, 3})
	sameCount.AllowReplicationFactorChange = false
	for name, test := range map[string]struct {
		request *kmsg.AlterPartitionAssignmentsRequest
		want    *kerr.Error
	}{
		"an unknown topic":         {harness.Reassign(harness.Name(t), 0, []int32{1}), kerr.UnknownTopicOrPartition},
		"an unknown partition":     {harness.Reassign(topic, 1, []int32{1}), kerr.UnknownTopicOrPartition},
		"no replicas":              {harness.Reassign(topic, 0, []int32{}), kerr.InvalidReplicaAssignment},
		"an unknown broker":        {harness.Reassign(topic, 0, []int32{1, 9}), kerr.InvalidReplicaAssignment},
		"a controller":             {harness.Reassign(topic, 0, []int32{1, 101}), kerr.InvalidReplicaAssignment},
		"a broker twice":           {harness.Reassign(topic, 0, []int32{1, 1}), kerr.InvalidReplicaAssignment},
		"nothing to cancel":        {harness.Reassign(topic, 0, nil), kerr.NoReassignmentInProgress},
		"a count that must remain": {sameCount, kerr.InvalidReplicationFactor},
		"what it has already":      {harness.Reassign(topic, 0, []int32{1, 2}), nil},
	} {
		response := harness.Ask(c, 1, test.request)
		harness.OK(t, response.ErrorCode, name)
		harness.Code(t, test.want, response.Topics[0].Partitions[0].ErrorCode, name)
	}
	assert.Empty(t, c.Reassignments(topic))
	assert.Equal(t, []int32{1, 2}, c.Partition(topic, 0).Replicas)
}

func TestAReassignmentIsListedUntilItEnds(t *testing.T) {
	t.Parallel()
	brokers := harness.Start(t, cluster.Spec{Brokers: 3, Controllers: 1})
	c := harness.Dial(t, brokers.Node(1).Address)
	topic := c.PlacedTopic([][]int32{{1, 2}})
	c.Append(topic, "a")
	awaitReplicas := func(replicas ...int32) {
		harness.WaitFor(t, "the replicas", replicas, func() []int32 { return c.Partition(topic, 0).Replicas })
	}

	// A move to a broker that is down cannot end.
	require.NoError(t, brokers.Node(3).Stop(harness.Context(t)))
	harness.OK(t, c.Reassign(topic, 0, []int32{3, 2}).ErrorCode)
	moving := []kmsg.ListPartitionReassignmentsResponseTopicPartition{
		{Replicas: []int32{3, 2, 1}, AddingReplicas: []int32{3}, RemovingReplicas: []int32{1}},
	}
	assert.Equal(t, moving, c.Reassignments(topic))
	named := harness.Ask(c, 0, &kmsg.ListPartitionReassignmentsRequest{
		TimeoutMillis: harness.PatienceMillis,
		Topics:        []kmsg.ListPartitionReassignmentsRequestTopic{{Topic: topic, Partitions: []int32{0, 7}}, {Topic: "unknown", Partitions: []int32{0}}},
	})
	assert.Equal(t, []kmsg.ListPartitionReassignmentsResponseTopic{{Topic: topic, Partitions: moving}}, named.Topics)

	harness.OK(t, c.Reassign(topic, 0, nil).ErrorCode)
	assert.Empty(t, c.Reassignments(topic))
	awaitReplicas(2, 1) // the order before the move is not kept

	harness.OK(t, c.Reassign(topic, 0, []int32{3, 2}).ErrorCode)
	require.NoError(t, brokers.Node(3).Start(harness.Context(t)))
	awaitReplicas(3, 2)
	assert.Empty(t, c.Reassignments(topic))
	c.AwaitLeader(topic, 3)
	assert.Len(t, harness.Dial(t, brokers.Node(3).Address).ReadAll(topic, 0), 1)
}
