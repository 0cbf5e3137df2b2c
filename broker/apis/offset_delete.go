package apis

import (
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/groups"
	"glassbroker/broker/metadata"
	"glassbroker/broker/wire"
)

// offsetDelete forgets some of a group's commits, unless a member reads that topic.
func (s *Server) offsetDelete(c *call, request *kmsg.OffsetDeleteRequest) {
	var partitions []metadata.TopicPartition
	for _, topic := range request.Topics {
		for _, p := range topic.Partitions {
			partitions = append(partitions, metadata.TopicPartition{Topic: topic.Topic, Partition: p.Partition})
		}
	}
	s.Groups.DeleteOffsets(request.Group, partitions, func(outcome groups.Outcome, err error) {
		response := request.ResponseKind().(*kmsg.OffsetDeleteResponse)
		if response.ErrorCode = wire.Code(err); err != nil {
			c.reply(response)
			return
		}
		for _, topic := range request.Topics {
			answer := kmsg.OffsetDeleteResponseTopic{Topic: topic.Topic}
			for _, p := range topic.Partitions {
				answer.Partitions = append(answer.Partitions, kmsg.OffsetDeleteResponseTopicPartition{
					Partition: p.Partition, ErrorCode: wire.Code(outcome[metadata.TopicPartition{Topic: topic.Topic, Partition: p.Partition}]),
				})
			}
			response.Topics = append(response.Topics, answer)
		}
		c.reply(response)
	})
}
