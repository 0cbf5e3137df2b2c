package process

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/internal/cluster"
	"glassbroker/internal/metrics"
	"glassbroker/tests/harness"
)

func TestMetricsFollowRecordsGroupsAndFailures(t *testing.T) {
	harness.GlassOnly(t, "Kafka has JMX, and no metric of lag")
	t.Parallel()
	c := harness.Start(t, cluster.Spec{Brokers: 2, Controllers: 1, Metrics: true, Settings: map[string]string{
		"replica.lag.time.max.ms": "1000", "broker.session.timeout.ms": "600000", "offsets.topic.replication.factor": "1",
	}})
	one, two, controller := c.Node(1), c.Node(2), c.Node(101)
	conn := harness.Dial(t, one.Address)
	topic := conn.PlacedTopic([][]int32{{1, 2}})
	other := conn.PlacedTopic([][]int32{{2}})
	batch := harness.NewBatch("a", "b", "c")
	size := float64(len(batch.Bytes()))
	harness.OK(t, conn.Produce(topic, batch).ErrorCode)
	conn.Fetch(topic, 0)
	harness.Dial(t, two.Address).Append(other, "a", "b", "c", "d", "e")

	harness.AwaitMetric(t, one, 3, "messagesin_total", "topic="+topic)
	harness.AwaitMetric(t, one, size, "bytesin_total", "topic="+topic)
	harness.AwaitMetric(t, one, size, "bytesout_total", "topic="+topic)
	harness.AwaitMetric(t, two, size, "replicationbytesin_total")
	harness.AwaitMetric(t, two, 0, "messagesin_total", "topic="+topic)
	harness.AwaitMetric(t, two, size, "log_size", "topic="+topic)
	harness.AwaitMetric(t, one, 1, "requests_total", "request=FetchConsumer")

	// Whichever broker coordinates, one of the two topics is led by the other.
	member := conn.Member("no UTF-8: \xff", topic)
	member.Settle()
	harness.OK(t, member.Commit(0, 1))
	member.Subscribed = other
	harness.OK(t, member.Commit(0, 1))
	inCluster := func(words ...string) float64 {
		return harness.Scrape(t, one).Sum(words...) + harness.Scrape(t, two).Sum(words...)
	}
	harness.WaitFor(t, "lag", [2]float64{2, 4}, func() [2]float64 {
		return [2]float64{inCluster("consumergroup_lag", "topic="+topic), inCluster("consumergroup_lag_sum", "topic="+other)}
	})
	conn.Consumer("modern", topic, "only").AwaitPartitions(1)
	for _, name := range []string{"numgroups", "numgroupsstable", "protocol_consumer_group_count", "state_stable_consumer_group_count"} {
		assert.EqualValues(t, 1, inCluster(name), name)
	}
	assert.EqualValues(t, 1, inCluster("consumergroup_members", `consumergroup="no UTF-8: \xff"`))

	served := map[string]bool{}
	for _, node := range c.Nodes() {
		for _, sample := range harness.Scrape(t, node) {
			served[sample.Name] = true
		}
	}
	for _, section := range metrics.Sections {
		for _, m := range section.Metrics {
			assert.True(t, served[m.Name], "%s is in the table, and no node serves it", m.Name)
			delete(served, m.Name)
		}
	}
	for name := range served {
		assert.Regexp(t, "^(go|process)_", name, "it is served, and not in the table")
	}

	strict := conn.PlacedTopic([][]int32{{1, 2}}, "min.insync.replicas=2")
	conn.Append(strict, "a")
	require.NoError(t, two.Freeze(harness.Context(t)))
	unacknowledged := harness.Produce(strict, 0, batch.Bytes())
	unacknowledged.Acks = 1
	harness.Ask(conn, 9, unacknowledged)
	harness.AwaitMetric(t, one, 1, "underminisrpartitioncount")
	harness.AwaitMetric(t, one, 1, "underreplicated", "topic="+strict)
	harness.Code(t, kerr.NotEnoughReplicas, conn.Produce(strict, batch).ErrorCode)
	page := harness.Scrape(t, one)
	assert.EqualValues(t, 1, page.Sum("errors_total", "request=Produce", "error=NOT_ENOUGH_REPLICAS"))
	assert.EqualValues(t, 1, page.Sum("failedproducerequests_total", "topic="+strict))
	assert.Positive(t, page.Sum("isrshrinks_total"))
	assert.Empty(t, page.Select("consumergroup_lag", "topic="+other), "its leader does not answer")

	require.NoError(t, two.Thaw())
	harness.Wait(t, func() error {
		page := harness.Scrape(t, one)
		if shrinks, expands := page.Sum("isrshrinks_total"), page.Sum("isrexpands_total"); shrinks != expands {
			return fmt.Errorf("the ISR has shrunk %v times and expanded %v", shrinks, expands)
		}
		return nil
	})
	require.NoError(t, two.Stop(harness.Context(t)))
	harness.AwaitMetric(t, controller, 1, "fencedbrokercount")
	assert.Positive(t, harness.Scrape(t, controller).Sum("offlinepartitionscount"))
	require.NoError(t, two.Start(harness.Context(t)))
	harness.AwaitMetric(t, controller, 0, "offlinepartitionscount")
	assert.Positive(t, harness.Scrape(t, controller).Sum("electionfromeligibleleaderreplicas_total"))
}
