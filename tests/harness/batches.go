package harness

import (
	"encoding/binary"
	"hash/crc32"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Batch is a record batch under construction. Any field may be made wrong before
// Bytes seals it with a right length and checksum.
type Batch struct{ kmsg.RecordBatch }

// NewBatch returns a batch of values without keys, made now, by no producer.
func NewBatch(values ...string) Batch {
	records := make([]kmsg.Record, len(values))
	for i, value := range values {
		records[i] = kmsg.Record{OffsetDelta: int32(i), Value: []byte(value)}
	}
	return BatchOf(time.Now().UnixMilli(), records...)
}

// BatchOf returns a batch of records, whose deltas are left as they are.
func BatchOf(firstTimestamp int64, records ...kmsg.Record) Batch {
	b := Batch{kmsg.RecordBatch{
		PartitionLeaderEpoch: -1, Magic: 2,
		NumRecords: int32(len(records)), LastOffsetDelta: int32(len(records) - 1),
		FirstTimestamp: firstTimestamp, MaxTimestamp: firstTimestamp,
		ProducerID: -1, ProducerEpoch: -1, FirstSequence: -1,
	}}
	for _, record := range records {
		record.Length = int32(len(record.AppendTo(nil)) - 1) // without the one byte of a length of 0
		b.Records = record.AppendTo(b.Records)
		b.MaxTimestamp = max(b.MaxTimestamp, firstTimestamp+record.TimestampDelta64)
	}
	return b
}

// From returns the batch as an idempotent producer would send it.
func (b Batch) From(producerID int64, epoch int16, sequence int32) Batch {
	b.ProducerID, b.ProducerEpoch, b.FirstSequence = producerID, epoch, sequence
	return b
}

// Bytes encodes the batch.
func (b Batch) Bytes() []byte {
	const lengthAt, epochAt, checksumAt, attributesAt = 8, 12, 17, 21
	encoded := b.AppendTo(nil)
	binary.BigEndian.PutUint32(encoded[lengthAt:], uint32(len(encoded)-epochAt))
	binary.BigEndian.PutUint32(encoded[checksumAt:], crc32.Checksum(encoded[attributesAt:], crc32.MakeTable(crc32.Castagnoli)))
	return encoded
}

// Records decodes what a fetch gave, checksums included.
func Records(t testing.TB, fetched kmsg.FetchResponseTopicPartition) []*kgo.Record {
	t.Helper()
	decoded, _ := kgo.ProcessFetchPartition(kgo.ProcessFetchPartitionOpts{}, &fetched, kgo.DefaultDecompressor(), nil)
	require.NoError(t, decoded.Err)
	return decoded.Records
}

// Values returns the values of records.
func Values(records []*kgo.Record) []string {
	var values []string
	for _, record := range records {
		values = append(values, string(record.Value))
	}
	return values
}
