package protocol

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

const (
	topicConfig  = kmsg.ConfigResourceTypeTopic
	brokerConfig = kmsg.ConfigResourceTypeBroker
)

type configChange = kmsg.IncrementalAlterConfigsRequestResourceConfig

func setConfig(name, value string) configChange {
	return configChange{Name: name, Op: kmsg.IncrementalAlterConfigOpSet, Value: &value}
}

func changeConfigs(c *harness.Conn, kind kmsg.ConfigResourceType, name string, changes ...configChange) int16 {
	return harness.Ask(c, 1, &kmsg.IncrementalAlterConfigsRequest{
		Resources: []kmsg.IncrementalAlterConfigsRequestResource{{ResourceType: kind, ResourceName: name, Configs: changes}},
	}).Resources[0].ErrorCode
}

func describeConfigs(c *harness.Conn, kind kmsg.ConfigResourceType, name string, keys ...string) kmsg.DescribeConfigsResponseResource {
	return harness.Ask(c, 4, &kmsg.DescribeConfigsRequest{
		Resources: []kmsg.DescribeConfigsRequestResource{{ResourceType: kind, ResourceName: name, ConfigNames: keys}}, IncludeSynonyms: true,
	}).Resources[0]
}

// awaitConfig waits for a value and its source: a broker hears of a change a
// moment after the controller has answered.
func awaitConfig(c *harness.Conn, kind kmsg.ConfigResourceType, name, key, want string) {
	c.T.Helper()
	harness.WaitFor(c.T, key, want, func() string {
		for _, entry := range describeConfigs(c, kind, name, key).Configs {
			return fmt.Sprint(*entry.Value, " ", entry.Source)
		}
		return "absent"
	})
}

func TestDescribeConfigsAtEveryVersion(t *testing.T) {
	c := connect(t)
	topic := c.Topic(1, "cleanup.policy=compact, delete")
	for version := int16(1); version <= 4; version++ {
		entries := harness.Ask(c, version, &kmsg.DescribeConfigsRequest{Resources: []kmsg.DescribeConfigsRequestResource{
			{ResourceType: topicConfig, ResourceName: topic, ConfigNames: []string{"cleanup.policy", "no.such.name"}},
		}}).Resources[0].Configs
		require.Len(t, entries, 1)
		assert.Equal(t, "compact,delete", *entries[0].Value)
		assert.Equal(t, kmsg.ConfigSourceDynamicTopicConfig, entries[0].Source)
		assert.Empty(t, entries[0].ConfigSynonyms, "they were not asked for")
		if version >= 3 {
			assert.Equal(t, kmsg.ConfigTypeList, entries[0].ConfigType)
			assert.Nil(t, entries[0].Documentation)
		}
	}
	assert.Equal(t, []kmsg.DescribeConfigsResponseResourceConfigConfigSynonym{
		{Name: "cleanup.policy", Value: new("compact,delete"), Source: kmsg.ConfigSourceDynamicTopicConfig},
		{Name: "log.cleanup.policy", Value: new("delete"), Source: kmsg.ConfigSourceDefaultConfig},
	}, describeConfigs(c, topicConfig, topic, "cleanup.policy").Configs[0].ConfigSynonyms)
	awaitConfig(c, topicConfig, topic, "retention.ms", "604800000 DEFAULT_CONFIG")
	awaitConfig(c, brokerConfig, "1", "node.id", "1 STATIC_BROKER_CONFIG")
	assert.True(t, describeConfigs(c, brokerConfig, "1", "node.id").Configs[0].ReadOnly)
	assert.False(t, describeConfigs(c, brokerConfig, "1", "message.max.bytes").Configs[0].ReadOnly)
}

func TestDescribeConfigsErrors(t *testing.T) {
	c := connect(t)
	harness.Code(t, kerr.UnknownTopicOrPartition, describeConfigs(c, topicConfig, harness.Name(t)).ErrorCode)
	harness.Code(t, kerr.InvalidTopicException, describeConfigs(c, topicConfig, "a b").ErrorCode)
	harness.Code(t, kerr.InvalidRequest, describeConfigs(c, brokerConfig, "2").ErrorCode)
	harness.Code(t, kerr.InvalidRequest, describeConfigs(c, brokerConfig, "one").ErrorCode)
}

