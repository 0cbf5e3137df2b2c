package apis

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/apis/fields"
	"glassbroker/broker/metadata"
	"glassbroker/broker/records"
	"glassbroker/broker/replication"
	"glassbroker/broker/security"
	"glassbroker/broker/threads"
	"glassbroker/broker/wire"
)

// Version 7 of Produce allows zstd, 8 adds error messages, 10 names the leader in a
// refusal, and 13 names topics by id.
//
// Versions 0 to 2 carry a record format that Kafka 4 dropped. They are advertised
// all the same, because older librdkafka stops compressing if they are not.

// A few compressed bytes can hold thousands of bad records, and each gets a sentence.
const maxErrorRecords = 10_000

var errRepeated = wire.Errorf(kerr.InvalidRequest, "a request may name each partition only once")

// namedPartition is a partition as a request gives it, by topic name or by id.
type namedPartition struct {
	topic     string
	topicID   [16]byte
	partition int32
}

func checkProduceVersion(request *kmsg.ProduceRequest) error {
	if request.Version < 3 {
		return fmt.Errorf("version %d of Produce is older than Kafka 0.11, and its record format is not served", request.Version)
	}
	return nil
}

// decodeProduce lists the batches in the request's order. One that no replica need
// be asked about has its error already.
func decodeProduce(r *threads.Request, image *metadata.Image, request *kmsg.ProduceRequest) *replication.Produce {
	produce := &replication.Produce{Acks: request.Acks, Timeout: fields.Milliseconds(request.TimeoutMillis)}
	named := fields.Seen[namedPartition]{}
	var notItsID error
	if request.TransactionID != nil {
		notItsID = r.Session.Authorize(security.Write, security.TransactionalID(*request.TransactionID))
	}
	for _, topic := range request.Topics {
		name, refused := fields.AllowedTopic(r.Session, security.Write, image, topic.Topic, topic.TopicID, request.Version >= 13)
		for _, data := range topic.Partitions {
			p := &replication.ProducePartition{Records: data.Records, LogStartOffset: -1}
			p.TopicPartition = metadata.TopicPartition{Topic: name, Partition: data.Partition}
			p.Err = cmp.Or(notItsID, refused, checkProduce(image, request, p))
			if named.Again(namedPartition{topic.Topic, topic.TopicID, data.Partition}) {
				p.Err = errRepeated
			}
			produce.Partitions = append(produce.Partitions, p)
		}
	}
	return produce
}

func checkProduce(image *metadata.Image, request *kmsg.ProduceRequest, p *replication.ProducePartition) error {
	switch _, exists := image.Partition(p.TopicPartition); {
	case !exists:
		return kerr.UnknownTopicOrPartition
	case request.Acks < replication.AcksAll || request.Acks > 1:
		return kerr.InvalidRequiredAcks
	case image.IsInternal(p.Topic):
		return wire.Errorf(kerr.InvalidTopicException, "Cannot append to internal topic %s", p.Topic)
	case request.Version < 7 && len(p.Records) > 22 && records.Batch(p.Records).Codec() == records.Zstd:
		return kerr.UnsupportedCompressionType
	}
	return nil
}

func (h *Handlers) encodeProduce(r *threads.Request, request *kmsg.ProduceRequest, produce *replication.Produce) kmsg.Response {
	response := &kmsg.ProduceResponse{ThrottleMillis: int32(r.Throttle.Milliseconds())}
	rest, roomForErrors := produce.Partitions, maxErrorRecords
	for _, topic := range request.Topics {
		if len(topic.Partitions) == 0 {
			continue
		}
		results := make([]kmsg.ProduceResponseTopicPartition, len(topic.Partitions))
		for i := range results {
			results[i] = encodeProduced(rest[i])
			roomForErrors -= len(results[i].ErrorRecords)
			if roomForErrors < 0 {
				results[i].ErrorRecords = nil
			}
		}
		rest = rest[len(results):]
		response.Topics = append(response.Topics, kmsg.ProduceResponseTopic{Topic: topic.Topic, TopicID: topic.TopicID, Partitions: results})
	}
	if request.Version >= produceNamesLeader {
		h.addProduceLeaders(response, produce.Partitions, r.Listener)
	}
	return response
}

func encodeProduced(p *replication.ProducePartition) kmsg.ProduceResponseTopicPartition {
	result := kmsg.NewProduceResponseTopicPartition()
	result.Partition, result.ErrorCode, result.LogStartOffset = p.Partition, wire.Code(p.Err), p.LogStartOffset
	if p.Appended != nil {
		result.BaseOffset, result.LogAppendTime = p.Appended.FirstOffset, p.Appended.LogAppendTime
		return result
	}
	result.BaseOffset, result.ErrorMessage = -1, wire.Message(p.Err)
	if !refusedByLog(p) {
		result.LogStartOffset = -1
	}
	if bad, named := errors.AsType[*records.BadRecords](p.Err); named {
		result.ErrorRecords = bad.Records
	}
	return result
}

// refusedByLog is false for the faults for which Kafka gives no log start offset: those
// of the request's framing, and those of a batch's size or checksum.
func refusedByLog(p *replication.ProducePartition) bool {
	batch := records.Batch(p.Records)
	oneBatch := len(batch) >= records.HeaderSize && batch.Size() == int64(len(batch))
	return oneBatch && !slices.ContainsFunc(
		[]error{kerr.CorruptMessage, kerr.MessageTooLarge, kerr.RecordListTooLarge, kerr.NotLeaderForPartition, kerr.KafkaStorageError},
		func(fault error) bool { return errors.Is(p.Err, fault) })
}
