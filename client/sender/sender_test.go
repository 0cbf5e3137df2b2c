package sender

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/glasstest"
	"glassbroker/internal/cli"
	"glassbroker/internal/proxy"
)

const patience = 2 * time.Minute

// rig is a broker with the topic "t", behind a network that a test can spoil.
type rig struct {
	*testing.T
	cluster *glasstest.Cluster
	results chan Result

	// Each is asked about every Produce, and may block. False loses it with its connection.
	passRequest, passResponse func() bool
}

func newRig(t *testing.T, partitions int32, options ...glasstest.Option) *rig {
	t.Parallel()
	r := &rig{T: t, cluster: glasstest.Start(t, options...), results: make(chan Result, 1000)}
	r.cluster.CreateTopic("t", partitions)
	r.passRequest = func() bool { return true }
	r.passResponse = r.passRequest
	return r
}

func readProperties(t *testing.T, address string, properties ...string) (Settings, error) {
	all, err := cli.LoadProperties(cli.Properties{"bootstrap.servers": address}, "", properties)
	require.NoError(t, err)
	read := all.Read()
	settings := ReadSettings(read)
	return settings, read.Finish(io.Discard)
}

func (r *rig) producer(properties ...string) *Producer {
	settings, err := readProperties(r.T, r.cluster.BootstrapServers(), append(properties, "retry.backoff.ms=10")...)
	require.NoError(r, err)
	relays := map[string]string{}
	for _, address := range r.cluster.Addresses() {
		relay, err := proxy.Listen(func(caller net.Conn) { r.relay(caller, address) })
		require.NoError(r, err)
		r.Cleanup(relay.Close)
		relays[address] = relay.Address
	}
	settings.clientOptions = append(settings.clientOptions, kgo.Dialer(func(ctx context.Context, network, address string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, relays[address])
	}))
	p, err := New(settings, io.Discard)
	require.NoError(r, err)
	r.Cleanup(p.Close)
	return p
}

func (r *rig) relay(caller net.Conn, broker string) {
	var producing atomic.Bool
	requests := proxy.Frames(func(frame []byte) bool {
		producing.Store(kmsg.Key(binary.BigEndian.Uint16(frame)) == kmsg.Produce)
		return !producing.Load() || r.passRequest()
	})
	proxy.Relay(caller, broker, requests, proxy.Frames(func([]byte) bool { return !producing.Load() || r.passResponse() }))
}

func (r *rig) send(p *Producer, values ...string) {
	for _, value := range values {
		p.Send(Record{Topic: "t", Value: []byte(value)}, func(result Result) { r.results <- result })
	}
}

func (r *rig) next() Result {
	select {
	case result := <-r.results:
		return result
	case <-time.After(patience):
		require.FailNow(r, "no callback was called")
		return Result{}
	}
}

// stored returns the values in the topic, in order within each partition.
func (r *rig) stored() (values []string) {
	ctx, cancel := context.WithTimeout(r.Context(), patience)
	defer cancel()
	client, err := kgo.NewClient(kgo.SeedBrokers(r.cluster.Addresses()...), kgo.ConsumeTopics("t"))
	require.NoError(r, err)
	defer client.Close()
	ends, err := kadm.NewClient(client).ListEndOffsets(ctx, "t")
	require.NoError(r, err)
	total := 0
	ends.Each(func(end kadm.ListedOffset) { total += int(end.Offset) })
	for len(values) < total {
		fetches := client.PollFetches(ctx)
		require.NoError(r, fetches.Err())
		fetches.EachRecord(func(record *kgo.Record) { values = append(values, string(record.Value)) })
	}
	return values
}

func TestAKeyGoesWhereJavaPutsIt(t *testing.T) {
	likeJava := kgo.StickyKeyPartitioner(nil).ForTopic("t")
	const text = "ann 김 orders \xff tea"
	for length := range len(text) {
		key := []byte(text[:length])
		assert.EqualValues(t, likeJava.Partition(&kgo.Record{Key: key}, 1_000_003), murmur2(key)%1_000_003, "%q", key)
	}
}

func TestRecordsWithoutAKeyStayInAPartitionForABatch(t *testing.T) {
	many := &topic{queues: make([]*queue, 1000)}
	used := map[int]bool{}
	for range 10 {
		first := many.stickyPartition(40, 100)
		assert.Equal(t, first, many.stickyPartition(40, 100))
		assert.Equal(t, first, many.stickyPartition(40, 100))
		used[first] = true
	}
	assert.Greater(t, len(used), 1)
}

func TestAFullBatchDoesNotLingerAndTheRestGoesAtClose(t *testing.T) {
	r := newRig(t, 1)
	p := r.producer("linger.ms=3600000", "batch.size=200")
	long := strings.Repeat("x", 60)
	r.send(p, long, long, long)
	assert.Equal(t, Result{Offset: 0}, r.next())
	assert.Equal(t, Result{Offset: 1}, r.next())
	assert.Len(t, r.stored(), 2)
	p.Close()
	require.Len(t, r.results, 1)
	assert.Equal(t, Result{Offset: 2}, r.next())
	r.send(p, "late")
	assert.Equal(t, ErrClosed, r.next().Err)
}

