package protocol

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/tests/harness"
)

// forEver is a wait that outlasts the test's patience: a fetch that waits it out fails.
const forEver = 2 * harness.PatienceMillis

func fetchOne(c *harness.Conn, request *kmsg.FetchRequest) kmsg.FetchResponseTopicPartition {
	c.T.Helper()
	return harness.Ask(c, harness.FetchVersion, request).Topics[0].Partitions[0]
}

func TestFetchAtEveryVersion(t *testing.T) {
	c := connect(t)
	topic := c.Topic(1)
	c.Append(topic, "a", "b")
	c.Append(topic, "c")
	for _, version := range versionsFrom(c, kmsg.Fetch, 0) {
		for isolation := range int8(2) {
			request := harness.Fetch(topic, 0, 1)
			request.Topics[0].TopicID, request.IsolationLevel = idOf(c, topic), isolation
			fetched := harness.Ask(c, version, request).Topics[0].Partitions[0]
			assert.Equal(t, []string{"a", "b", "c"}, harness.Values(harness.Records(t, fetched)), "v%d gives whole batches", version)
			assert.EqualValues(t, 3, fetched.HighWatermark)
			assert.EqualValues(t, 3, fetched.LastStableOffset)
			assert.Equal(t, version >= 5, fetched.LogStartOffset == 0, "v%d", version)
			assert.EqualValues(t, -1, fetched.PreferredReadReplica)
			assert.EqualValues(t, -1, fetched.DivergingEpoch.EndOffset)
			assert.Empty(t, fetched.AbortedTransactions)

			request.Topics[0].Partitions[0].FetchOffset = 3
			assert.Equal(t, []byte{}, harness.Ask(c, version, request).Topics[0].Partitions[0].RecordBatches, "v%d: empty, not null", version)
		}
	}
}

func TestOnlyReadCommittedGetsAListOfAbortedTransactions(t *testing.T) {
	c := connect(t)
	topic := c.Topic(1)
	c.Append(topic, "a")
	for name, test := range map[string]struct {
		isolation int8
		partition int32
		offset    int64
		null      bool
	}{
		"read_committed":             {isolation: 1},
		"read_committed, at the end": {isolation: 1, offset: 1},
		"read_committed, past it":    {isolation: 1, offset: 2, null: true},
		"read_uncommitted":           {null: true},
		"an unknown partition":       {partition: 1},
	} {
		request := harness.Fetch(topic, test.partition, test.offset)
		request.IsolationLevel = test.isolation
		aborted := fetchOne(c, request).AbortedTransactions
		assert.Empty(t, aborted, name)
		assert.Equal(t, test.null, aborted == nil, name)
	}
}

func TestFetchWaitsForMinBytes(t *testing.T) {
	c, producer := connect(t), connect(t)
	topic := c.Topic(1)
	request := harness.Fetch(topic, 0, 0)
	request.MinBytes, request.MaxWaitMillis = 1000, forEver
	fetch := harness.Begin(c, harness.FetchVersion, request)

	producer.Append(topic, "too little")
	producer.Append(topic, strings.Repeat("a", 1000))
	assert.Len(t, harness.Records(t, fetch().Topics[0].Partitions[0]), 2)
}

func TestFetchGivesWhatThereIsWhenItsWaitIsOver(t *testing.T) {
	c := connect(t)
	topic := c.Topic(1)
	c.Append(topic, "too little")
	request := harness.Fetch(topic, 0, 0)
	request.MinBytes, request.MaxWaitMillis = 1000, 200
	began := time.Now()
	assert.Len(t, harness.Records(t, fetchOne(c, request)), 1)
	assert.Greater(t, time.Since(began), 150*time.Millisecond)
}

func TestFetchErrorsComeWithoutAWait(t *testing.T) {
	c := connect(t)
	topic := c.Topic(1)
	c.Append(topic, "a", "b")
	harness.OK(t, c.DeleteRecords(topic, 1).ErrorCode)
	laterEpoch := harness.Fetch(topic, 0, 2)
	laterEpoch.Topics[0].Partitions[0].CurrentLeaderEpoch = 1
	for name, test := range map[string]struct {
		request *kmsg.FetchRequest
		want    *kerr.Error
	}{
		"unknown topic":     {harness.Fetch(harness.Name(t), 0, 0), kerr.UnknownTopicOrPartition},
		"unknown partition": {harness.Fetch(topic, 1, 0), kerr.UnknownTopicOrPartition},
		"past the end":      {harness.Fetch(topic, 0, 3), kerr.OffsetOutOfRange},
		"before the start":  {harness.Fetch(topic, 0, 0), kerr.OffsetOutOfRange},
		"negative offset":   {harness.Fetch(topic, 0, -1), kerr.OffsetOutOfRange},
		"a later epoch":     {laterEpoch, kerr.UnknownLeaderEpoch},
	} {
		test.request.MinBytes, test.request.MaxWaitMillis = 1, forEver
		fetched := fetchOne(c, test.request)
		harness.Code(t, test.want, fetched.ErrorCode, name)
		assert.Equal(t, []int64{-1, -1, -1}, []int64{fetched.HighWatermark, fetched.LastStableOffset, fetched.LogStartOffset}, name)
		assert.Equal(t, []byte{}, fetched.RecordBatches, name)
	}

	byID := harness.Fetch("", 0, 0)
	byID.Topics[0].TopicID, byID.MinBytes, byID.MaxWaitMillis = unknownID, 1, forEver
	unknown := harness.Ask(c, 13, byID).Topics[0]
	assert.Equal(t, unknownID, unknown.TopicID)
	harness.Code(t, kerr.UnknownTopicID, unknown.Partitions[0].ErrorCode)
}

