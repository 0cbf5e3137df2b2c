package records

import (
	"encoding/binary"
	"time"
)

// Producer is one run of one producer: its id, and the epoch that tells this run from earlier ones.
type Producer struct {
	ID    int64
	Epoch int16
}

// Producer returns who wrote the batch.
func (b Batch) Producer() Producer { return Producer{ID: b.ProducerID(), Epoch: b.ProducerEpoch()} }

// Marker ends a producer's transaction in one partition. It is stored as a control
// batch of one record, which takes an offset and is never given to an application:
//
//	key    version (2)  0 for abort or 1 for commit (2)
//	value  version (2)  coordinator epoch (4)
//
// In Kafka: EndTransactionMarker.
type Marker struct {
	Producer         Producer
	Commit           bool
	CoordinatorEpoch int32
}

// Batch returns the marker as it is appended.
func (m Marker) Batch(now time.Time) Batch {
	key := []byte{0, 0, 0, 0}
	if m.Commit {
		key[3] = 1
	}
	value := binary.BigEndian.AppendUint32([]byte{0, 0}, uint32(m.CoordinatorEpoch))
	batch := Batch(NewBatch([]Record{{Key: key, Value: value}}, now))
	batch.claim(m.Producer, Transactional|Control)
	return batch
}

// Marker decodes a whole batch. It finds none in a batch of data, or in one
// that compaction has emptied.
func (b Batch) Marker() (marker Marker, found bool) {
	if !b.Is(Control) {
		return Marker{}, false
	}
	for record, err := range b.Records() {
		if err == nil {
			return b.MarkerIn(record)
		}
	}
	return Marker{}, false
}

// MarkerIn decodes a record of this batch, of which it needs only the header.
func (b Batch) MarkerIn(record Record) (marker Marker, found bool) {
	if !b.Is(Control) || len(record.Key) < 4 || len(record.Value) < 6 {
		return Marker{}, false
	}
	kind := binary.BigEndian.Uint16(record.Key[2:])
	marker = Marker{Producer: b.Producer(), Commit: kind == 1, CoordinatorEpoch: int32(binary.BigEndian.Uint32(record.Value[2:]))}
	return marker, kind <= 1
}

// JoinTransaction makes a batch that has no producer part of a producer's transaction. It has
// no sequence numbers: the broker wrote it, and does not send it twice.
func (b Batch) JoinTransaction(producer Producer) { b.claim(producer, Transactional) }

func (b Batch) claim(producer Producer, flags Attributes) {
	b.setInt64(producerIDAt, producer.ID)
	b.setInt16(producerEpochAt, producer.Epoch)
	b.setInt16(attributesAt, int16(b.attributes()|flags))
	b.seal()
}
