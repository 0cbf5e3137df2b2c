package records

import (
	"bytes"
	"math"
	"time"

	"glassbroker/broker/config"
	"glassbroker/broker/metadata"
)

// noon is the time at which the tests' records were made.
var noon = time.Date(2024, 5, 1, 12, 0, 0, 0, time.UTC)

// topic is the settings that batches are checked against.
type topic struct{ settings config.Topic }

func newTopic(changes ...func(*config.Topic)) *topic {
	t := &topic{config.Topic{
		Compression: "producer", TimestampBeforeMaxMs: math.MaxInt64, TimestampAfterMaxMs: 3_600_000, MaxMessageBytes: 1 << 20, SegmentBytes: 1 << 30,
	}}
	for _, change := range changes {
		change(&t.settings)
	}
	return t
}

func (t *topic) Validate(data []byte) (Batch, error) {
	return Validate(data, metadata.TopicPartition{Topic: "orders"}, &t.settings)
}

func batchOf(pairs ...string) Batch {
	var records []Record
	for _, pair := range pairs {
		key, value, _ := bytes.Cut([]byte(pair), []byte("="))
		records = append(records, Record{Key: key, Value: append([]byte(nil), value...)})
	}
	return NewBatch(records, noon)
}

func (b Batch) sentBy(producer int64, epoch int16, sequence int32) Batch {
	return b.changed(func(b Batch) {
		b.setInt64(producerIDAt, producer)
		b.setInt16(producerEpochAt, epoch)
		b.setInt32(baseSequenceAt, sequence)
	})
}

func (b Batch) flipped(at int) Batch {
	b[at] ^= 0x40
	return b
}
