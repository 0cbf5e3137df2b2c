package harness

import (
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// The versions that these helpers speak: the last ones that name topics.
const (
	ProduceVersion = 11
	FetchVersion   = 12
)

// The timestamps that mean something else to ListOffsets.
const (
	Latest       = -1
	Earliest     = -2
	MaxTimestamp = -3
)

// Produce returns a request with acks=all for one partition.
func Produce(topic string, partition int32, records []byte) *kmsg.ProduceRequest {
	return &kmsg.ProduceRequest{Acks: -1, TimeoutMillis: PatienceMillis, Topics: []kmsg.ProduceRequestTopic{{
		Topic: topic, Partitions: []kmsg.ProduceRequestTopicPartition{{Partition: partition, Records: records}},
	}}}
}

// Fetch returns a consumer's request for one partition, which does not wait.
func Fetch(topic string, partition int32, offset int64) *kmsg.FetchRequest {
	wanted := kmsg.NewFetchRequestTopicPartition()
	wanted.Partition, wanted.FetchOffset, wanted.PartitionMaxBytes = partition, offset, 1<<20
	request := kmsg.NewPtrFetchRequest()
	request.ReplicaID = -1
	request.Topics = []kmsg.FetchRequestTopic{{Topic: topic, Partitions: []kmsg.FetchRequestTopicPartition{wanted}}}
	return request
}

// ListOffsets returns a consumer's request for one partition.
func ListOffsets(topic string, partition int32, timestamp int64) *kmsg.ListOffsetsRequest {
	return &kmsg.ListOffsetsRequest{Version: 7, ReplicaID: -1, Topics: []kmsg.ListOffsetsRequestTopic{{
		Topic:      topic,
		Partitions: []kmsg.ListOffsetsRequestTopicPartition{{Partition: partition, CurrentLeaderEpoch: -1, Timestamp: timestamp}},
	}}}
}

// Produce sends a batch to partition 0 with acks=all.
func (c *Conn) Produce(topic string, batch Batch) kmsg.ProduceResponseTopicPartition {
	c.T.Helper()
	return Ask(c, ProduceVersion, Produce(topic, 0, batch.Bytes())).Topics[0].Partitions[0]
}

// Append writes values to partition 0 as one batch, and returns the first offset.
func (c *Conn) Append(topic string, values ...string) int64 {
	c.T.Helper()
	produced := c.Produce(topic, NewBatch(values...))
	OK(c.T, produced.ErrorCode, produced.ErrorMessage)
	return produced.BaseOffset
}

// Fetch reads partition 0 once.
func (c *Conn) Fetch(topic string, offset int64) kmsg.FetchResponseTopicPartition {
	c.T.Helper()
	return Ask(c, FetchVersion, Fetch(topic, 0, offset)).Topics[0].Partitions[0]
}

// Offset looks up a timestamp, Latest or Earliest in partition 0.
func (c *Conn) Offset(topic string, timestamp int64) int64 {
	c.T.Helper()
	found := Ask(c, 7, ListOffsets(topic, 0, timestamp)).Topics[0].Partitions[0]
	OK(c.T, found.ErrorCode)
	return found.Offset
}

// ReadAll reads a partition from its start to its high watermark.
func (c *Conn) ReadAll(topic string, partition int32) []*kgo.Record {
	c.T.Helper()
	var records []*kgo.Record
	offset := Ask(c, 7, ListOffsets(topic, partition, Earliest)).Topics[0].Partitions[0].Offset
	for {
		fetched := Ask(c, FetchVersion, Fetch(topic, partition, offset)).Topics[0].Partitions[0]
		if offset == fetched.HighWatermark && fetched.ErrorCode == 0 {
			return records
		}
		options := kgo.ProcessFetchPartitionOpts{Offset: offset, Topic: topic, Partition: partition}
		decoded, next := kgo.ProcessFetchPartition(options, &fetched, kgo.DefaultDecompressor(), nil)
		require.NoError(c.T, decoded.Err)
		require.Greater(c.T, next, offset, "a reader is stuck below the high watermark, %d", fetched.HighWatermark)
		records, offset = append(records, decoded.Records...), next
	}
}

// DeleteRecords moves the start of partition 0.
func (c *Conn) DeleteRecords(topic string, offset int64) kmsg.DeleteRecordsResponseTopicPartition {
	c.T.Helper()
	return Ask(c, 2, &kmsg.DeleteRecordsRequest{TimeoutMillis: PatienceMillis, Topics: []kmsg.DeleteRecordsRequestTopic{{
		Topic: topic, Partitions: []kmsg.DeleteRecordsRequestTopicPartition{{Offset: offset}},
	}}}).Topics[0].Partitions[0]
}

// ProducerID gets the id of a new idempotent producer. A broker that is still
// getting a block of ids asks its clients to try again.
func (c *Conn) ProducerID() (id int64) {
	c.T.Helper()
	Wait(c.T, func() error {
		response := Ask(c, 4, kmsg.NewPtrInitProducerIDRequest())
		id = response.ProducerID
		return kerr.ErrorForCode(response.ErrorCode)
	})
	return id
}
