package apis

import (
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/metadata"
	"glassbroker/broker/replication"
	"glassbroker/broker/wire"
)

// offsetForLeaderEpoch says where a leader epoch ends. Followers now learn that
// from Fetch itself; consumers still ask, after each change of leader.
func (s *Server) offsetForLeaderEpoch(c *call, request *kmsg.OffsetForLeaderEpochRequest) {
	response := &kmsg.OffsetForLeaderEpochResponse{}
	for _, topic := range request.Topics {
		answers := kmsg.OffsetForLeaderEpochResponseTopic{Topic: topic.Topic}
		for _, wanted := range topic.Partitions {
			found := replication.EpochEnd{Epoch: -1, End: -1}
			partition, err := s.Replicas.Partition(metadata.TopicPartition{Topic: topic.Topic, Partition: wanted.Partition})
			if err == nil {
				found, err = partition.EndOfEpoch(wanted.LeaderEpoch, wanted.CurrentLeaderEpoch)
			}
			answers.Partitions = append(answers.Partitions, kmsg.OffsetForLeaderEpochResponseTopicPartition{
				Partition: wanted.Partition, ErrorCode: wire.Code(err), LeaderEpoch: found.Epoch, EndOffset: found.End,
			})
		}
		response.Topics = append(response.Topics, answers)
	}
	c.reply(response)
}
