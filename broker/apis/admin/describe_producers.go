package admin

import (
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/apis/fields"
	"glassbroker/broker/metadata"
	"glassbroker/broker/security"
	"glassbroker/broker/threads"
	"glassbroker/broker/wire"
)

// DescribeProducers lists the idempotent producers that this broker's replica of each
// partition remembers. A follower answers too, from the batches that it has copied.
//
// In Kafka: ReplicaManager.activeProducerState, and KIP-664.
func (h *Handlers) DescribeProducers(r *threads.Request, request *kmsg.DescribeProducersRequest) {
	response := &kmsg.DescribeProducersResponse{}
	named := fields.Seen[metadata.TopicPartition]{}
	for _, topic := range request.Topics {
		described := kmsg.DescribeProducersResponseTopic{Topic: topic.Topic}
		for _, partition := range topic.Partitions {
			tp := metadata.TopicPartition{Topic: topic.Topic, Partition: partition}
			if !named.Again(tp) {
				described.Partitions = append(described.Partitions, h.describeProducers(r.Session, tp))
			}
		}
		response.Topics = append(response.Topics, described)
	}
	r.Reply(response)
}

func (h *Handlers) describeProducers(
	s *security.Session, tp metadata.TopicPartition,
) kmsg.DescribeProducersResponseTopicPartition {
	described := kmsg.DescribeProducersResponseTopicPartition{Partition: tp.Partition}
	err := s.Authorize(security.Read, security.Topic(tp.Topic))
	if err == nil && h.Image().Topics[tp.Topic] == nil {
		err = fields.MissingTopic(tp.Topic)
	}
	if err != nil {
		described.ErrorCode = wire.Code(err)
		described.ErrorMessage = wire.Message(err)
		return described
	}
	partition, err := h.Replicas.Partition(tp)
	if err != nil {
		described.ErrorCode = wire.Code(err)
		return described
	}
	for _, last := range partition.ActiveProducers() {
		described.ActiveProducers = append(described.ActiveProducers, kmsg.DescribeProducersResponseTopicPartitionActiveProducer{
			ProducerID: last.ProducerID, ProducerEpoch: int32(last.Epoch),
			LastSequence: last.LastSequence, LastTimestamp: last.Timestamp,
			CoordinatorEpoch: last.CoordinatorEpoch, CurrentTxnStartOffset: last.TransactionFirstOffset,
		})
	}
	return described
}
