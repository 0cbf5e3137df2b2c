package apis

import (
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/config"
	"glassbroker/broker/logs"
	"glassbroker/broker/metadata"
	"glassbroker/broker/replication"
	"glassbroker/broker/wire"
)

// A few compressed bytes can hold thousands of bad records, and each gets a sentence.
const maxErrorRecords = 10_000

var errRepeated = wire.Errorf(kerr.InvalidRequest, "a request may name each partition only once")

// produce appends one batch to each partition named, and answers when acks says
// so: never for 0, at once for 1, and for all when the batch is committed.
//
// Version 7 allows zstd, 8 adds error messages, and 13 names topics by id.
// Versions 0 to 2 carry a record format that Kafka 4 dropped. They are advertised
// all the same, because older librdkafka stops compressing if they are not.
func (s *Server) produce(c *call, request *kmsg.ProduceRequest) {
	if request.Version < 3 {
		c.Disconnect(fmt.Errorf("version %d of Produce is older than Kafka 0.11, and its record format is not served", request.Version))
		return
	}
	response := &kmsg.ProduceResponse{Topics: make([]kmsg.ProduceResponseTopic, len(request.Topics))}
	var writes []replication.Write
	var awaited []*kmsg.ProduceResponseTopicPartition
	named, roomForErrors := seen[namedPartition]{}, maxErrorRecords
	for i, topic := range request.Topics {
		results := make([]kmsg.ProduceResponseTopicPartition, len(topic.Partitions))
		response.Topics[i] = kmsg.ProduceResponseTopic{Topic: topic.Topic, TopicID: topic.TopicID, Partitions: results}
		for j, data := range topic.Partitions {
			result := &results[j]
			result.Default()
			result.Partition, result.BaseOffset = data.Partition, -1
			if named.again(namedPartition{topic.Topic, topic.TopicID, data.Partition}) {
				result.ErrorCode, result.ErrorMessage = wire.Code(errRepeated), wire.Message(errRepeated)
			} else if write, err := s.append(request, topic, data, result); err != nil {
				result.ErrorCode, result.ErrorMessage = wire.Code(err), wire.Message(err)
				if roomForErrors -= len(result.ErrorRecords); roomForErrors < 0 {
					result.ErrorRecords = nil
				}
			} else {
				writes, awaited = append(writes, write), append(awaited, result)
			}
		}
	}
	stopWaiting := s.Replicas.Await(writes, milliseconds(request.TimeoutMillis), func(errs []error) {
		for i, err := range errs {
			awaited[i].ErrorCode = wire.Code(err)
		}
		pause, _ := s.throttle(c, config.ProducerByteRate, len(c.Body))
		response.ThrottleMillis = int32(pause.Milliseconds())
		if request.Acks != 0 {
			c.reply(response)
		} else if err := firstRefusal(response); err != nil {
			// A closed connection is the only news that this producer will notice.
			c.Disconnect(fmt.Errorf("a Produce with acks=0 failed: %w", err))
		} else {
			c.RespondWithNothing()
		}
	})
	if request.Acks != 0 {
		c.IfAbandoned(stopWaiting)
	}
}

func (s *Server) append(request *kmsg.ProduceRequest, topic kmsg.ProduceRequestTopic, data kmsg.ProduceRequestTopicPartition,
	result *kmsg.ProduceResponseTopicPartition,
) (write replication.Write, err error) {
	image := s.Image()
	name, err := topicName(image, topic.Topic, topic.TopicID, request.Version >= 13)
	tp := metadata.TopicPartition{Topic: name, Partition: data.Partition}
	switch _, exists := image.Partition(tp); {
	case err != nil:
		return write, err
	case !exists:
		return write, kerr.UnknownTopicOrPartition
	case request.Acks < replication.AcksAll || request.Acks > 1:
		return write, kerr.InvalidRequiredAcks
	case name == metadata.OffsetsTopic:
		return write, wire.Errorf(kerr.InvalidTopicException, "Cannot append to internal topic %s", name)
	case request.Version < 7 && len(data.Records) > 22 && logs.Batch(data.Records).Codec() == logs.Zstd:
		return write, kerr.UnsupportedCompressionType
	}
	partition, err := s.Replicas.Leader(tp)
	if err != nil {
		return write, err
	}
	result.LogStartOffset = partition.Log().StartOffset()
	if write, err = partition.Append(data.Records, request.Acks, -1); err == nil {
		result.BaseOffset, result.LogAppendTime = write.FirstOffset, write.LogAppendTime
	} else if bad, named := errors.AsType[*logs.BadRecords](err); named {
		result.ErrorRecords = bad.Records
	}
	return write, err
}

func firstRefusal(response *kmsg.ProduceResponse) error {
	for _, topic := range response.Topics {
		for _, result := range topic.Partitions {
			if result.ErrorCode != 0 {
				return kerr.ErrorForCode(result.ErrorCode)
			}
		}
	}
	return nil
}

func milliseconds(count int32) time.Duration { return time.Duration(count) * time.Millisecond }
