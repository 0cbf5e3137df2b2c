package protocol

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/tests/harness"
)

func TestDescribeCluster(t *testing.T) {
	three := harness.Three(t)
	c := harness.Dial(t, three.Node(3).Address)
	for _, version := range versionsFrom(c, kmsg.DescribeCluster, 0) {
		response := harness.Ask(c, version, kmsg.NewPtrDescribeClusterRequest())
		harness.OK(t, response.ErrorCode)
		assert.Equal(t, *c.Metadata().ClusterID, response.ClusterID)
		assert.Contains(t, []int32{1, 2, 3}, response.ControllerID, "clients cannot reach the real controller")
		assert.EqualValues(t, math.MinInt32, response.ClusterAuthorizedOperations)
		racks := map[string]string{}
		for _, broker := range response.Brokers {
			racks[fmt.Sprint(broker.Host, ":", broker.Port)] = *broker.Rack
		}
		assert.Equal(t, map[string]string{three.Node(1).Address: "a", three.Node(2).Address: "b", three.Node(3).Address: "c"}, racks)
	}
	asked := harness.Ask(c, 0, &kmsg.DescribeClusterRequest{IncludeClusterAuthorizedOperations: true})
	assert.Equal(t, allOnTheCluster, asked.ClusterAuthorizedOperations)

	const controllers, unknown = 2, 9
	harness.Code(t, kerr.MismatchedEndpointType, harness.Ask(c, 1, &kmsg.DescribeClusterRequest{EndpointType: controllers}).ErrorCode)
	harness.Code(t, kerr.UnsupportedEndpointType, harness.Ask(c, 1, &kmsg.DescribeClusterRequest{EndpointType: unknown}).ErrorCode)
}

func TestDescribeLogDirs(t *testing.T) {
	c := connect(t)
	topic := c.Topic(2)
	batch := harness.NewBatch("a")
	harness.OK(t, c.Produce(topic, batch).ErrorCode)
	sizes := func(version int16, topics []kmsg.DescribeLogDirsRequestTopic) map[string]int64 {
		dirs := harness.Ask(c, version, &kmsg.DescribeLogDirsRequest{Topics: topics}).Dirs
		require.Len(t, dirs, 1)
		harness.OK(t, dirs[0].ErrorCode)
		assert.Equal(t, harness.Broker(t).DataDir(), dirs[0].Dir)
		assert.Equal(t, version >= 4, dirs[0].TotalBytes > 0 && dirs[0].UsableBytes > 0, "v%d", version)
		sizes := map[string]int64{}
		for _, topic := range dirs[0].Topics {
			for _, partition := range topic.Partitions {
				sizes[fmt.Sprint(topic.Topic, "-", partition.Partition)] = partition.Size
			}
		}
		return sizes
	}
	for _, version := range versionsFrom(c, kmsg.DescribeLogDirs, 0) {
		asked := []kmsg.DescribeLogDirsRequestTopic{{Topic: topic, Partitions: []int32{0, 7}}, {Topic: "unknown", Partitions: []int32{0}}}
		assert.Equal(t, map[string]int64{topic + "-0": int64(len(batch.Bytes()))}, sizes(version, asked))
	}
	assert.Contains(t, sizes(4, nil), topic+"-1", "a null list is all topics")
	assert.Empty(t, sizes(4, []kmsg.DescribeLogDirsRequestTopic{}))
}

func describePartitions(c *harness.Conn, limit int32, cursor *kmsg.DescribeTopicPartitionsRequestCursor, topics ...string) *kmsg.DescribeTopicPartitionsResponse {
	c.T.Helper()
	request := &kmsg.DescribeTopicPartitionsRequest{ResponsePartitionLimit: limit, Cursor: cursor}
	for _, topic := range topics {
		request.Topics = append(request.Topics, kmsg.DescribeTopicPartitionsRequestTopic{Topic: topic})
	}
	return harness.Ask(c, 0, request)
}

func TestDescribeTopicPartitionsInPages(t *testing.T) {
	c := connect(t)
	prefix := harness.Name(t)
	a, b := prefix+"a", prefix+"b"
	c.CreateTopics(harness.NewTopic(a, 4, 1), harness.NewTopic(b, 3, 1))
	c.AwaitLeaders(a)
	c.AwaitLeaders(b)

	var pages []string
	var cursor *kmsg.DescribeTopicPartitionsRequestCursor
	for range 5 {
		response := describePartitions(c, 2, cursor, b, a)
		page := ""
		for _, topic := range response.Topics {
			for _, partition := range topic.Partitions {
				page += fmt.Sprint(strings.TrimPrefix(*topic.Topic, prefix), partition.Partition)
			}
		}
		pages = append(pages, page)
		if response.NextCursor == nil {
			break
		}
		cursor = (*kmsg.DescribeTopicPartitionsRequestCursor)(response.NextCursor)
	}
	assert.Equal(t, []string{"a0a1", "a2a3", "b0b1", "b2"}, pages)

	described := describePartitions(c, 2000, nil, a).Topics[0]
	assert.Equal(t, idOf(c, a), described.TopicID)
	assert.Equal(t, allOnATopic, described.AuthorizedOperations)
	assert.Equal(t, kmsg.DescribeTopicPartitionsResponseTopicPartition{
		Partition: 3, LeaderID: 1, Replicas: []int32{1}, ISR: []int32{1}, EligibleLeaderReplicas: []int32{}, LastKnownELR: []int32{},
	}, described.Partitions[3])

	all := describePartitions(c, 2000, nil).Topics
	assert.True(t, slices.ContainsFunc(all, func(topic kmsg.DescribeTopicPartitionsResponseTopic) bool { return *topic.Topic == b }))
}

func TestDescribeTopicPartitionsErrors(t *testing.T) {
	c := connect(t)
	topic := c.Topic(1)
	harness.Code(t, kerr.UnknownTopicOrPartition, describePartitions(c, 10, nil, harness.Name(t)).Topics[0].ErrorCode)
	harness.Code(t, kerr.InvalidTopicException, describePartitions(c, 10, nil, "a b").Topics[0].ErrorCode)
	for name, cursor := range map[string]kmsg.DescribeTopicPartitionsRequestCursor{
		"a cursor in another topic": {Topic: "another"},
		"a negative cursor":         {Topic: topic, Partition: -1},
	} {
		harness.Code(t, kerr.InvalidRequest, describePartitions(c, 10, &cursor, topic).Topics[0].ErrorCode, name)
	}
}