func TestALostResponseRepeatsARecordOnlyWithoutIdempotence(t *testing.T) {
	for idempotent, want := range map[bool]string{true: "a b c", false: "a a b b c c"} {
		t.Run(fmt.Sprint(idempotent), func(t *testing.T) {
			r := newRig(t, 1)
			var responses atomic.Int32
			r.passResponse = func() bool { return responses.Add(1)%2 == 0 }
			p := r.producer(fmt.Sprint("enable.idempotence=", idempotent))
			for _, value := range []string{"a", "b", "c"} {
				r.send(p, value)
				require.NoError(t, r.next().Err)
			}
			assert.Equal(t, want, strings.Join(r.stored(), " "))
		})
	}
}

func TestTheNextRecordIsWrittenWhetherOrNotAnExpiredOneWas(t *testing.T) {
	for _, arrived := range []bool{false, true} {
		t.Run(fmt.Sprint(arrived), func(t *testing.T) {
			r := newRig(t, 1)
			var healthy atomic.Bool
			var lost atomic.Int32
			spoil := func() bool { return healthy.Load() || lost.Add(1) < 0 }
			want := []string{"first", "next"}
			if arrived {
				r.passResponse = spoil
				want = []string{"first", "expired", "next"}
			} else {
				r.passRequest = spoil
			}
			p := r.producer()
			healthy.Store(true)
			r.send(p, "first")
			require.NoError(t, r.next().Err)

			healthy.Store(false)
			r.send(p, "expired")
			require.Eventually(t, func() bool { return lost.Load() > 0 }, patience, time.Millisecond)
			p.mu.Lock()
			p.expireBatches(time.Now().Add(p.settings.DeliveryTimeout))
			p.mu.Unlock()
			assert.ErrorContains(t, r.next().Err, "Expiring 1 record(s) for t-0:")
			require.Eventually(t, func() bool {
				p.mu.Lock()
				defer p.mu.Unlock()
				return !p.busy[1]
			}, patience, time.Millisecond)

			healthy.Store(true)
			r.send(p, "next")
			assert.Equal(t, Result{Offset: int64(len(want) - 1)}, r.next())
			assert.Equal(t, want, r.stored())
		})
	}
}

func TestASendThatWaitsForMemoryGoesOnWhenTheBrokerAnswers(t *testing.T) {
	r := newRig(t, 1)
	answer := make(chan struct{})
	r.passResponse = func() bool { <-answer; return true }
	p := r.producer("batch.size=200", "buffer.memory=400", "max.block.ms=600000")
	long := strings.Repeat("x", 100)
	go r.send(p, long, long, long)
	assert.Eventually(t, func() bool {
		p.mu.Lock()
		defer p.mu.Unlock()
		return p.blocked == 1
	}, patience, time.Millisecond)
	close(answer)
	for offset := range int64(3) {
		assert.Equal(t, Result{Offset: offset}, r.next())
	}
}

func TestWithoutRetriesTheFirstFailureIsTheResult(t *testing.T) {
	r := newRig(t, 1)
	r.passRequest = func() bool { return false }
	r.send(r.producer("retries=0"), "a")
	assert.Equal(t, "org.apache.kafka.common.errors.NetworkException", cli.ExceptionName(r.next().Err))
}

func TestWithoutAcksThereIsNoOffset(t *testing.T) {
	r := newRig(t, 1)
	r.send(r.producer("acks=0"), "a")
	assert.Equal(t, Result{Offset: -1}, r.next())
	require.Eventually(t, func() bool { return len(r.stored()) == 1 }, patience, 10*time.Millisecond)
}

func TestRecordsFollowTheirLeader(t *testing.T) {
	r := newRig(t, 6, glasstest.Brokers(3))
	p := r.producer()
	var sent []string
	round := func() {
		for range 30 {
			key := strconv.Itoa(len(sent))
			sent = append(sent, key)
			p.Send(Record{Topic: "t", Key: []byte(key), Value: []byte(key)}, func(result Result) { r.results <- result })
		}
		for range 30 {
			require.NoError(t, r.next().Err)
		}
	}
	round()
	r.cluster.Broker(1).Stop()
	round()
	r.cluster.Broker(1).Start()
	assert.ElementsMatch(t, sent, r.stored())
}

func TestATopicThatCannotBeHadFailsTheRecord(t *testing.T) {
	r := newRig(t, 1, glasstest.Setting("auto.create.topics.enable", "false"))
	collect := func(result Result) { r.results <- result }
	r.producer("max.block.ms=50").Send(Record{Topic: "missing"}, collect)
	assert.EqualError(t, r.next().Err, "Topic missing not present in metadata after 50 ms.")
	r.producer().Send(Record{Topic: "a b"}, collect)
	assert.EqualError(t, r.next().Err, "Invalid topics: [a b]")
	r.send(r.producer("buffer.memory=20000"), strings.Repeat("x", 20000))
	assert.ErrorContains(t, r.next().Err, "larger than the total memory buffer")
}

func TestSettingsThatContradictEachOtherAreRefused(t *testing.T) {
	for properties, want := range map[string]string{
		"delivery.timeout.ms=5000":       "linger.ms + request.timeout.ms",
		"enable.idempotence=true acks=1": "Must set acks to all",
		"buffer.memory=100":              "room for one batch",
		"partitioner.class=Mine":         "Crc32Partitioner",
	} {
		_, err := readProperties(t, "localhost:9092", strings.Fields(properties)...)
		assert.ErrorContains(t, err, want)
	}
	settings, err := readProperties(t, "localhost:9092", "acks=1", "linger.ms=200000")
	require.NoError(t, err)
	assert.False(t, settings.Idempotent)
	assert.Equal(t, 230*time.Second, settings.DeliveryTimeout)
}
