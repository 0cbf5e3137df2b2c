package config

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/metadata"
)

var (
	onTopic       = metadata.Resource{Kind: metadata.TopicResource, Name: "t"}
	onThisBroker  = metadata.Resource{Kind: metadata.BrokerResource, Name: "1"}
	onEveryBroker = metadata.Resource{Kind: metadata.BrokerResource, Default: true}
)

const largestLong = "9223372036854775807"

func with(image *metadata.Image, resource metadata.Resource, name, value string) *metadata.Image {
	return image.Apply([]metadata.Record{{Config: &metadata.ConfigRecord{Resource: resource, Settings: map[string]string{name: value}}}})
}

func TestTheStrongestLevelWins(t *testing.T) {
	image := &metadata.Image{}
	assert.Equal(t, 168*time.Hour, mustLoad(t, "").Topic(image, "t").Retention)
	assert.Negative(t, mustLoad(t, "log.retention.hours=-1").Topic(image, "t").Retention)
	b := mustLoad(t, "log.retention.hours=1\nlog.retention.minutes=2")
	assert.Equal(t, 2*time.Minute, b.Topic(image, "t").Retention)
	image = with(image, onEveryBroker, "log.retention.ms", "3")
	image = with(image, metadata.Resource{Kind: metadata.BrokerResource, Name: "2"}, "log.retention.ms", "99")
	assert.Equal(t, 3*time.Millisecond, b.Topic(image, "t").Retention)
	image = with(image, onThisBroker, "log.retention.ms", "4")
	assert.Equal(t, 4*time.Millisecond, b.Topic(image, "t").Retention)
	image = with(image, onTopic, "retention.ms", " 5")
	assert.Equal(t, 5*time.Millisecond, b.Topic(image, "t").Retention)
	assert.Equal(t, 4*time.Millisecond, b.Topic(image, "other").Retention)

	entries := b.Describe(image, onTopic)
	entry := entries[slices.IndexFunc(entries, func(e Entry) bool { return e.Name == "retention.ms" })]
	assert.Equal(t, "5", *entry.Value)
	assert.Equal(t, []Synonym{
		{"retention.ms", "5", kmsg.ConfigSourceDynamicTopicConfig},
		{"log.retention.ms", "4", kmsg.ConfigSourceDynamicBrokerConfig},
		{"log.retention.ms", "3", kmsg.ConfigSourceDynamicDefaultBrokerConfig},
		{"log.retention.minutes", "2", kmsg.ConfigSourceStaticBrokerConfig},
		{"log.retention.hours", "1", kmsg.ConfigSourceStaticBrokerConfig},
		{"log.retention.hours", "168", kmsg.ConfigSourceDefaultConfig},
	}, entry.Synonyms)
	defaults := b.Describe(image, onEveryBroker)
	require.Len(t, defaults, 1)
	assert.Equal(t, "3", *defaults[0].Value)
}

func TestForEverDoesNotOverflow(t *testing.T) {
	topic := mustLoad(t, "log.retention.hours=2147483647").Topic(&metadata.Image{}, "t")
	assert.Greater(t, topic.Retention, time.Duration(math.MaxInt64/2))
	assert.EqualValues(t, int64(math.MaxInt64), topic.TimestampBeforeMaxMs)
}

func TestAFlushIntervalAtAnyLevelEndsTheSyncOfASingleCopy(t *testing.T) {
	b, blank := mustLoad(t, ""), &metadata.Image{}
	assert.True(t, b.Topic(blank, "t").FlushBeforeAck)
	assert.False(t, b.Topic(with(blank, onTopic, "flush.messages", largestLong), "t").FlushBeforeAck)
	assert.False(t, mustLoad(t, "log.flush.interval.messages=10").Topic(blank, "t").FlushBeforeAck)
}

func TestFlushMsIsOffUntilItIsSetAndKeepsTheSyncOfAcksAll(t *testing.T) {
	blank := &metadata.Image{}
	assert.False(t, mustLoad(t, "").Topic(blank, "t").FlushOnTime)
	for _, topic := range []Topic{
		mustLoad(t, "").Topic(with(blank, onTopic, "flush.ms", "50"), "t"),
		mustLoad(t, "log.flush.interval.ms=50\nlog.flush.scheduler.interval.ms=9").Topic(blank, "t"),
		mustLoad(t, "log.flush.scheduler.interval.ms=50").Topic(blank, "t"),
	} {
		assert.True(t, topic.FlushOnTime && topic.FlushBeforeAck)
		assert.Equal(t, 50*time.Millisecond, topic.FlushInterval)
	}
}

