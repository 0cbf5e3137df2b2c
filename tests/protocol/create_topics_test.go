package protocol

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/tests/harness"
)

var illegalNames = []string{"", ".", "..", "../up", "a/b", "a b", "토픽", "a\x00b", "a\nb", strings.Repeat("a", 250)}

func TestCreateTopicsAtEveryVersion(t *testing.T) {
	c := connect(t)
	for _, version := range versionsFrom(c, kmsg.CreateTopics, 0) {
		name := harness.Name(t)
		created := harness.Ask(c, version, &kmsg.CreateTopicsRequest{
			TimeoutMillis: harness.PatienceMillis, Topics: []kmsg.CreateTopicsRequestTopic{harness.NewTopic(name, 2, 1)},
		}).Topics[0]
		harness.OK(t, created.ErrorCode, "v%d", version)
		assert.Nil(t, created.ErrorMessage)
		c.AwaitLeaders(name)
		assert.Len(t, c.Metadata(name).Topics[0].Partitions, 2)
	}
}

func TestCreateTopicsSaysWhatItMade(t *testing.T) {
	c := connect(t)
	name := (harness.Name(t) + strings.Repeat("x", 249))[:249]
	created := c.CreateTopics(harness.NewTopic(name, -1, -1, "retention.ms=123456"))[0]
	harness.OK(t, created.ErrorCode)
	assert.EqualValues(t, 1, created.NumPartitions)
	assert.EqualValues(t, 1, created.ReplicationFactor)
	settings := map[string]string{}
	for _, setting := range created.Configs {
		if setting.Value != nil {
			settings[setting.Name] = fmt.Sprint(*setting.Value, " ", kmsg.ConfigSource(setting.Source))
		}
	}
	assert.Equal(t, "123456 DYNAMIC_TOPIC_CONFIG", settings["retention.ms"])
	assert.Equal(t, "delete DEFAULT_CONFIG", settings["cleanup.policy"])

	c.AwaitLeaders(name)
	assert.Equal(t, created.TopicID, idOf(c, name))
	c.Append(name, "the longest name fits a folder")
	harness.OK(t, deleteTopics(c, kmsg.DeleteTopicsRequestTopic{Topic: &name})[0].ErrorCode)
}

func TestCreateTopicsErrors(t *testing.T) {
	c := connect(t)
	existing := harness.Name(t) + "_x"
	harness.OK(t, c.CreateTopics(harness.NewTopic(existing, 1, 1))[0].ErrorCode)
	name := harness.Name(t)
	placed := func(replicas ...[]int32) kmsg.CreateTopicsRequestTopic { return harness.NewPlacedTopic(name, replicas) }
	counted, gap, nullSetting := placed([]int32{1}), placed([]int32{1}), harness.NewTopic(name, 1, 1, "retention.ms=")
	counted.NumPartitions = 1
	gap.ReplicaAssignment[0].Partition = 1
	nullSetting.Configs[0].Value = nil

	type test struct {
		topic kmsg.CreateTopicsRequestTopic
		want  *kerr.Error
	}
	tests := map[string]test{
		"exists":                      {harness.NewTopic(existing, 1, 1), kerr.TopicAlreadyExists},
		"collides":                    {harness.NewTopic(strings.ReplaceAll(existing, "_", "."), 1, 1), kerr.InvalidTopicException},
		"the metadata log":            {harness.NewTopic("__cluster_metadata", 1, 1), kerr.InvalidRequest},
		"no partitions":               {harness.NewTopic(name, 0, 1), kerr.InvalidPartitions},
		"negative partitions":         {harness.NewTopic(name, -2, 1), kerr.InvalidPartitions},
		"far too many partitions":     {harness.NewTopic(name, math.MaxInt32, 1), kerr.PolicyViolation},
		"no replicas":                 {harness.NewTopic(name, 1, 0), kerr.InvalidReplicationFactor},
		"more replicas than brokers":  {harness.NewTopic(name, 1, 2), kerr.InvalidReplicationFactor},
		"an unknown setting":          {harness.NewTopic(name, 1, 1, "retension.ms=1"), kerr.InvalidConfig},
		"a wrong value":               {harness.NewTopic(name, 1, 1, "retention.ms=soon"), kerr.InvalidConfig},
		"a null value":                {nullSetting, kerr.InvalidConfig},
		"an assignment and a count":   {counted, kerr.InvalidRequest},
		"an unknown broker":           {placed([]int32{9}), kerr.InvalidReplicaAssignment},
		"a broker twice":              {placed([]int32{1, 1}), kerr.InvalidReplicaAssignment},
		"a partition without brokers": {placed([]int32{}), kerr.InvalidReplicaAssignment},
		"partitions not from 0":       {gap, kerr.InvalidReplicaAssignment},
	}
	for _, illegal := range illegalNames {
		tests[fmt.Sprintf("the name %q", illegal)] = test{harness.NewTopic(illegal, 1, 1), kerr.InvalidTopicException}
	}
	for what, test := range tests {
		refused := c.CreateTopics(test.topic)[0]
		harness.Code(t, test.want, refused.ErrorCode, what)
		assert.NotEmpty(t, refused.ErrorMessage, what)
		assert.Equal(t, []int32{-1, -1}, []int32{refused.NumPartitions, int32(refused.ReplicationFactor)}, what)
	}

	c.Topic(1) // by now the broker has heard of all that the controller did
	all := topicNames(harness.Ask(c, 12, &kmsg.MetadataRequest{}))
	for what, test := range tests {
		assert.Equal(t, what == "exists", slices.Contains(all, test.topic.Topic), what)
	}
}

