package process

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

// impatient makes franz-go look for a new leader at once, not after five seconds.
var impatient = []kgo.Opt{
	kgo.MetadataMinAge(50 * time.Millisecond),
	kgo.RetryBackoffFn(func(int) time.Duration { return 50 * time.Millisecond }),
	kgo.RequestRetries(math.MaxInt32), kgo.RetryTimeout(harness.Patience), kgo.UnknownTopicRetries(-1),
}

// place is where a record is.
type place struct {
	partition int32
	offset    int64
}

// load is an idempotent producer with acks=all that writes 0, 1, 2... round the
// partitions of a topic until it is told to finish.
type load struct {
	t       *testing.T
	cluster *cluster.Cluster
	topic   string
	client  *kgo.Client
	stop    func()

	mu           sync.Mutex
	acknowledged map[place]string
	failures     []error
}

func startLoad(t *testing.T, c *cluster.Cluster, topic string) *load {
	l := &load{t: t, cluster: c, topic: topic, acknowledged: map[place]string{}}
	l.client = harness.Client(t, c.Addresses(), slices.Concat(impatient, []kgo.Opt{
		kgo.RecordPartitioner(kgo.RoundRobinPartitioner()), kgo.StopProducerOnDataLossDetected(),
	})...)
	ctx, cancel := context.WithCancel(t.Context())
	var writer sync.WaitGroup
	writer.Go(func() {
		for n := 0; n < 100_000 && ctx.Err() == nil; n++ {
			l.client.Produce(t.Context(), &kgo.Record{Topic: topic, Value: []byte(strconv.Itoa(n))}, l.note)
			time.Sleep(3 * time.Millisecond)
		}
	})
	l.stop = func() { cancel(); writer.Wait() }
	t.Cleanup(l.stop)
	l.progress()
	return l
}

func (l *load) note(record *kgo.Record, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	at := place{record.Partition, record.Offset}
	if earlier, taken := l.acknowledged[at]; err == nil && taken {
		err = fmt.Errorf("%s was acknowledged at %v too", earlier, at)
	}
	if err != nil {
		l.failures = append(l.failures, fmt.Errorf("record %s: %w", record.Value, err))
		return
	}
	l.acknowledged[at] = string(record.Value)
}

func (l *load) count() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	require.NoError(l.t, errors.Join(l.failures[:min(3, len(l.failures))]...))
	return len(l.acknowledged)
}

// progress waits until more records are acknowledged than were on their way.
func (l *load) progress() {
	l.t.Helper()
	awaitCount(l.t, int(l.client.BufferedProduceRecords())+l.count()+30, l.count)
}

func awaitCount(t *testing.T, want int, count func() int) {
	t.Helper()
	harness.Wait(t, func() error {
		if got := count(); got < want {
			return fmt.Errorf("%d writes are acknowledged, not yet %d", got, want)
		}
		return nil
	})
}

// finish stops the producer and checks the topic against what it was told.
func (l *load) finish() {
	l.t.Helper()
	l.stop()
	require.NoError(l.t, l.client.Flush(harness.Context(l.t)))
	require.Positive(l.t, l.count())
	requireExactly(l.t, l.cluster, l.topic, l.acknowledged)
}

// requireExactly checks that a topic holds each acknowledged number where it was
// said to be, in the order of sending, and nothing else.
func requireExactly(t *testing.T, c *cluster.Cluster, topic string, acknowledged map[place]string) {
	t.Helper()
	last := map[int32]int{}
	for _, record := range read(t, c, topic, len(acknowledged)) {
		at := place{record.Partition, record.Offset}
		require.Equal(t, acknowledged[at], string(record.Value), "at %v", at)
		n, err := strconv.Atoi(string(record.Value))
		require.NoError(t, err)
		require.GreaterOrEqual(t, n, last[at.partition], "at %v", at)
		last[at.partition] = n
	}
	admin := kadm.NewClient(harness.Client(t, c.Addresses(), impatient...))
	ends, err := admin.ListEndOffsets(harness.Context(t), topic)
	require.NoError(t, errors.Join(err, ends.Error()))
	var total int64
	ends.Each(func(end kadm.ListedOffset) { total += end.Offset })
	require.EqualValues(t, len(acknowledged), total, "the records in the topic")
}

// read returns the first records of a topic.
func read(t *testing.T, c *cluster.Cluster, topic string, count int) []*kgo.Record {
	t.Helper()
	client := harness.Client(t, c.Addresses(), slices.Concat(impatient, []kgo.Opt{kgo.ConsumeTopics(topic)})...)
	defer client.Close()
	return poll(t, client, count)
}

// readInGroup joins a group, reads some records, commits them and leaves.
func readInGroup(t *testing.T, c *cluster.Cluster, group, topic string, count int) []*kgo.Record {
	t.Helper()
	client := harness.Client(t, c.Addresses(), slices.Concat(impatient, []kgo.Opt{
		kgo.ConsumeTopics(topic), kgo.ConsumerGroup(group), kgo.DisableAutoCommit(),
	})...)
	defer client.Close()
	records := poll(t, client, count)
	require.NoError(t, client.CommitRecords(harness.Context(t), records...))
	return records
}

func poll(t *testing.T, client *kgo.Client, count int) (records []*kgo.Record) {
	t.Helper()
	ctx := harness.Context(t)
	for len(records) < count {
		fetches := client.PollRecords(ctx, count-len(records))
		require.NoError(t, fetches.Err(), "after %d records of %d", len(records), count)
		records = append(records, fetches.Records()...)
	}
	return records
}
