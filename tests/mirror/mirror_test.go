//go:build parity

package mirror

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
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

func TestMain(m *testing.M) { harness.Main(m) }

var tuned = map[string]string{
	"cleanup.policy": "compact", "min.cleanable.dirty.ratio": "0.01", "delete.retention.ms": "3600000",
	"segment.ms": "1000", "segment.jitter.ms": "100", "segment.index.bytes": "4096",
	"compression.type": "zstd", "compression.zstd.level": "7", "max.decompressed.message.bytes": "100000",
	"flush.ms": "500", "file.delete.delay.ms": "1000", "preallocate": "true", "segment.bytes": "1048576", "local.retention.ms": "60000",
}

func TestMirrorMakerCopiesACompactedTopicWithTunedSettings(t *testing.T) {
	require.False(t, harness.OnKafka(), "the target is this broker: unset BROKER")
	kafka, glass := startKafka(t), harness.Start(t, cluster.Spec{}).Node(1)
	source, target := harness.Dial(t, kafka.Address), harness.Dial(t, glass.Address)
	var settings []string
	for name, value := range tuned {
		settings = append(settings, name+"="+value)
	}
	source.Create(harness.NewTopic("prices", 1, 1, settings...))

	// Each record is stamped later than segment.ms after the last, and so starts a segment.
	stamp := time.Now().Add(-time.Hour)
	write := func(pairs ...string) {
		for _, pair := range pairs {
			key, value, _ := strings.Cut(pair, "=")
			stamp = stamp.Add(time.Minute)
			record := kmsg.Record{Key: []byte(key), Value: append([]byte(nil), value...)} // "key=" is a tombstone
			harness.OK(t, source.Produce("prices", harness.BatchOf(stamp.UnixMilli(), record)).ErrorCode)
		}
	}
	write("apple=1", "pear=1", "plum=1", "apple=2", "plum=", "fig=1")
	awaitRecords(source, "prices", "pear=1", "apple=2", "plum=", "fig=1")

	startMirrorMaker(t, kafka, glass)
	const copied = "kafka.prices"
	harness.Wait(t, func() error { return kerr.ErrorForCode(describe(target, copied).ErrorCode) })
	target.AwaitLeaders(copied)
	awaitRecords(target, copied, "pear=1", "apple=2", "plum=", "fig=1")
	assert.Equal(t, tuned, ownSettings(target, copied))

	// The copy is compacted by its new broker, and follows a change of settings.
	write("pear=2", "kiwi=1")
	awaitRecords(target, copied, "apple=2", "plum=", "fig=1", "pear=2", "kiwi=1")
	harness.OK(t, harness.Ask(source, 1, &kmsg.IncrementalAlterConfigsRequest{Resources: []kmsg.IncrementalAlterConfigsRequestResource{{
		ResourceType: kmsg.ConfigResourceTypeTopic, ResourceName: "prices",
		Configs: []kmsg.IncrementalAlterConfigsRequestResourceConfig{{Name: "flush.ms", Value: new("250")}},
	}}}).Resources[0].ErrorCode)
	harness.WaitFor(t, "the copy's flush.ms", "250", func() string { return ownSettings(target, copied)["flush.ms"] })
}

func startKafka(t *testing.T) *cluster.Node {
	c, err := cluster.New(cluster.Spec{
		Dir: t.TempDir(), KafkaHome: harness.KafkaHome(t),
		Settings: map[string]string{"log.cleaner.backoff.ms": "100", "offsets.topic.num.partitions": "1"},
	})
	require.NoError(t, err)
	t.Cleanup(c.Close)
	require.NoError(t, c.Start(harness.Context(t)))
	return c.Node(1)
}

func startMirrorMaker(t *testing.T, from, to *cluster.Node) {
	folder := t.TempDir()
	jars := filepath.Join(folder, "jars")
	fetch := exec.CommandContext(t.Context(), filepath.Join(harness.Root(), "scripts", "maven-jars.sh"), jars,
		"org.apache.kafka:connect-mirror:4.3.1", "org.slf4j:slf4j-simple:1.7.36")
	output, err := fetch.CombinedOutput()
	require.NoError(t, err, "%s", output)

	file := filepath.Join(folder, "mm2.properties")
	require.NoError(t, os.WriteFile(file, fmt.Appendf(nil, `
clusters=kafka,glass
kafka.bootstrap.servers=%s
glass.bootstrap.servers=%s
kafka->glass.enabled=true
kafka->glass.topics=prices
sync.topic.configs.interval.seconds=1
replication.factor=1
checkpoints.topic.replication.factor=1
heartbeats.topic.replication.factor=1
offset-syncs.topic.replication.factor=1
offset.storage.replication.factor=1
status.storage.replication.factor=1
config.storage.replication.factor=1
`, from.Address, to.Address), 0o644))

	log, err := os.Create(filepath.Join(harness.Scratch(), "mirror-maker.log"))
	require.NoError(t, err)
	defer log.Close()
	java := "java"
	if home := os.Getenv("JAVA_HOME"); home != "" {
		java = filepath.Join(home, "bin", java)
	}
	command := exec.Command(java, "-Xmx512M", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC",
		"-cp", filepath.Join(jars, "*"), "org.apache.kafka.connect.mirror.MirrorMaker", file, "--clusters", "glass")
	command.Stdout, command.Stderr = log, log
	process, err := cluster.StartProcess(command)
	require.NoError(t, err)
	t.Cleanup(process.Kill)
}

func awaitRecords(c *harness.Conn, topic string, want ...string) {
	c.T.Helper()
	harness.WaitFor(c.T, topic, want, func() (pairs []string) {
		for _, record := range c.ReadAll(topic, 0) {
			pair := string(record.Key) + "=" + string(record.Value)
			if record.Value != nil && len(record.Value) == 0 {
				pair += "(empty, not null)"
			}
			pairs = append(pairs, pair)
		}
		return pairs
	})
}

func describe(c *harness.Conn, topic string) kmsg.DescribeConfigsResponseResource {
	return harness.Ask(c, 4, &kmsg.DescribeConfigsRequest{
		Resources: []kmsg.DescribeConfigsRequestResource{{ResourceType: kmsg.ConfigResourceTypeTopic, ResourceName: topic}},
	}).Resources[0]
}

func ownSettings(c *harness.Conn, topic string) map[string]string {
	settings := map[string]string{}
	for _, entry := range describe(c, topic).Configs {
		if entry.Source == kmsg.ConfigSourceDynamicTopicConfig {
			settings[entry.Name] = *entry.Value
		}
	}
	return settings
}
