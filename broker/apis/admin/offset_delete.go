package admin

import (
	"cmp"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/metadata"
	"glassbroker/broker/offsets"
	"glassbroker/broker/security"
	"glassbroker/broker/threads"
	"glassbroker/broker/wire"
)

// OffsetDelete forgets some of a group's commits, unless a member reads that topic.
func (h *Handlers) OffsetDelete(r *threads.Request, request *kmsg.OffsetDeleteRequest) {
	var partitions []metadata.TopicPartition
	refused := map[string]error{}
	for _, topic := range request.Topics {
		refused[topic.Topic] = r.Session.Authorize(security.Read, security.Topic(topic.Topic))
		if refused[topic.Topic] != nil {
			continue
		}
		for _, p := range topic.Partitions {
			partitions = append(partitions, metadata.TopicPartition{Topic: topic.Topic, Partition: p.Partition})
		}
	}
	h.Groups.DeleteOffsets(request.Group, partitions, func(failures offsets.PartitionErrors, err error) {
		response := request.ResponseKind().(*kmsg.OffsetDeleteResponse)
		if response.ErrorCode = wire.Code(err); err != nil {
			r.Reply(response)
			return
		}
		for _, topic := range request.Topics {
			answer := kmsg.OffsetDeleteResponseTopic{Topic: topic.Topic}
			for _, p := range topic.Partitions {
				failure := failures[metadata.TopicPartition{Topic: topic.Topic, Partition: p.Partition}]
				answer.Partitions = append(answer.Partitions, kmsg.OffsetDeleteResponseTopicPartition{
					Partition: p.Partition, ErrorCode: wire.Code(cmp.Or(refused[topic.Topic], failure)),
				})
			}
			response.Topics = append(response.Topics, answer)
		}
		r.Reply(response)
	})
}