func TestCreateTopicsJudgesEachTopicAlone(t *testing.T) {
	c := connect(t)
	good, bad, twice := harness.Name(t), harness.Name(t), harness.Name(t)
	codes := map[string]int16{}
	for _, result := range c.CreateTopics(
		harness.NewTopic(twice, 1, 1), harness.NewTopic(bad, 0, 1), harness.NewTopic(good, 1, 1), harness.NewTopic(twice, 1, 1),
	) {
		assert.NotContains(t, codes, result.Topic)
		codes[result.Topic] = result.ErrorCode
	}
	assert.Equal(t, map[string]int16{good: 0, bad: kerr.InvalidPartitions.Code, twice: kerr.InvalidRequest.Code}, codes)
	c.AwaitLeaders(good)
	harness.Code(t, kerr.UnknownTopicOrPartition, c.Metadata(twice).Topics[0].ErrorCode)
}

func TestCreateTopicsCanOnlyValidate(t *testing.T) {
	c := connect(t)
	topic := harness.NewTopic(harness.Name(t), 3, 1)
	validated := harness.Ask(c, 7, &kmsg.CreateTopicsRequest{
		ValidateOnly: true, TimeoutMillis: harness.PatienceMillis, Topics: []kmsg.CreateTopicsRequestTopic{topic},
	}).Topics[0]
	harness.OK(t, validated.ErrorCode)
	assert.EqualValues(t, 3, validated.NumPartitions)
	harness.Code(t, nil, c.CreateTopics(topic)[0].ErrorCode, "it was not made the first time")
}

func TestReplicasAreSpreadEvenly(t *testing.T) {
	c := harness.Dial(t, harness.Three(t).Node(2).Address)
	leaders := map[int32]int{}
	for _, partition := range c.Metadata(c.ReplicatedTopic(6, 3)).Topics[0].Partitions {
		assert.ElementsMatch(t, []int32{1, 2, 3}, partition.Replicas)
		assert.Equal(t, partition.Replicas, partition.ISR)
		assert.Equal(t, partition.Replicas[0], partition.Leader)
		leaders[partition.Leader]++
	}
	assert.Equal(t, map[int32]int{1: 2, 2: 2, 3: 2}, leaders)

	uneven := c.CreateTopics(harness.NewPlacedTopic(harness.Name(t), [][]int32{{1, 2}, {3}}))[0]
	harness.Code(t, kerr.InvalidReplicaAssignment, uneven.ErrorCode)
}
