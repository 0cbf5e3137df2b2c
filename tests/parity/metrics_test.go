//go:build parity

package parity

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/internal/cluster"
	"glassbroker/internal/metrics"
	"glassbroker/tests/harness"
)

// compared picks the samples that a fixed workload decides. The rest depend on timing, on
// the harness's polling, or on the bytes that the coordinator writes.
var compared = [][]string{
	{"messagesin_total", "bytesin_total", "bytesout_total", "bytesrejected_total", "totalproducerequests_total", "failedproducerequests_total", "topic=orders"},
	{"log_size", "logstartoffset", "logendoffset", "replicascount", "insyncreplicascount", "underreplicated", "atminisr", "underminisr", "topic=orders"},
	{"laststableoffsetlag", "topic=orders"},
	{"bytesout_total", "bytesrejected_total", "failedproducerequests_total", "topic="},
	{"requests_total", "errors_total", "totaltimems_count", "remotetimems_count", "request=Produce"},
	{"requests_total", "totaltimems_count", "request=FetchConsumer"},
	{"requests_total", "errors_total", "request=DeleteRecords"},
	{"errors_total", "error=OFFSET_OUT_OF_RANGE"},
	{"underreplicatedpartitions", "atminisrpartitioncount", "underminisrpartitioncount", "partitioncount", "leadercount", "offlinereplicacount"},
	{"isrshrinks_total", "isrexpands_total", "activecontrollercount", "activebrokercount", "fencedbrokercount", "offlinepartitionscount"},
	{"globaltopiccount", "globalpartitioncount", "uncleanleaderelections_total"},
	{"electionfromeligibleleaderreplicas_total", "reassigningpartitions"},
}

// ofTheGroup is compared only while both brokers run, since either may be the coordinator.
var ofTheGroup = [][]string{
	{"requests_total", "errors_total", "request=Heartbeat"},
	{"requests_total", "errors_total", "request=OffsetCommit"},
	{"numgroups", "numgroupsstable", "numgroupsempty", "numgroupspreparingrebalance"},
	{"protocol_classic_group_count", "protocol_consumer_group_count", "stable_consumer_group_count", "empty_consumer_group_count"},
}

func TestMetricsAgreeWithJMX(t *testing.T) {
	spec := cluster.Spec{Brokers: 2, Controllers: 1, Metrics: true, Settings: map[string]string{
		"offsets.topic.num.partitions": "1", "auto.leader.rebalance.enable": "false", "broker.session.timeout.ms": "60000",
		"group.consumer.session.timeout.ms": "600000", "group.consumer.max.session.timeout.ms": "600000",
	}}
	ours := harness.Start(t, spec)
	spec.KafkaHome = harness.KafkaHome(t)
	kafka := harness.New(t, spec)
	agent := filepath.Join(t.TempDir(), "exporter.jar")
	harness.Run(t, "", filepath.Join(harness.Root(), "labs", "bin", "build-jmx-exporter"), agent)
	launch := func(node *cluster.Node) {
		require.NoError(t, node.Prepare(harness.Context(t)))
		t.Setenv("KAFKA_OPTS", "-javaagent:"+agent+"="+node.MetricsAddress)
		require.NoError(t, node.Launch(harness.Context(t)))
		t.Setenv("KAFKA_OPTS", "")
	}
	for _, node := range kafka.Nodes() {
		launch(node)
	}
	require.NoError(t, kafka.Start(harness.Context(t)))
	both := []*cluster.Cluster{ours, kafka}
	agree := func(when string, samples ...[]string) {
		var count int
		harness.Wait(t, func() (err error) {
			count, err = compareMetrics(t, ours, kafka, samples)
			return err
		})
		require.Positive(t, count)
		t.Logf("%s: %d samples that are not 0 agree", when, count)
	}

	for _, c := range both {
		writeAndRead(t, c)
	}
	agree("after records", append(compared, []string{"replicationbytesin_total", "replicationbytesout_total"})...)
	for _, c := range both {
		joinAndCommit(t, c)
	}
	agree("after a group", append(ofTheGroup, compared...)...)
	everyNameIsKafkas(t, kafka)

	for _, c := range both {
		require.NoError(t, c.Node(2).Stop(harness.Context(t)))
		conn := harness.Dial(t, c.Node(1).Address)
		conn.AwaitISR("orders", 1)
		harness.Code(t, kerr.NotEnoughReplicas, conn.Produce("orders", harness.NewBatch("refused")).ErrorCode)
	}
	agree("after a stop", compared...)
}

