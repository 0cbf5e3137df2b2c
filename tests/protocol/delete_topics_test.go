package protocol

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

func deleteTopics(c *harness.Conn, topics ...kmsg.DeleteTopicsRequestTopic) []kmsg.DeleteTopicsResponseTopic {
	c.T.Helper()
	return harness.Ask(c, 6, &kmsg.DeleteTopicsRequest{Topics: topics, TimeoutMillis: harness.PatienceMillis}).Topics
}

func awaitDeleted(c *harness.Conn, topic string) {
	c.T.Helper()
	harness.WaitFor(c.T, "the topic's error", kerr.UnknownTopicOrPartition.Code, func() int16 { return c.Metadata(topic).Topics[0].ErrorCode })
}

func TestDeleteTopicsAtEveryVersion(t *testing.T) {
	c := connect(t)
	for _, version := range versionsFrom(c, kmsg.DeleteTopics, 0) {
		topic := c.Topic(1)
		deleted := harness.Ask(c, version, &kmsg.DeleteTopicsRequest{
			TimeoutMillis: harness.PatienceMillis, TopicNames: []string{topic}, Topics: []kmsg.DeleteTopicsRequestTopic{{Topic: &topic}},
		}).Topics[0]
		harness.OK(t, deleted.ErrorCode, "v%d", version)
		assert.Equal(t, &topic, deleted.Topic)
		awaitDeleted(c, topic)
	}
}

func TestATopicMadeAgainStartsEmpty(t *testing.T) {
	c := connect(t)
	topic := c.Topic(1, "max.message.bytes=100")
	c.Append(topic, "old")
	oldID := idOf(c, topic)

	deleted := deleteTopics(c, kmsg.DeleteTopicsRequestTopic{TopicID: oldID})[0]
	harness.OK(t, deleted.ErrorCode)
	assert.Equal(t, &topic, deleted.Topic)
	newID := c.CreateTopics(harness.NewTopic(topic, 1, 1))[0].TopicID
	assert.NotEqual(t, oldID, newID)

	c.Topic(1) // by now the broker has acted on both
	assert.Zero(t, c.Append(topic, strings.Repeat("over the old limit", 10)))
	stale := harness.Fetch("", 0, 0)
	stale.Topics[0].TopicID = oldID
	harness.Code(t, kerr.UnknownTopicID, harness.Ask(c, 13, stale).Topics[0].Partitions[0].ErrorCode)
}

func TestDeleteTopicsErrors(t *testing.T) {
	c := connect(t)
	topic := c.Topic(1)
	id := idOf(c, topic)
	for name, test := range map[string]struct {
		topics []kmsg.DeleteTopicsRequestTopic
		want   *kerr.Error
	}{
		"an unknown name":   {[]kmsg.DeleteTopicsRequestTopic{{Topic: new(harness.Name(t))}}, kerr.UnknownTopicOrPartition},
		"an illegal name":   {[]kmsg.DeleteTopicsRequestTopic{{Topic: new("..")}}, kerr.UnknownTopicOrPartition},
		"an unknown id":     {[]kmsg.DeleteTopicsRequestTopic{{TopicID: unknownID}}, kerr.UnknownTopicID},
		"neither":           {[]kmsg.DeleteTopicsRequestTopic{{}}, kerr.InvalidRequest},
		"both":              {[]kmsg.DeleteTopicsRequestTopic{{Topic: &topic, TopicID: id}}, kerr.InvalidRequest},
		"a name twice":      {[]kmsg.DeleteTopicsRequestTopic{{Topic: &topic}, {Topic: &topic}}, kerr.InvalidRequest},
		"an id twice":       {[]kmsg.DeleteTopicsRequestTopic{{TopicID: id}, {TopicID: id}}, kerr.InvalidRequest},
		"by name and by id": {[]kmsg.DeleteTopicsRequestTopic{{Topic: &topic}, {TopicID: id}}, kerr.InvalidRequest},
	} {
		refused := deleteTopics(c, test.topics...)
		assert.Len(t, refused, 1, name)
		harness.Code(t, test.want, refused[0].ErrorCode, name)
	}
	harness.Code(t, kerr.TopicAlreadyExists, c.CreateTopics(harness.NewTopic(topic, 1, 1))[0].ErrorCode)
}

func TestCreationOnDemandAndDeletionCanBeSwitchedOff(t *testing.T) {
	t.Parallel()
	node := harness.Start(t, cluster.Spec{Settings: map[string]string{"delete.topic.enable": "false", "auto.create.topics.enable": "false"}}).Node(1)
	c := harness.Dial(t, node.Address)
	harness.Code(t, kerr.UnknownTopicOrPartition, harness.Ask(c, 3, metadataOf("wanted")).Topics[0].ErrorCode)
	topic := c.Topic(1)
	harness.Code(t, kerr.TopicDeletionDisabled, deleteTopics(c, kmsg.DeleteTopicsRequestTopic{Topic: &topic})[0].ErrorCode)
	assert.Equal(t, []string{topic}, topicNames(harness.Ask(c, 12, &kmsg.MetadataRequest{})))
}
