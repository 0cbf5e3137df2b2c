package protocol

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/tests/harness"
)

func growTo(topic string, count int32, replicas ...[]int32) *kmsg.CreatePartitionsRequest {
	wanted := kmsg.CreatePartitionsRequestTopic{Topic: topic, Count: count}
	for _, brokers := range replicas {
		wanted.Assignment = append(wanted.Assignment, kmsg.CreatePartitionsRequestTopicAssignment{Replicas: brokers})
	}
	return &kmsg.CreatePartitionsRequest{TimeoutMillis: harness.PatienceMillis, Topics: []kmsg.CreatePartitionsRequestTopic{wanted}}
}

func TestCreatePartitions(t *testing.T) {
	c := harness.Dial(t, harness.Three(t).Node(1).Address)
	topic := c.PlacedTopic([][]int32{{1, 2}})
	c.Append(topic, "a")

	validate := growTo(topic, 9)
	validate.ValidateOnly = true
	harness.OK(t, harness.Ask(c, 3, validate).Topics[0].ErrorCode)
	harness.OK(t, harness.Ask(c, 0, growTo(topic, 2)).Topics[0].ErrorCode)
	harness.OK(t, harness.Ask(c, 3, growTo(topic, 3, []int32{3, 1})).Topics[0].ErrorCode)

	harness.WaitFor(t, "the last partition's replicas", []int32{3, 1}, func() []int32 { return c.Partition(topic, 2).Replicas })
	c.AwaitLeaders(topic)
	assert.Len(t, c.Metadata(topic).Topics[0].Partitions, 3)
	assert.Len(t, c.Partition(topic, 1).Replicas, 2)
	assert.Len(t, c.ReadAll(topic, 0), 1)
}

func TestCreatePartitionsErrors(t *testing.T) {
	c := harness.Dial(t, harness.Three(t).Node(1).Address)
	topic := c.Topic(2)
	twice := growTo(topic, 3)
	twice.Topics = slices.Repeat(twice.Topics, 2)
	none := growTo(topic, 3)
	none.Topics[0].Assignment = []kmsg.CreatePartitionsRequestTopicAssignment{}
	for name, test := range map[string]struct {
		request *kmsg.CreatePartitionsRequest
		want    *kerr.Error
	}{
		"an unknown topic":      {growTo(harness.Name(t), 3), kerr.UnknownTopicOrPartition},
		"a topic twice":         {twice, kerr.InvalidRequest},
		"as many":               {growTo(topic, 2), kerr.InvalidPartitions},
		"fewer":                 {growTo(topic, 1), kerr.InvalidPartitions},
		"too few assignments":   {growTo(topic, 4, []int32{1}), kerr.InvalidReplicaAssignment},
		"an empty assignment":   {none, kerr.InvalidReplicaAssignment},
		"an unknown broker":     {growTo(topic, 3, []int32{9}), kerr.InvalidReplicaAssignment},
		"another replica count": {growTo(topic, 3, []int32{1, 2}), kerr.InvalidReplicaAssignment},
	} {
		harness.Code(t, test.want, harness.Ask(c, 3, test.request).Topics[0].ErrorCode, name)
	}
	harness.Code(t, nil, harness.Ask(c, 3, growTo(topic, 3)).Topics[0].ErrorCode, "it still had two")
}
