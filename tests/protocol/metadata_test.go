package protocol

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/tests/harness"
)

// unknownID is the id of no topic.
var unknownID = [16]byte{9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9}

func metadataOf(names ...string) *kmsg.MetadataRequest {
	request := &kmsg.MetadataRequest{Topics: []kmsg.MetadataRequestTopic{}}
	for _, name := range names {
		request.Topics = append(request.Topics, kmsg.MetadataRequestTopic{Topic: &name})
	}
	return request
}

func topicNames(response *kmsg.MetadataResponse) []string {
	var names []string
	for _, topic := range response.Topics {
		names = append(names, *topic.Topic)
	}
	return names
}

func idOf(c *harness.Conn, topic string) [16]byte { return c.Metadata(topic).Topics[0].TopicID }

func TestMetadataAtEveryVersion(t *testing.T) {
	c := connect(t)
	name := c.Topic(2)
	for _, version := range versionsFrom(c, kmsg.Metadata, 0) {
		response := harness.Ask(c, version, metadataOf(name))
		require.Len(t, response.Brokers, 1)
		broker, topic := response.Brokers[0], response.Topics[0]
		assert.Equal(t, harness.Broker(t).Address, fmt.Sprint(broker.Host, ":", broker.Port))
		assert.Nil(t, broker.Rack)
		harness.OK(t, topic.ErrorCode)
		require.Len(t, topic.Partitions, 2)
		for _, partition := range topic.Partitions {
			assert.EqualValues(t, 1, partition.Leader)
			assert.Equal(t, []int32{1}, partition.Replicas)
			assert.Equal(t, []int32{1}, partition.ISR)
			assert.Equal(t, version >= 7, partition.LeaderEpoch == 0, "v%d", version)
		}
		assert.Equal(t, version >= 1, response.ControllerID == 1, "v%d", version)
		assert.Equal(t, version >= 2, response.ClusterID != nil, "v%d", version)
		assert.Equal(t, version >= 10, topic.TopicID != [16]byte{}, "v%d", version)
		assert.EqualValues(t, math.MinInt32, topic.AuthorizedOperations, "v%d: not asked for", version)
		assert.EqualValues(t, math.MinInt32, response.AuthorizedOperations, "v%d: not asked for", version)
	}
}

func TestMetadataForAllTopicsOrNone(t *testing.T) {
	c := connect(t)
	topic := c.Topic(1)
	assert.Contains(t, topicNames(harness.Ask(c, 0, metadataOf())), topic, "at version 0 an empty list is all topics")
	assert.Empty(t, harness.Ask(c, 1, metadataOf()).Topics)
	assert.Contains(t, topicNames(harness.Ask(c, 1, &kmsg.MetadataRequest{})), topic, "a null list is all topics")
	assert.Equal(t, []string{topic}, topicNames(c.Metadata(topic, topic)), "a topic named twice is told once")
}

func TestMetadataByTopicID(t *testing.T) {
	c := connect(t)
	topic := c.Topic(1)
	byID := func(id [16]byte) kmsg.MetadataResponseTopic {
		return harness.Ask(c, 12, &kmsg.MetadataRequest{Topics: []kmsg.MetadataRequestTopic{{TopicID: id}}}).Topics[0]
	}
	assert.Equal(t, &topic, byID(idOf(c, topic)).Topic)

	unknown := byID(unknownID)
	harness.Code(t, kerr.UnknownTopicID, unknown.ErrorCode)
	assert.Equal(t, unknownID, unknown.TopicID)
	assert.Nil(t, unknown.Topic)
}

func TestMetadataCreatesATopicOnlyWhenAllowed(t *testing.T) {
	c := connect(t)
	left, created, createdByOldClient := harness.Name(t), harness.Name(t), harness.Name(t)
	harness.Code(t, kerr.UnknownTopicOrPartition, c.Metadata(left).Topics[0].ErrorCode)

	request := metadataOf(created)
	request.AllowAutoTopicCreation = true
	harness.Code(t, kerr.UnknownTopicOrPartition, harness.Ask(c, 12, request).Topics[0].ErrorCode, "while it is being made")
	harness.Ask(c, 3, metadataOf(createdByOldClient))

	c.AwaitLeaders(created)
	c.AwaitLeaders(createdByOldClient)
	assert.Len(t, c.Metadata(created).Topics[0].Partitions, 1)
	harness.Code(t, kerr.UnknownTopicOrPartition, c.Metadata(left).Topics[0].ErrorCode)
}

func TestMetadataRefusesAnIllegalName(t *testing.T) {
	c := connect(t)
	for _, name := range illegalNames {
		for _, create := range []bool{false, true} {
			request := metadataOf(name)
			request.AllowAutoTopicCreation = create
			harness.Code(t, kerr.InvalidTopicException, harness.Ask(c, 12, request).Topics[0].ErrorCode, "%q, create %v", name, create)
		}
	}
}

func TestMetadataSaysWhatAClientMayDo(t *testing.T) {
	c := connect(t)
	request := metadataOf(c.Topic(1))
	request.IncludeTopicAuthorizedOperations, request.IncludeClusterAuthorizedOperations = true, true
	response := harness.Ask(c, 10, request)
	assert.Equal(t, allOnATopic, response.Topics[0].AuthorizedOperations)
	assert.Equal(t, allOnTheCluster, response.AuthorizedOperations)
}

// Without an authorizer, everything is allowed.
var (
	allOnATopic = operations(kmsg.ACLOperationRead, kmsg.ACLOperationWrite, kmsg.ACLOperationCreate, kmsg.ACLOperationDelete,
		kmsg.ACLOperationAlter, kmsg.ACLOperationDescribe, kmsg.ACLOperationDescribeConfigs, kmsg.ACLOperationAlterConfigs)
	allOnTheCluster = operations(kmsg.ACLOperationCreate, kmsg.ACLOperationAlter, kmsg.ACLOperationDescribe, kmsg.ACLOperationClusterAction,
		kmsg.ACLOperationDescribeConfigs, kmsg.ACLOperationAlterConfigs, kmsg.ACLOperationIdempotentWrite)
)

func operations(allowed ...kmsg.ACLOperation) (bits int32) {
	for _, operation := range allowed {
		bits |= 1 << operation
	}
	return bits
}
