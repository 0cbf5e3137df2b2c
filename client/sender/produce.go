package sender

import (
	"context"
	"encoding/binary"
	"hash/crc32"
	"math"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/records"
	"glassbroker/internal/cli"
)

// produce sends one Produce request. The broker is busy until it answers, or
// request.timeout.ms has passed.
func (p *Producer) produce(broker int32, batches map[*queue]*batch) {
	request := kmsg.NewPtrProduceRequest() // kgo fills in acks
	request.TimeoutMillis = int32(min(p.settings.RequestTimeout.Milliseconds(), math.MaxInt32))
	for q, b := range batches {
		at := slices.IndexFunc(request.Topics, func(t kmsg.ProduceRequestTopic) bool { return t.Topic == q.topic })
		if at < 0 {
			at = len(request.Topics)
			request.Topics = append(request.Topics, kmsg.ProduceRequestTopic{Topic: q.topic})
		}
		partition := kmsg.ProduceRequestTopicPartition{Partition: q.partition, Records: b.encode()}
		request.Topics[at].Partitions = append(request.Topics[at].Partitions, partition)
	}
	p.busy[broker] = true
	p.inBackground(func(ctx context.Context) {
		response, err := request.RequestWith(ctx, p.client.Broker(int(broker)))
		if err != nil && ctx.Err() != nil {
			err = kerr.RequestTimedOut
		} else if err != nil && !isRefusal(err) {
			err = kerr.NetworkException
		}
		p.mu.Lock()
		defer p.mu.Unlock()
		p.busy[broker] = false
		for q, b := range batches {
			offset, failure := int64(noOffset), err
			if err == nil && p.settings.Acks != "0" {
				offset, failure = answerFor(q, response)
			}
			p.complete(q, b, offset, failure)
		}
	})
}

func answerFor(q *queue, response *kmsg.ProduceResponse) (baseOffset int64, err error) {
	for _, topic := range response.Topics {
		for _, partition := range topic.Partitions {
			if topic.Topic != q.topic || partition.Partition != q.partition {
				continue
			}
			err := kerr.ErrorForCode(partition.ErrorCode)
			if err == nil {
				return partition.BaseOffset, nil
			}
			if partition.ErrorMessage != nil {
				err = withMessage{code: err, java: cli.JavaError{Class: cli.ExceptionName(err), Text: *partition.ErrorMessage}}
			}
			return noOffset, err
		}
	}
	return noOffset, kerr.UnknownServerError
}

// withMessage keeps an error's code, and gives it the broker's own words as Java does.
type withMessage struct {
	code error
	java cli.JavaError
}

func (e withMessage) Error() string   { return e.java.Text }
func (e withMessage) Unwrap() []error { return []error{e.code, e.java} }

// upperBound is the most that a record can take in a batch of its own, as Java counts it.
func upperBound(record Record) int {
	const lengthTimeAndOffset, noHeaders = 21, 1
	size := records.HeaderSize + lengthTimeAndOffset + noHeaders
	for _, field := range [][]byte{record.Key, record.Value} {
		size += kbin.VarintLen(int32(len(field))) + len(field)
	}
	return size
}

func (b *batch) size() int { return records.HeaderSize + len(b.records) }

func (b *batch) encodeRecord(record Record, now time.Time) []byte {
	encoded := kmsg.Record{
		TimestampDelta64: now.UnixMilli() - b.createdAt.UnixMilli(), OffsetDelta: int32(len(b.callbacks)),
		Key: record.Key, Value: record.Value,
	}
	body := encoded.AppendTo(nil)[1:] // less its length, which is still 0
	return append(kbin.AppendVarint(nil, int32(len(body))), body...)
}

func (b *batch) encode() []byte {
	const beforeLength, checksumAt, afterChecksum = 12, 17, 21
	count := int32(len(b.callbacks))
	header := kmsg.RecordBatch{
		Length: int32(b.size() - beforeLength), PartitionLeaderEpoch: -1, Magic: 2, LastOffsetDelta: count - 1,
		FirstTimestamp: b.createdAt.UnixMilli(), MaxTimestamp: b.latest.UnixMilli(),
		ProducerID: b.producer.ID, ProducerEpoch: b.producer.Epoch, FirstSequence: b.sequence,
		NumRecords: count, Records: b.records,
	}
	encoded := header.AppendTo(nil)
	binary.BigEndian.PutUint32(encoded[checksumAt:], crc32.Checksum(encoded[afterChecksum:], crc32.MakeTable(crc32.Castagnoli)))
	return encoded
}