func TestIncrementalAlterConfigsChangesOnlyWhatItNames(t *testing.T) {
	c := connect(t)
	topic := c.Topic(1, "retention.bytes=5000000", "segment.ms=60000")
	harness.OK(t, changeConfigs(c, topicConfig, topic,
		setConfig("max.message.bytes", "100"),
		configChange{Name: "segment.ms", Op: kmsg.IncrementalAlterConfigOpDelete},
		configChange{Name: "leader.replication.throttled.replicas", Op: kmsg.IncrementalAlterConfigOpDelete},
		configChange{Name: "cleanup.policy", Op: kmsg.IncrementalAlterConfigOpAppend, Value: new("compact")}))
	awaitConfig(c, topicConfig, topic, "cleanup.policy", "delete,compact DYNAMIC_TOPIC_CONFIG")
	awaitConfig(c, topicConfig, topic, "segment.ms", "604800000 DEFAULT_CONFIG")
	awaitConfig(c, topicConfig, topic, "retention.bytes", "5000000 DYNAMIC_TOPIC_CONFIG")

	harness.OK(t, changeConfigs(c, topicConfig, topic, configChange{Name: "cleanup.policy", Op: kmsg.IncrementalAlterConfigOpSubtract, Value: new("compact")}))
	awaitConfig(c, topicConfig, topic, "cleanup.policy", "delete DYNAMIC_TOPIC_CONFIG")
	harness.WaitFor(t, "the log obeys the new limit", kerr.MessageTooLarge.Code, func() int16 {
		return c.Produce(topic, harness.NewBatch(string(make([]byte, 200)))).ErrorCode
	})
}

func TestARefusedOrValidatedChangeLeavesNoTrace(t *testing.T) {
	c := connect(t)
	topic := c.Topic(1)
	good := setConfig("retention.ms", "1234")
	for want, changes := range map[*kerr.Error][]configChange{
		kerr.InvalidConfig: {
			setConfig("no.such.name", "1"), setConfig("segment.bytes", "1"), setConfig("compression.type", "zip"),
			{Name: "segment.ms", Op: kmsg.IncrementalAlterConfigOpAppend, Value: new("1")},
		},
		kerr.InvalidRequest: {good, {Name: "segment.ms", Op: kmsg.IncrementalAlterConfigOpSet}},
	} {
		for _, bad := range changes {
			harness.Code(t, want, changeConfigs(c, topicConfig, topic, good, bad), bad.Name)
		}
	}
	harness.Code(t, kerr.UnknownTopicOrPartition, changeConfigs(c, topicConfig, harness.Name(t), good))
	harness.Code(t, kerr.InvalidRequest, changeConfigs(c, brokerConfig, "1", setConfig("node.id", "2")))
	harness.Code(t, kerr.InvalidRequest, changeConfigs(c, brokerConfig, "", setConfig("compression.type", "zip")))
	harness.Code(t, kerr.InvalidRequest, changeConfigs(c, brokerConfig, "7", setConfig("compression.type", "lz4")))
	harness.Code(t, kerr.InvalidRequest, changeConfigs(c, brokerConfig, "one", setConfig("compression.type", "lz4")))

	resource := kmsg.IncrementalAlterConfigsRequestResource{ResourceType: topicConfig, ResourceName: topic, Configs: []configChange{good}}
	request := &kmsg.IncrementalAlterConfigsRequest{Resources: []kmsg.IncrementalAlterConfigsRequestResource{resource}, ValidateOnly: true}
	harness.OK(t, harness.Ask(c, 0, request).Resources[0].ErrorCode)
	request.Resources, request.ValidateOnly = append(request.Resources, resource), false
	for _, result := range harness.Ask(c, 1, request).Resources {
		harness.Code(t, kerr.InvalidRequest, result.ErrorCode, "a resource that is named twice")
	}

	// Changes arrive in order, so once this one shows, any earlier one would.
	harness.OK(t, changeConfigs(c, topicConfig, topic, setConfig("segment.ms", "60000")))
	awaitConfig(c, topicConfig, topic, "segment.ms", "60000 DYNAMIC_TOPIC_CONFIG")
	awaitConfig(c, topicConfig, topic, "retention.ms", "604800000 DEFAULT_CONFIG")
}

