package metrics

import (
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"glassbroker/broker"
	"glassbroker/broker/config"
	"glassbroker/broker/metadata"
	"glassbroker/broker/offsets"
	"glassbroker/broker/threads"
	"glassbroker/internal/cluster"
)

func (s scrape) values(m *Metric) map[string]float64 {
	values := map[string]float64{}
	for _, sample := range s[m].GetMetric() {
		key := ""
		for _, label := range sample.Label {
			key += "/" + label.GetValue()
		}
		values[key] = sample.GetGauge().GetValue()
	}
	return values
}

func TestLagThatIsNotKnownIsLeftOut(t *testing.T) {
	at := func(topic string, partition int32) metadata.TopicPartition {
		return metadata.TopicPartition{Topic: topic, Partition: partition}
	}
	s := scrape{}
	s.addLag("g",
		offsets.Commits{at("a", 0): {Offset: 3}, at("a", 1): {Offset: 1}, at("a", 2): {Offset: -1}, at("b", 0): {Offset: 2}, at("b", 1): {Offset: 5}},
		map[metadata.TopicPartition]int64{at("a", 0): 10, at("a", 1): 2, at("a", 2): 50, at("b", 0): 4})
	assert.Equal(t, map[string]float64{"/g/a/0": 7, "/g/a/1": 1, "/g/b/0": 2}, s.values(groupLag))
	assert.Equal(t, map[string]float64{"/g/a": 8}, s.values(groupLagSum))
	assert.Equal(t, map[string]float64{"/g/a": 4, "/g/b": 7}, s.values(currentOffsetSum))
}

func TestPercentilesAreByRank(t *testing.T) {
	var times []threads.Times
	for i := 200; i > 0; i-- {
		times = append(times, threads.Times{Queue: time.Duration(i) * time.Millisecond, Send: time.Millisecond / 2})
	}
	s := scrape{}
	s.addPercentiles(totalTime.percentiles, "A", times, timeParts[totalTime])
	assert.Equal(t, map[string]float64{
		"/A/0.50": 100.5, "/A/0.75": 150.5, "/A/0.95": 190.5, "/A/0.98": 196.5, "/A/0.99": 198.5, "/A/0.999": 200.5,
	}, s.values(totalTime.percentiles))
}

func TestIdleTimeIsOfTheAverageThreadWhateverTheirNumber(t *testing.T) {
	start := time.Now()
	after := func(seconds, alive, idle time.Duration) poolSample {
		return poolSample{threads.PoolTime{Alive: alive * time.Second, Idle: idle * time.Second}, start.Add(seconds * time.Second)}
	}
	history := poolHistory{last: after(0, 0, 0)}
	history.advance(after(10, 80, 40)) // eight threads, half idle
	history.advance(after(20, 90, 41)) // one thread, a tenth idle
	assert.InDelta(t, 6e9, history.nanoseconds, 1)

	c := newCollector(nil, start)
	for _, scrape := range []struct{ at, windowFrom time.Duration }{{15, 0}, {30, 0}, {45, 0}, {60, 30}, {75, 30}, {600, 60}} {
		assert.Equal(t, start.Add(scrape.windowFrom*time.Second), c.slideNetworkWindow(after(scrape.at, 0, 0)).at)
	}
}

func TestTheEndpointIsOffUnlessAskedForAndFailsUntilTheNodeHasStarted(t *testing.T) {
	off, err := Listen("")
	require.NoError(t, err)
	assert.Nil(t, off)

	server, err := Listen("127.0.0.1:0")
	require.NoError(t, err)
	defer server.Close()
	_, err = Read(t.Context(), server.Address())
	require.ErrorContains(t, err, "503")
	_, err = Listen(server.Address())
	require.ErrorContains(t, err, "metrics.address")
}

// BenchmarkScrape is a scrape over HTTP, gzip and all, of a node with 1,000 partitions
// in 100 topics, each with a record and a group's commit.
func BenchmarkScrape(b *testing.B) {
	defer slog.SetLogLoggerLevel(slog.SetLogLoggerLevel(slog.LevelWarn)) // a line for each partition would bury the result
	cfg, _, err := config.Load("", nil, []string{"log.dirs=" + b.TempDir(), "listeners=PLAINTEXT://127.0.0.1:0"})
	require.NoError(b, err)
	server, err := Listen("127.0.0.1:0")
	require.NoError(b, err)
	defer server.Close()
	node, err := broker.Start(b.Context(), cfg)
	require.NoError(b, err)
	defer node.Close()
	server.Attach(node)

	client, err := kgo.NewClient(kgo.SeedBrokers(node.Listeners()[0].Address()), kgo.RecordPartitioner(kgo.ManualPartitioner()))
	require.NoError(b, err)
	defer client.Close()
	var records []*kgo.Record
	var commits kadm.Offsets
	for i := range 100 {
		topic := fmt.Sprint("topic-", i)
		_, err := kadm.NewClient(client).CreateTopic(b.Context(), 10, 1, nil, topic)
		require.NoError(b, err)
		for partition := range int32(10) {
			records = append(records, &kgo.Record{Topic: topic, Partition: partition})
			commits.AddOffset(topic, partition, 0, -1)
		}
	}
	require.NoError(b, client.ProduceSync(b.Context(), records...).FirstErr())
	require.NoError(b, cluster.Wait(b.Context(), func() error { return kadm.NewClient(client).CommitAllOffsets(b.Context(), "group", commits) }))
	page, err := Read(b.Context(), server.Address())
	require.NoError(b, err)
	require.EqualValues(b, 1000, page.Sum(groupLag.Name))

	before := cpuTime(b)
	for b.Loop() {
		response, err := http.Get("http://" + server.Address() + "/metrics")
		require.NoError(b, err)
		_, err = io.Copy(io.Discard, response.Body)
		require.NoError(b, err)
		require.NoError(b, response.Body.Close())
	}
	b.ReportMetric(float64(len(page)), "samples")
	b.ReportMetric((cpuTime(b)-before).Seconds()*1000/float64(b.N), "cpu-ms/op")
}

// cpuTime is the whole process's, so the client's work is in it too.
func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