// writeAndRead has no retries, so both brokers get the very same requests.
func writeAndRead(t *testing.T, c *cluster.Cluster) {
	leader, follower := harness.Dial(t, c.Node(1).Address), harness.Dial(t, c.Node(2).Address)
	leader.Create(harness.NewPlacedTopic("orders", [][]int32{{1, 2}}, "min.insync.replicas=2", "max.message.bytes=1000"))
	leader.Create(harness.NewPlacedTopic("lonely", [][]int32{{2}}))
	harness.OK(t, leader.Produce("orders", harness.NewBatch("a", "b", "c")).ErrorCode)
	idempotent := harness.NewBatch("d", "e").From(leader.ProducerID(), 0, 0)
	harness.OK(t, leader.Produce("orders", idempotent).ErrorCode)
	harness.OK(t, leader.Produce("orders", idempotent).ErrorCode)
	idempotent.FirstSequence = 7
	harness.Code(t, kerr.OutOfOrderSequenceNumber, leader.Produce("orders", idempotent).ErrorCode)
	harness.Code(t, kerr.MessageTooLarge, leader.Produce("orders", harness.NewBatch(strings.Repeat("x", 2000))).ErrorCode)
	harness.Code(t, kerr.NotLeaderForPartition, follower.Produce("orders", harness.NewBatch("astray")).ErrorCode)
	harness.Code(t, kerr.UnknownTopicOrPartition, leader.Produce("absent", harness.NewBatch("astray")).ErrorCode)

	harness.OK(t, leader.Fetch("orders", 0).ErrorCode)
	harness.OK(t, leader.Fetch("orders", 3).ErrorCode)
	harness.Code(t, kerr.OffsetOutOfRange, leader.Fetch("orders", 99).ErrorCode)
	harness.OK(t, leader.DeleteRecords("orders", 2).ErrorCode)
}

func joinAndCommit(t *testing.T, c *cluster.Cluster) {
	conn := harness.Dial(t, c.Node(1).Address)
	conn.Consumer("shipping", "orders", "only").AwaitPartitions(1)
	member := conn.Member("billing", "orders")
	member.Settle()
	harness.OK(t, member.Heartbeat())
	harness.OK(t, member.Commit(0, 3))
	member.Generation++
	harness.Code(t, kerr.IllegalGeneration, member.Heartbeat())
	harness.Code(t, kerr.IllegalGeneration, member.Commit(0, 4))
}

// sumOfNodes adds up the running nodes' samples. Kafka makes some only when they are first counted, so 0 is left out.
func sumOfNodes(t *testing.T, c *cluster.Cluster, samples [][]string) map[string]float64 {
	sums := map[string]float64{}
	for _, node := range c.Nodes() {
		if !node.Running() {
			continue
		}
		page := harness.Scrape(t, node)
		for _, words := range samples {
			for _, key := range page.Select(words...) {
				sums[key] += page[key].Value
			}
		}
	}
	maps.DeleteFunc(sums, func(_ string, sum float64) bool { return sum == 0 })
	return sums
}

func compareMetrics(t *testing.T, ours, kafka *cluster.Cluster, samples [][]string) (count int, err error) {
	here, there := sumOfNodes(t, ours, samples), sumOfNodes(t, kafka, samples)
	either := maps.Clone(here)
	maps.Copy(either, there)
	for _, key := range slices.Sorted(maps.Keys(either)) {
		if here[key] != there[key] {
			err = errors.Join(err, fmt.Errorf("%s: here %v, in Kafka %v", key, here[key], there[key]))
		}
	}
	return len(either), err
}

// everyNameIsKafkas checks the table: Kafka serves each metric that has an MBean there, with those labels.
func everyNameIsKafkas(t *testing.T, kafka *cluster.Cluster) {
	served := map[string]bool{}
	for _, node := range kafka.Nodes() {
		for _, sample := range harness.Scrape(t, node) {
			served[fmt.Sprint(sample.Name, slices.Sorted(maps.Keys(sample.Labels)))] = true
		}
	}
	for _, section := range metrics.Sections {
		for _, m := range section.Metrics {
			name := fmt.Sprint(m.Name, slices.Sorted(slices.Values(m.Labels)))
			assert.Equal(t, m.MBean != "", served[name], "whether Kafka has %s", name)
		}
	}
}
