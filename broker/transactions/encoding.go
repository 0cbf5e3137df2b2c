package transactions

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/metadata"
	"glassbroker/broker/records"
	"glassbroker/broker/wire"
)

// A record of __transaction_state, as Kafka writes it:
//
//	key    0 | transactional id
//	value  1 | producer id | epoch | timeout | state | partitions | updated | started | tagged fields
const (
	valueVersion = 1
	// kip890 is the transaction.version from which each transaction has an epoch of its own.
	kip890 = 2

	longestID = math.MaxInt16
	// maxPartitionBytes keeps a state within one batch, which could otherwise never be written.
	maxPartitionBytes = 512 << 10
)

func encodeKey(id string) []byte { return (&kmsg.TxnMetadataKey{TransactionalID: id}).AppendTo(nil) }

func (t *transaction) encode() []records.Record {
	value := kmsg.NewTxnMetadataValue()
	value.Version = valueVersion
	value.ProducerID = t.producer.ID
	value.ProducerEpoch = t.producer.Epoch
	value.TimeoutMillis = int32(t.timeout.Milliseconds())
	value.State = kmsg.TransactionState(t.state)
	value.LastUpdateTimestamp = t.updatedAt.UnixMilli()
	value.StartTimestamp = milliseconds(t.startedAt)
	value.NextProducerID = t.nextProducerID
	if t.previous.ID != t.producer.ID {
		value.PreviousProducerID = t.previous.ID
	}
	if t.newEpoch {
		value.ClientTransactionVersion = kip890
	}
	if t.state != Empty {
		value.Topics = []kmsg.TxnMetadataValueTopic{}
	}
	for _, topic := range byTopic(t.partitions) {
		value.Topics = append(value.Topics, kmsg.TxnMetadataValueTopic{Topic: topic.Topic, Partitions: topic.Partitions})
	}
	return []records.Record{{Key: encodeKey(t.id), Value: value.AppendTo(nil)}}
}

func milliseconds(at time.Time) int64 {
	if at.IsZero() {
		return -1
	}
	return at.UnixMilli()
}

// Decode reads a record of __transaction_state. A tombstone has no value.
func Decode(key, value []byte) (id string, state *kmsg.TxnMetadataValue, err error) {
	var k kmsg.TxnMetadataKey
	err = k.ReadFrom(key)
	if value != nil {
		state = new(kmsg.NewTxnMetadataValue())
		err = errors.Join(err, state.ReadFrom(value))
	}
	knownValue := state == nil || state.Version <= valueVersion && state.State >= 0 && State(state.State) <= CompleteAbort
	if err != nil || k.Version != 0 || !knownValue {
		return "", nil, fmt.Errorf("the record is not the state of a transaction, of version %d or lower", valueVersion)
	}
	return k.TransactionalID, state, nil
}

func (t *transaction) restore(value *kmsg.TxnMetadataValue) {
	t.producer = records.Producer{ID: value.ProducerID, Epoch: value.ProducerEpoch}
	t.state = State(value.State)
	t.timeout = time.Duration(value.TimeoutMillis) * time.Millisecond
	t.updatedAt = time.UnixMilli(value.LastUpdateTimestamp)
	if value.StartTimestamp >= 0 {
		t.startedAt = time.UnixMilli(value.StartTimestamp)
	}
	t.newEpoch = value.ClientTransactionVersion >= kip890
	t.nextProducerID = value.NextProducerID
	for _, topic := range value.Topics {
		for _, partition := range topic.Partitions {
			t.partitions = append(t.partitions, metadata.TopicPartition{Topic: topic.Topic, Partition: partition})
		}
	}
	// The record has no field for the previous epoch, but an end that bumped it tells.
	switch {
	case !t.newEpoch || t.state == Empty || t.state == Ongoing:
	case value.PreviousProducerID != NoProducer.ID && value.PreviousProducerID != t.producer.ID:
		t.previous = records.Producer{ID: value.PreviousProducerID, Epoch: lastEpoch}
	default:
		t.previous = records.Producer{ID: t.producer.ID, Epoch: t.producer.Epoch - 1}
	}
}

// Topic is some partitions of one topic, as records and requests list them.
type Topic struct {
	Topic      string
	Partitions []int32
}

// byTopic groups partitions that are in order.
func byTopic(partitions []metadata.TopicPartition) (topics []Topic) {
	for _, partition := range partitions {
		if len(topics) == 0 || topics[len(topics)-1].Topic != partition.Topic {
			topics = append(topics, Topic{Topic: partition.Topic})
		}
		last := &topics[len(topics)-1]
		last.Partitions = append(last.Partitions, partition.Partition)
	}
	return topics
}

func checkSize(partitions []metadata.TopicPartition) error {
	size := 0
	for _, topic := range byTopic(partitions) {
		size += len(topic.Topic) + 8 + 4*len(topic.Partitions)
	}
	if size > maxPartitionBytes {
		return wire.Errorf(kerr.PolicyViolation, "the list of a transaction's partitions may take at most %d bytes", maxPartitionBytes)
	}
	return nil
}
