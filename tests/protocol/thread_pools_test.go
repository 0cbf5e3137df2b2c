package protocol

import (
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

// countThreads counts a broker's handlers, network threads and fetchers, and then its
// scheduler's threads. Kafka starts those only as it needs them, so they are not compared there.
func countThreads(t *testing.T, node *cluster.Node) (counts []int) {
	pools := []string{"data-plane-kafka-request-handler-", "data-plane-kafka-network-thread-", "ReplicaFetcherThread-", "kafka-scheduler-"}
	var dump string
	if harness.OnKafka() {
		dump, pools = harness.Run(t, "", "jstack", strconv.Itoa(node.PID())), pools[:3]
	} else {
		dump = harness.Run(t, "", harness.Glass(t), "jstack", strconv.Itoa(node.PID()))
	}
	for _, pool := range pools {
		counts = append(counts, len(regexp.MustCompile(`(?m)^"`+pool).FindAllString(dump, -1)))
	}
	return counts
}

func TestThreadPoolsChangeSizeWhileTheBrokerRuns(t *testing.T) {
	t.Parallel()
	brokers := harness.Start(t, cluster.Spec{Brokers: 2, Controllers: 1, Settings: map[string]string{
		"num.io.threads": "4", "num.network.threads": "2", "num.replica.fetchers": "1", "background.threads": "4",
		"auto.leader.rebalance.enable": "false",
	}})
	node, leader := brokers.Node(1), harness.Dial(t, brokers.Node(2).Address)
	topic := leader.PlacedTopic([][]int32{{2, 1}, {2, 1}, {2, 1}, {2, 1}}, "min.insync.replicas=2")
	awaitThreads := func(want ...int) {
		t.Helper()
		if harness.OnKafka() {
			want = want[:3]
		}
		harness.WaitFor(t, "the threads", want, func() []int { return countThreads(t, node) })
		for partition := range int32(4) { // each is still being copied
			produced := harness.Ask(leader, harness.ProduceVersion, harness.Produce(topic, partition, harness.NewBatch("a").Bytes()))
			harness.OK(t, produced.Topics[0].Partitions[0].ErrorCode)
		}
	}
	// A network thread that ends closes its connections, so this is a client that tries again.
	client := harness.Client(t, []string{node.Address}, kgo.RequestRetries(20))
	change := func(broker string, changes ...configChange) kmsg.IncrementalAlterConfigsResponseResource {
		response, err := client.Broker(1).RetriableRequest(harness.Context(t), &kmsg.IncrementalAlterConfigsRequest{
			Resources: []kmsg.IncrementalAlterConfigsRequestResource{{ResourceType: brokerConfig, ResourceName: broker, Configs: changes}},
		})
		require.NoError(t, err)
		return response.(*kmsg.IncrementalAlterConfigsResponse).Resources[0]
	}
	sizes := func(io, network, fetchers, background string) []configChange {
		return []configChange{setConfig("num.io.threads", io), setConfig("num.network.threads", network),
			setConfig("num.replica.fetchers", fetchers), setConfig("background.threads", background)}
	}
	awaitThreads(4, 2, 1, 4)

	for _, wrong := range append(sizes("9", "5", "3", "9"), sizes("1", "0", "0", "many")...) {
		harness.Code(t, kerr.InvalidRequest, change("1", wrong).ErrorCode, "%s=%s", wrong.Name, *wrong.Value)
	}
	refused := change("", setConfig("num.io.threads", "9"))
	harness.Code(t, kerr.InvalidRequest, refused.ErrorCode)
	assert.Contains(t, *refused.ErrorMessage, "num.io.threads=9, value should not be greater than double the current value 4")

	harness.OK(t, change("1", sizes("8", "4", "2", "8")...).ErrorCode)
	awaitThreads(8, 4, 2, 8)
	harness.OK(t, change("1", setConfig("num.io.threads", "16")).ErrorCode)
	awaitThreads(16, 4, 2, 8)
	back := change("1", configChange{Name: "num.io.threads", Op: kmsg.IncrementalAlterConfigOpDelete})
	harness.Code(t, kerr.InvalidRequest, back.ErrorCode, "the file's 4 is under half")

	harness.OK(t, change("1", sizes("8", "2", "1", "4")...).ErrorCode)
	awaitThreads(8, 2, 1, 4)
	harness.OK(t, change("1", setConfig("num.network.threads", "1"), setConfig("background.threads", "2")).ErrorCode)
	awaitThreads(8, 1, 1, 2)
	for range 3 {
		assert.Len(t, harness.Dial(t, node.Address).Metadata().Brokers, 2)
	}

	require.NoError(t, node.Stop(harness.Context(t)))
	require.NoError(t, node.Start(harness.Context(t)))
	for partition := range 4 {
		harness.WaitFor(t, "the ISR", 2, func() int { return len(leader.Partition(topic, partition).ISR) })
	}
	awaitThreads(8, 1, 1, 2)
	if !harness.OnKafka() {
		harness.EventsOf(t, node).Await("pool-resized", harness.Is("setting", "num.io.threads"), harness.Is("size", 8))
	}
}