func TestAnIdleSettingInAFileIsNamedAndChecked(t *testing.T) {
	_, warnings, problems := loadText(t, "log.preallocate=yes")
	assert.Equal(t, []string{"f:1: Kafka has log.preallocate, but this broker does not act on it"}, warnings)
	assert.Equal(t, []string{"f:1: log.preallocate=yes: Expected value to be either true or false"}, problems)
}

// A row that nothing reads would be a setting that is offered and does nothing.
func TestEveryNumberAndSwitchInTheTableChangesSomething(t *testing.T) {
	effect := func(content string) (Broker, Topic) {
		b := mustLoad(t, strings.Replace(brokerOnly, "node.id", "broker.id", 1)+content)
		topic := b.Topic(&metadata.Image{}, "t")
		b.static, b.defaults = nil, nil
		return *b, topic
	}
	plainBroker, plainTopic := effect("")
	for name, setting := range byName {
		if _, isIdle := idleByName[name]; isIdle {
			assert.Contains(t, unusedNames, name, "a file that has it draws a warning")
			continue
		}
		assert.NotContains(t, unusedNames, name)
		other := map[kmsg.ConfigType]string{short: "777", integer: "777", long: "777", double: "0.7", boolean: "true"}[setting.Type]
		switch {
		case other == "" || isDynamicOnly(name):
			continue
		case strings.HasPrefix(name, "group.consumer.") && strings.HasSuffix(name, ".ms"):
			continue // they bound each other, and groups_test.go has them together
		case setting.Default == "true":
			other = "false"
		case strings.HasSuffix(name, "bytes"):
			other = "200000000"
		case strings.HasSuffix(name, ".level"):
			other = "7"
		case name == "node.id":
			other = "777\nbroker.id=-1"
		case name == "group.max.session.timeout.ms":
			other = "7777"
		}
		broker, topic := effect(name + "=" + other)
		assert.False(t, reflect.DeepEqual(broker, plainBroker) && topic == plainTopic, name)
	}
}

func TestCheck(t *testing.T) {
	const topic, broker, client = metadata.TopicResource, metadata.BrokerResource, metadata.ClientResource
	for _, c := range []struct {
		kind        metadata.ResourceKind
		name, value string
		code        *kerr.Error
		says        string
	}{
		{topic, "cleanup.policy", "compact, delete", nil, ""},
		{topic, "preallocate", "false", nil, ""},
		{topic, "remote.storage.enable", "true", kerr.InvalidConfig, "Tiered Storage"},
		{topic, "segment.bytes", "1000", kerr.InvalidConfig, "at least 1048576"},
		{topic, "min.cleanable.dirty.ratio", "NaN", kerr.InvalidConfig, "Not a number"},
		{topic, "retension.ms", "1", kerr.InvalidConfig, "did you mean retention.ms?"},
		{topic, "log.retention.hours", "1", kerr.InvalidConfig, "a topic's is retention.ms"},
		{broker, "log.retention.ms", "1", nil, ""},
		{broker, "log.retention.ms", "0", kerr.InvalidRequest, "at least 1"},
		{broker, "", "1", kerr.InvalidRequest, "Cannot update these configs dynamically"},
		{broker, "node.id", "1", kerr.InvalidRequest, "Cannot update these configs dynamically"},
		{client, ConsumerByteRate, "1024", nil, ""},
		{client, ConsumerByteRate, "1.5", kerr.InvalidRequest, "fractional"},
		{client, "request_percentage", "1", kerr.InvalidRequest, "Invalid configuration key"},
	} {
		err := Check(c.kind, map[string]string{c.name: c.value})
		if c.code == nil {
			assert.NoError(t, err, c.name)
		} else if assert.ErrorIs(t, err, c.code, c.name) {
			assert.ErrorContains(t, err, c.says)
		}
	}
}

func TestTopicNames(t *testing.T) {
	for _, name := range []string{"a", "A.b_c-9", "...", strings.Repeat("x", 249)} {
		assert.NoError(t, CheckTopicName(name))
	}
	for _, name := range []string{"", ".", "..", "a/b", "a b", "a\n", "토픽", strings.Repeat("x", 250)} {
		assert.ErrorIs(t, CheckTopicName(name), kerr.InvalidTopicException, name)
	}
}

func TestNearest(t *testing.T) {
	names := []string{"bootstrap.servers", "acks", "__consumer_offsets"}
	for word, want := range map[string]string{
		"boostrap.servers": "bootstrap.servers", "akcs": "acks", "ACKS": "acks", "__consumer_offset": "__consumer_offsets", "linger.ms": "", "": "",
	} {
		assert.Equal(t, want, Nearest(word, names), word)
	}
}
