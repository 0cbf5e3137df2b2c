package protocol

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

const (
	largestLong = "9223372036854775807"
	overAnInt   = "2147483648"
)

// topicSettings is every setting that Kafka describes for a topic. onBroker is its name
// there, tuned is a value other than the default, and the wrong ones lie just out of range.
var topicSettings = []struct{ name, kind, fallback, onBroker, tuned, wrong string }{
	{"cleanup.policy", "LIST", "delete", "log.cleanup.policy", "compact,delete", "remove compact,,delete delete,"},
	{"compression.gzip.level", "INT", "-1", "compression.gzip.level", "9", "-2 0 10"},
	{"compression.lz4.level", "INT", "9", "compression.lz4.level", "17", "0 18"},
	{"compression.type", "STRING", "producer", "compression.type", "zstd", "none ZSTD"},
	{"compression.zstd.level", "INT", "3", "compression.zstd.level", "-131072", "-131073 23"},
	{"delete.retention.ms", "LONG", "86400000", "log.cleaner.delete.retention.ms", "0", "-1"},
	{"errors.deadletterqueue.group.enable", "BOOLEAN", "false", "", "true", "1"},
	{"file.delete.delay.ms", "LONG", "60000", "log.segment.delete.delay.ms", "0", "-1"},
	{"flush.messages", "LONG", largestLong, "log.flush.interval.messages", "1", "0"},
	{"flush.ms", "LONG", largestLong, "log.flush.interval.ms", "0", "-1"},
	{"follower.replication.throttled.replicas", "LIST", "", "", "0:1,0:2", "1 0:a *,0:1"},
	{"index.interval.bytes", "INT", "4096", "log.index.interval.bytes", "0", "-1 " + overAnInt},
	{"leader.replication.throttled.replicas", "LIST", "", "", "*", "0:1:2 -1:1"},
	{"local.retention.bytes", "LONG", "-2", "log.local.retention.bytes", "9000000", "-3"},
	{"local.retention.ms", "LONG", "-2", "log.local.retention.ms", "9000000", "-3"},
	{"max.compaction.lag.ms", "LONG", largestLong, "log.cleaner.max.compaction.lag.ms", "5000", "0"},
	{"max.decompressed.message.bytes", "INT", "2147483639", "max.decompressed.message.bytes", "1", "0 2147483640"},
	{"max.message.bytes", "INT", "1048588", "message.max.bytes", "2000000", "-1"},
	{"message.timestamp.after.max.ms", "LONG", "3600000", "log.message.timestamp.after.max.ms", "0", "-1"},
	{"message.timestamp.before.max.ms", "LONG", largestLong, "log.message.timestamp.before.max.ms", "0", "-1"},
	{"message.timestamp.type", "STRING", "CreateTime", "log.message.timestamp.type", "LogAppendTime", "createtime"},
	{"min.cleanable.dirty.ratio", "DOUBLE", "0.5", "log.cleaner.min.cleanable.ratio", "0.01", "-0.1 1.1"},
	{"min.compaction.lag.ms", "LONG", "0", "log.cleaner.min.compaction.lag.ms", "5000", "-1"},
	{"min.insync.replicas", "INT", "1", "min.insync.replicas", "2", "0"},
	{"preallocate", "BOOLEAN", "false", "log.preallocate", "true", "yes"},
	{"remote.copy.lag.bytes", "LONG", "-1", "log.remote.copy.lag.bytes", "0", "-2"},
	{"remote.copy.lag.ms", "LONG", "0", "log.remote.copy.lag.ms", "-1", "-2"},
	{"remote.log.copy.disable", "BOOLEAN", "false", "", "true", "yes"},
	{"remote.log.delete.on.disable", "BOOLEAN", "false", "", "true", "yes"},
	{"remote.storage.enable", "BOOLEAN", "false", "", "false", "true TRUE yes"},
	{"retention.bytes", "LONG", "-1", "log.retention.bytes", "5000000", "5MB"},
	{"retention.ms", "LONG", "604800000", "log.retention.ms", "5000000", "-2 1.5"},
	{"segment.bytes", "INT", "1073741824", "log.segment.bytes", "1048576", "1048575 " + overAnInt},
	{"segment.index.bytes", "INT", "10485760", "log.index.size.max.bytes", "4096", "3"},
	{"segment.jitter.ms", "LONG", "0", "log.roll.jitter.ms", "1000", "-1"},
	{"segment.ms", "LONG", "604800000", "log.roll.ms", "1", "0"},
	{"unclean.leader.election.enable", "BOOLEAN", "false", "unclean.leader.election.enable", "true", "yes"},
}

