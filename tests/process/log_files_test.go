//go:build external

package process

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

// Kafka's tool verifies this broker's files. With BROKER=kafka the same test
// shows that our tool prints the same from a folder that Kafka wrote.
func TestBothDumpToolsPrintTheSameFromTheBrokersFiles(t *testing.T) {
	node := harness.Start(t, cluster.Spec{Brokers: 1, Settings: map[string]string{"log.cleaner.backoff.ms": "100", "offsets.topic.num.partitions": "1"}}).Node(1)
	c := harness.Dial(t, node.Address)
	plain := c.Topic(1, "segment.bytes=1048576")
	forced := c.Topic(1, "compression.type=snappy", "message.timestamp.type=LogAppendTime")
	compacted := c.Topic(1, "cleanup.policy=compact", "segment.ms=60000", "min.cleanable.dirty.ratio=0")

	made := time.Now().Add(-time.Hour)
	for _, codec := range []kgo.CompressionCodec{kgo.NoCompression(), kgo.GzipCompression(), kgo.SnappyCompression(), kgo.Lz4Compression(), kgo.ZstdCompression()} {
		client := harness.Client(t, []string{node.Address}, kgo.ProducerBatchCompression(codec), kgo.ProducerLinger(0))
		for round := range 8 {
			made = made.Add(20 * time.Second)
			var records []*kgo.Record
			for i, topic := range []string{plain, plain, forced, compacted, compacted, compacted} {
				record := &kgo.Record{Topic: topic, Key: fmt.Append(nil, "키", round*i%7), Timestamp: made, Headers: []kgo.RecordHeader{{Key: "h"}}}
				if i < 5 {
					record.Value = bytes.Repeat([]byte("glass"), []int{16000, 1, 900, 900, 9}[i])
				}
				records = append(records, record)
			}
			require.NoError(t, client.ProduceSync(harness.Context(t), records...).FirstErr())
		}
	}
	for range 6 {
		c.Append(plain, strings.Repeat("x", 100_000))
	}
	harness.Run(t, "", harness.Glass(t), "console-consumer", "--bootstrap-server", node.Address, "--topic", forced, "--group", "readers", "--from-beginning", "--max-messages", "3")
	harness.WaitFor(t, "compaction", true, func() bool { return c.ReadAll(compacted, 0)[0].Offset > 0 })
	require.NoError(t, node.Stop(harness.Context(t)))

	files := func(pattern string, topics ...string) string {
		var all []string
		for _, topic := range topics {
			found, _ := filepath.Glob(filepath.Join(node.DataDir(), topic+"-0", pattern))
			require.NotEmpty(t, found, "%s has no %s", topic, pattern)
			all = append(all, found...)
		}
		return strings.Join(all, ",")
	}
	require.Contains(t, files("*.log", plain), ",", "a segment has rolled")

	out, complaints := dumpWithBoth(t, "--print-data-log", "--files", files("*.log", plain, forced)+","+files("*index", plain, forced, compacted))
	assert.Empty(t, complaints)
	assert.NotContains(t, out, "isvalid: false")
	for _, want := range []string{"codec: none", "codec: gzip", "codec: snappy", "codec: lz4", "codec: zstd", "LogAppendTime", "\noffset: ", "\ntimestamp: "} {
		assert.True(t, strings.Contains(out, want), "the dump has no %q", want)
	}

	out, _ = dumpWithBoth(t, "--deep-iteration", "--files", files("*.log", compacted))
	assert.Contains(t, out, "deleteHorizonMs: OptionalLong[")
	assert.NotContains(t, out, "isvalid: false")

	out, complaints = dumpWithBoth(t, "--offsets-decoder", "--index-sanity-check", "--files", files("*.log", "__consumer_offsets")+","+files("*index", plain, compacted))
	assert.Empty(t, complaints)
	assert.Contains(t, out, `"group":"readers","topic":"`+forced)

	// Kafka keeps the last of a producer's batches in a snapshot, and lists producers in any order.
	snapshots := files("*.snapshot", forced)
	ours := harness.Run(t, "", harness.Glass(t), "dump-log", "--files", snapshots)
	kafkas := harness.Run(t, "", harness.KafkaTool(t, "dump-log"), "--files", snapshots)
	assert.Contains(t, kafkas, "lastSequence: 7 ")
	assert.Subset(t, strings.Split(ours, "\n"), strings.Split(kafkas, "\n"))
}

// Kafka 4.4 reports a gap before the first record of any segment that does not
// start at 0, its own included. Real gaps keep their lines, without the heading.
var falseGaps = regexp.MustCompile(`(?m)^(Non-consecutive offsets in .*|  -1 is followed by \d+)\n`)

func dumpWithBoth(t *testing.T, arguments ...string) (out, complaints string) {
	run := func(command *exec.Cmd) (string, string) {
		var stderr strings.Builder
		command.Stderr, command.Env = &stderr, append(os.Environ(), "LC_ALL=C.UTF-8")
		stdout, err := command.Output()
		require.NoError(t, err, stderr.String())
		return string(stdout), falseGaps.ReplaceAllString(stderr.String(), "")
	}
	out, complaints = run(exec.Command(harness.KafkaTool(t, "dump-log"), arguments...))
	ours, ourComplaints := run(exec.Command(harness.Glass(t), append([]string{"dump-log"}, arguments...)...))
	kafkas := strings.Split(out, "\n")
	for i, line := range strings.Split(ours, "\n") {
		require.Equal(t, fmt.Sprintf("%.2000s", kafkas[min(i, len(kafkas)-1)]), fmt.Sprintf("%.2000s", line))
	}
	require.True(t, out == ours, "the dumps differ in length")
	assert.ElementsMatch(t, strings.Split(complaints, "\n"), strings.Split(ourComplaints, "\n"))
	return out, complaints
}