func TestAWaitingFetchEndsWithItsTopic(t *testing.T) {
	c := connect(t)
	topic := c.Topic(1)
	request := harness.Fetch(topic, 0, 0)
	request.MinBytes, request.MaxWaitMillis = 1, forEver
	fetch := harness.Begin(c, harness.FetchVersion, request)
	harness.OK(t, deleteTopics(connect(t), kmsg.DeleteTopicsRequestTopic{Topic: &topic})[0].ErrorCode)
	assert.Contains(t, []int16{kerr.UnknownTopicOrPartition.Code, kerr.NotLeaderForPartition.Code}, fetch().Topics[0].Partitions[0].ErrorCode)
}

// A consumer whose limits are below the size of a batch must still get on.
func TestFetchLimitsGiveWayToTheFirstBatchOnly(t *testing.T) {
	c := connect(t)
	topic := c.Topic(3)
	batch := harness.NewBatch(strings.Repeat("a", 1000)).Bytes()
	for _, partition := range []int32{1, 1, 2, 2} {
		harness.OK(t, harness.Ask(c, harness.ProduceVersion, harness.Produce(topic, partition, batch)).Topics[0].Partitions[0].ErrorCode)
	}
	counts := func(maxBytes, partitionMaxBytes int) (counts []int) {
		request := harness.Fetch(topic, 0, 0)
		request.MaxBytes = int32(maxBytes)
		wanted := slices.Repeat(request.Topics[0].Partitions, 3)
		for i := range wanted {
			wanted[i].Partition, wanted[i].PartitionMaxBytes = int32(i), int32(partitionMaxBytes)
		}
		request.Topics[0].Partitions = wanted
		for _, fetched := range harness.Ask(c, harness.FetchVersion, request).Topics[0].Partitions {
			counts = append(counts, len(harness.Records(t, fetched)))
		}
		return counts
	}
	const plenty = 1 << 20
	assert.Equal(t, []int{0, 2, 2}, counts(plenty, plenty))
	assert.Equal(t, []int{0, 1, 1}, counts(plenty, len(batch)+10))
	assert.Equal(t, []int{0, 2, 1}, counts(3*len(batch), plenty))
	assert.Equal(t, []int{0, 1, 0}, counts(plenty, 1))
	assert.Equal(t, []int{0, 1, 0}, counts(1, plenty))
	assert.Equal(t, []int{0, 1, 0}, counts(0, 0))
}

func TestAReaderGetsPastWhatCompactionEmptied(t *testing.T) {
	t.Parallel()
	c := connect(t)
	topic := c.Topic(1, "cleanup.policy=compact", "segment.ms=1", "delete.retention.ms=0", "min.cleanable.dirty.ratio=0")
	now := time.Now().UnixMilli()
	write := func(key string, value []byte) {
		now += 10 // a segment rolls by its records' times
		harness.OK(t, c.Produce(topic, harness.BatchOf(now, kmsg.Record{Key: []byte(key), Value: value})).ErrorCode)
	}
	write("kept", []byte("1"))
	write("gone", []byte("2"))
	write("gone", nil)

	// A tombstone goes in the cleaning after the one that first saw it, and only new
	// records bring on a cleaning. ReadAll fails if a fetch leaves it where it was.
	harness.Wait(t, func() error {
		write("last", []byte("3"))
		if second := c.ReadAll(topic, 0)[1]; string(second.Key) == "gone" {
			return fmt.Errorf("offset %d is still there", second.Offset)
		}
		return nil
	})
	assert.Equal(t, "1", harness.Values(c.ReadAll(topic, 0))[0])
	for offset := range c.Offset(topic, harness.Latest) {
		fetched := c.Fetch(topic, offset)
		_, next := kgo.ProcessFetchPartition(kgo.ProcessFetchPartitionOpts{Offset: offset}, &fetched, kgo.DefaultDecompressor(), nil)
		assert.Greater(t, next, offset)
	}
}