// describeAll gives each setting's type, value and synonyms.
func describeAll(c *harness.Conn, kind kmsg.ConfigResourceType, name string) map[string]string {
	described := map[string]string{}
	for _, entry := range describeConfigs(c, kind, name).Configs {
		line := fmt.Sprint(entry.ConfigType, " ", *cmp.Or(entry.Value, new("null")))
		for _, synonym := range entry.ConfigSynonyms {
			line += fmt.Sprintf(" %s=%s", synonym.Name, *cmp.Or(synonym.Value, new("null")))
		}
		described[entry.Name] = line
	}
	return described
}

func TestEveryTopicSettingIsStoredAndDescribed(t *testing.T) {
	c := connect(t)
	plain, tuned := map[string]string{}, map[string]string{}
	var settings []string
	for _, s := range topicSettings {
		var below string
		switch s.name {
		case "flush.ms", "retention.ms", "segment.jitter.ms", "segment.ms": // a broker has no default in milliseconds
		case "min.insync.replicas": // the cluster stores one
			below = strings.Repeat(" min.insync.replicas=1", 2)
		default:
			if s.onBroker != "" {
				below = " " + s.onBroker + "=" + s.fallback
			}
		}
		plain[s.name] = s.kind + " " + s.fallback + below
		tuned[s.name] = s.kind + " " + s.tuned + " " + s.name + "=" + s.tuned + below
		settings = append(settings, s.name+"="+s.tuned)
	}
	assert.Equal(t, plain, describeAll(c, topicConfig, c.Topic(1)))
	assert.Equal(t, tuned, describeAll(c, topicConfig, c.Topic(1, settings...)))
}

func TestEveryTopicSettingIsValidated(t *testing.T) {
	c := connect(t)
	topic := c.Topic(1)
	for _, s := range topicSettings {
		for wrong := range strings.FieldsSeq(s.wrong) {
			harness.Code(t, kerr.InvalidConfig, changeConfigs(c, topicConfig, topic, setConfig(s.name, wrong)), "%s=%s", s.name, wrong)
		}
		harness.OK(t, changeConfigs(c, topicConfig, topic, setConfig(s.name, s.fallback)), s.name)
	}
	for _, s := range [][3]string{
		{"cleanup.policy", "", ""},
		{"cleanup.policy", "compact,compact", "compact"},
		{"compression.gzip.level", " +5", "5"},
		{"preallocate", "TRUE", "true"},
		{"leader.replication.throttled.replicas", "0:1, 0:2", "0:1,0:2"},
		{"min.cleanable.dirty.ratio", "1e-4", "1.0E-4"},
	} {
		if assert.Zero(t, changeConfigs(c, topicConfig, topic, setConfig(s[0], s[1])), s) {
			harness.OK(t, changeConfigs(c, topicConfig, topic, setConfig("retention.bytes", fmt.Sprint(len(s[0]+s[1])))))
			awaitConfig(c, topicConfig, topic, "retention.bytes", fmt.Sprint(len(s[0]+s[1]))+" DYNAMIC_TOPIC_CONFIG")
			assert.Equal(t, s[2], *describeConfigs(c, topicConfig, topic, s[0]).Configs[0].Value)
		}
	}
	harness.OK(t, changeConfigs(c, topicConfig, topic, setConfig("max.compaction.lag.ms", "10")))
	harness.Code(t, kerr.InvalidConfig, changeConfigs(c, topicConfig, topic, setConfig("min.compaction.lag.ms", "11")))
	created := c.CreateTopics(harness.NewTopic(harness.Name(t), 1, 1, "remote.storage.enable=true"))[0]
	harness.Code(t, kerr.InvalidConfig, created.ErrorCode)
	assert.Contains(t, *created.ErrorMessage, "Tiered Storage functionality is disabled in the broker")
}

func TestEveryTopicSettingTakesItsDefaultFromTheBroker(t *testing.T) {
	node := harness.Start(t, cluster.Spec{Settings: map[string]string{
		"log.roll.jitter.hours": "2", "log.flush.scheduler.interval.ms": "7000",
	}}).Node(1)
	c := harness.Dial(t, node.Address)
	topic := c.Topic(1)
	awaitConfig(c, topicConfig, topic, "segment.jitter.ms", "7200000 DEFAULT_CONFIG")
	awaitConfig(c, topicConfig, topic, "flush.ms", "7000 DEFAULT_CONFIG")

	var changes []configChange
	want := map[string]string{}
	for _, s := range topicSettings {
		if s.onBroker == "" {
			continue
		}
		assert.False(t, describeConfigs(c, brokerConfig, "1", s.onBroker).Configs[0].ReadOnly, s.onBroker)
		want[s.name] = s.tuned
		if strings.HasPrefix(s.name, "local.") {
			want[s.name] = "4000000" // a broker's may not pass its retention
		}
		changes = append(changes, setConfig(s.onBroker, want[s.name]))
	}
	harness.OK(t, changeConfigs(c, brokerConfig, "", changes...))
	awaitConfig(c, topicConfig, topic, "segment.ms", "1 DYNAMIC_DEFAULT_BROKER_CONFIG")
	for name, value := range want {
		entry := describeConfigs(c, topicConfig, topic, name).Configs[0]
		assert.Equal(t, value+" DYNAMIC_DEFAULT_BROKER_CONFIG", fmt.Sprint(*entry.Value, " ", entry.Source), name)
	}
}