func TestAlterConfigsReplacesEverything(t *testing.T) {
	c := connect(t)
	for version := range int16(3) {
		topic := c.Topic(1, "segment.ms=60000")
		harness.OK(t, harness.Ask(c, version, &kmsg.AlterConfigsRequest{Resources: []kmsg.AlterConfigsRequestResource{{
			ResourceType: topicConfig, ResourceName: topic, Configs: []kmsg.AlterConfigsRequestResourceConfig{{Name: "retention.ms", Value: new("90000")}},
		}}}).Resources[0].ErrorCode)
		awaitConfig(c, topicConfig, topic, "retention.ms", "90000 DYNAMIC_TOPIC_CONFIG")
		awaitConfig(c, topicConfig, topic, "segment.ms", "604800000 DEFAULT_CONFIG")
	}
}

func TestTheSettingsThatKafkaStreamsGivesItsTopics(t *testing.T) {
	c := connect(t)
	topic := c.Topic(1, "cleanup.policy=compact,delete", "segment.bytes=52428800", "retention.ms=-1",
		"message.timestamp.type=CreateTime", "min.compaction.lag.ms=86400000")
	awaitConfig(c, topicConfig, topic, "retention.ms", "-1 DYNAMIC_TOPIC_CONFIG")
}

func TestBrokerDefaultsReachTopicsAndSurviveARestart(t *testing.T) {
	node := harness.Start(t, cluster.Spec{Settings: map[string]string{"message.max.bytes": "5000"}}).Node(1)
	c := harness.Dial(t, node.Address)
	topic := c.Topic(1)
	awaitConfig(c, topicConfig, topic, "max.message.bytes", "5000 STATIC_BROKER_CONFIG")
	harness.OK(t, changeConfigs(c, brokerConfig, "", setConfig("message.max.bytes", "4000")))
	awaitConfig(c, topicConfig, topic, "max.message.bytes", "4000 DYNAMIC_DEFAULT_BROKER_CONFIG")
	assert.Len(t, describeConfigs(c, brokerConfig, "").Configs, 2, "this one, and min.insync.replicas")
	harness.OK(t, changeConfigs(c, brokerConfig, "1", setConfig("message.max.bytes", "3000")))
	harness.WaitFor(t, "the log obeys the new limit", kerr.MessageTooLarge.Code, func() int16 {
		return c.Produce(topic, harness.NewBatch(string(make([]byte, 3500)))).ErrorCode
	})

	require.NoError(t, node.Stop(harness.Context(t)))
	require.NoError(t, node.Start(harness.Context(t)))
	awaitConfig(harness.Dial(t, node.Address), topicConfig, topic, "max.message.bytes", "3000 DYNAMIC_BROKER_CONFIG")
}

func TestDescribeConfigsOfLoggers(t *testing.T) {
	c := connect(t)
	const loggers = kmsg.ConfigResourceTypeBrokerLogger
	assert.Greater(t, len(describeConfigs(c, loggers, "1").Configs), 1)
	root := describeConfigs(c, loggers, "1", "root", "no.such.logger")
	harness.OK(t, root.ErrorCode)
	require.Len(t, root.Configs, 1)
	assert.Equal(t, "INFO", *root.Configs[0].Value)
	assert.Equal(t, kmsg.ConfigSourceDynamicBrokerLoggerConfig, root.Configs[0].Source)
	for _, name := range []string{"", "2", "one"} {
		harness.Code(t, kerr.InvalidRequest, describeConfigs(c, loggers, name).ErrorCode, name)
	}
}

func TestListConfigResources(t *testing.T) {
	c := connect(t)
	type resource = kmsg.ListConfigResourcesResponseConfigResource
	topic := resource{Name: c.Topic(1), Type: int8(topicConfig)}
	broker := resource{Name: "1", Type: int8(brokerConfig)}
	loggers := resource{Name: "1", Type: int8(kmsg.ConfigResourceTypeBrokerLogger)}
	list := func(version int16, types ...int8) *kmsg.ListConfigResourcesResponse {
		return harness.Ask(c, version, &kmsg.ListConfigResourcesRequest{ResourceTypes: types})
	}
	assert.Subset(t, list(1).ConfigResources, []resource{topic, broker, loggers})
	assert.Equal(t, []resource{broker}, list(1, broker.Type, broker.Type).ConfigResources)
	assert.Empty(t, list(0).ConfigResources, "version 0 lists only client metrics")
	harness.Code(t, kerr.UnsupportedVersion, list(1, topic.Type, 3).ErrorCode)
}
