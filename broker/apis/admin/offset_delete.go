package admin

import (
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/metadata"
	"glassbroker/broker/offsets"
	"glassbroker/broker/threads"
	"glassbroker/broker/wire"
)

// OffsetDelete forgets some of a group's commits, unless a member reads that topic.
func (h *Handlers) OffsetDelete(r *threads.Request, request *kmsg.OffsetDeleteRequest) {
	var partitions []metadata.TopicPartition
	for _, topic := range request.Topics {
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
				answer.Partitions = append(answer.Partitions, kmsg.OffsetDeleteResponseTopicPartition{
					Partition: p.Partition, ErrorCode: wire.Code(failures[metadata.TopicPartition{Topic: topic.Topic, Partition: p.Partition}]),
				})
			}
			response.Topics = append(response.Topics, answer)
		}
		r.Reply(response)
	})
}