func TestAHigherCompressionLevelStoresFewerBytes(t *testing.T) {
	c := connect(t)
	random := rand.New(rand.NewPCG(1, 2))
	words := strings.Fields("a broker keeps each partition as a log of segments and gives every record the next offset in it")
	var text strings.Builder
	for text.Len() < 200_000 {
		text.WriteString(words[random.IntN(len(words))] + " ")
	}
	for codec, levels := range map[string][2]string{"gzip": {"1", "9"}, "lz4": {"9", "12"}, "zstd": {"1", "19"}} {
		var sizes []int
		for _, level := range levels {
			topic := c.Topic(1, "compression.type="+codec, "compression."+codec+".level="+level)
			c.Append(topic, text.String())
			stored := storedBatch(c, topic, 0)
			sizes = append(sizes, len(stored.Records))
			assert.Equal(t, []string{text.String()}, harness.Values(c.ReadAll(topic, 0)))

			again := harness.NewBatch("one record")
			again.Records, again.Attributes = stored.Records, stored.Attributes
			harness.OK(t, c.Produce(topic, again).ErrorCode, "what the broker writes, it would take from a producer")
		}
		assert.Less(t, sizes[1], sizes[0], codec)
	}
}

func TestARecordMayNotDecompressPastTheTopicsLimit(t *testing.T) {
	c := connect(t)
	const besideTheValue = 7 // the attributes, two deltas, two lengths and the count of headers
	fits := strings.Repeat("a", 100-besideTheValue)
	topic := c.Topic(1, "max.decompressed.message.bytes=100")
	for codec := range codecs {
		harness.OK(t, c.Produce(topic, compressed(t, harness.NewBatch(fits, fits), codec)).ErrorCode, codec)
		want := kerr.InvalidRecord
		if codec == "none" {
			want = nil
		}
		harness.Code(t, want, c.Produce(topic, compressed(t, harness.NewBatch("a", fits+"a"), codec)).ErrorCode, codec)
	}
	forced := c.Topic(1, "max.decompressed.message.bytes=100", "compression.type=gzip")
	harness.OK(t, c.Produce(forced, harness.NewBatch(fits+"a")).ErrorCode, "it came uncompressed")
}

// With retention.bytes=1 only the active segment stays, so the log's start shows the last roll.
func TestTheSettingsThatStartASegmentEarly(t *testing.T) {
	c := connect(t)
	for settings, lastRoll := range map[string]int64{
		"segment.index.bytes=48 index.interval.bytes=0": 8,
		"internal.segment.bytes=250":                    9,
	} {
		topic := c.Topic(1, strings.Fields(settings)...)
		now := time.Now().UnixMilli()
		for i := range int64(10) {
			harness.OK(t, c.Produce(topic, harness.BatchOf(now+i, kmsg.Record{Value: []byte("a")})).ErrorCode)
		}
		harness.OK(t, changeConfigs(c, topicConfig, topic, setConfig("retention.bytes", "1")))
		harness.WaitFor(t, settings, lastRoll, func() int64 { return c.Offset(topic, harness.Earliest) })
	}
	awaitConfig(c, topicConfig, c.Topic(1, "internal.segment.bytes=250"), "internal.segment.bytes", "250 DYNAMIC_TOPIC_CONFIG")
}

func TestAnIdleSettingIsNamedOnce(t *testing.T) {
	harness.GlassOnly(t, "events are not Kafka's")
	node := harness.Start(t, cluster.Spec{}).Node(1)
	c, said := harness.Dial(t, node.Address), harness.EventsOf(t, node)
	first := c.Topic(1, "preallocate=true", "local.retention.ms=-2", "flush.ms=5")
	c.Topic(1, "preallocate=true")
	c.Topic(1, "file.delete.delay.ms=1")
	said.Await("setting-idle", harness.Is("setting", "preallocate"), harness.Mentions("resource", first))
	said.Await("setting-idle", harness.Is("setting", "file.delete.delay.ms"))
	require.Equal(t, 2, said.Count("setting-idle"))
}
