package limits

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

// A checkpoint has a line for every partition. A broker that rewrote it for each
// partition that changed would write the square of their number.
const widePartitions = 200

// The name is long so that checkpoints outweigh the traffic between the brokers.
var wideTopic = strings.Repeat("wide", 50)

// startWide gives each partition a record. Broker 1 leads them all, and 2 follows.
func startWide(t *testing.T, c *cluster.Cluster, settings ...string) *harness.Conn {
	conn := harness.Dial(t, c.Node(1).Address)
	replicas := slices.Repeat([][]int32{{1, 2}}, widePartitions)
	harness.OK(t, conn.CreateTopics(harness.NewPlacedTopic(wideTopic, replicas, settings...))[0].ErrorCode)
	conn.AwaitLeaders(wideTopic)
	requireProduced(t, conn, produceToEach(wideTopic, widePartitions, -1, batchAt(anHourAgo, "first")))
	return conn
}

// bytesWritten is the kernel's count for a process, over all files and sockets.
func bytesWritten(t *testing.T, node *cluster.Node) int {
	counts, err := os.ReadFile(fmt.Sprintf("/proc/%d/io", node.PID()))
	require.NoError(t, err)
	written, err := strconv.Atoi(string(regexp.MustCompile(`wchar: (\d+)`).FindSubmatch(counts)[1]))
	require.NoError(t, err)
	return written
}

// assertFewCheckpoints leaves room for log lines, which name the topic too.
func assertFewCheckpoints(t *testing.T, node *cluster.Node, writtenBefore int) {
	t.Helper()
	checkpoints := (bytesWritten(t, node) - writtenBefore) / (widePartitions * len(wideTopic))
	t.Logf("broker %d wrote as many bytes as %d checkpoints have", node.ID, checkpoints)
	assert.Less(t, checkpoints, widePartitions/3)
}

// movedStarts counts the partitions that the node's checkpoint has starting at offset 1.
func movedStarts(node *cluster.Node) int {
	text, _ := os.ReadFile(filepath.Join(node.DataDir(), "log-start-offset-checkpoint")) // it may not be there yet
	return strings.Count(string(text), " 1\n")
}

func TestDeleteRecordsOnManyPartitionsWritesFewCheckpoints(t *testing.T) {
	t.Parallel()
	c := startPair(t)
	conn := startWide(t, c)
	deletions := kmsg.DeleteRecordsRequestTopic{Topic: wideTopic}
	for partition := range int32(widePartitions) {
		deletions.Partitions = append(deletions.Partitions, kmsg.DeleteRecordsRequestTopicPartition{Partition: partition, Offset: 1})
	}
	before := []int{bytesWritten(t, c.Node(1)), bytesWritten(t, c.Node(2))}

	request := &kmsg.DeleteRecordsRequest{Topics: []kmsg.DeleteRecordsRequestTopic{deletions}, TimeoutMillis: harness.PatienceMillis}
	for _, deleted := range harness.Ask(conn, 2, request).Topics[0].Partitions {
		harness.OK(t, deleted.ErrorCode)
	}
	for i, node := range c.Brokers {
		assert.Equal(t, widePartitions, movedStarts(node), "broker %d had not stored every start before the answer", node.ID)
		assertFewCheckpoints(t, node, before[i])
	}
}

func TestAFollowerWritesFewCheckpointsForItsLeadersRetention(t *testing.T) {
	t.Parallel()
	c := startPair(t)
	follower := c.Node(2)
	require.NoError(t, follower.Stop(harness.Context(t)))
	follower.Settings["log.retention.check.interval.ms"] = "3600000" // so that it hears from the leader first
	require.NoError(t, follower.Start(harness.Context(t)))
	conn := startWide(t, c)
	before := bytesWritten(t, follower)

	harness.OK(t, harness.Ask(conn, 1, setTopicConfig(wideTopic, "retention.ms", "1")).Resources[0].ErrorCode)
	harness.WaitFor(t, "the number of moved starts", widePartitions, func() int { return movedStarts(follower) })
	assertFewCheckpoints(t, follower, before)
}

func TestAFollowerThatTruncatesManyPartitionsWritesFewCheckpoints(t *testing.T) {
	t.Parallel()
	c := startPair(t)
	conn := startWide(t, c, "unclean.leader.election.enable=true")
	require.NoError(t, c.Node(2).Stop(harness.Context(t)))
	requireProduced(t, conn, produceToEach(wideTopic, widePartitions, 1, batchAt(anHourAgo, "only on broker 1")))
	require.NoError(t, c.Node(1).Stop(harness.Context(t)))
	require.NoError(t, c.Node(2).Start(harness.Context(t)))
	conn = harness.Dial(t, c.Node(2).Address)
	conn.AwaitLeaders(wideTopic)

	require.NoError(t, c.Node(1).Start(harness.Context(t)))
	harness.WaitFor(t, "whether a partition has broker 1 out of sync", false, func() bool {
		partitions := conn.Metadata(wideTopic).Topics[0].Partitions
		return slices.ContainsFunc(partitions, func(p kmsg.MetadataResponseTopicPartition) bool { return len(p.ISR) < 2 })
	})
	require.Equal(t, widePartitions, harness.EventsOf(t, c.Node(1)).Count("log-truncated"))
	assertFewCheckpoints(t, c.Node(1), 0)
}
