package apis

import (
	"cmp"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/metadata"
	"glassbroker/broker/replication"
	"glassbroker/broker/security"
	"glassbroker/broker/threads"
	"glassbroker/broker/wire"
)

// offsetForLeaderEpoch says where a leader epoch ends. Followers now learn that
// from Fetch itself; consumers still ask, after each change of leader.
func (h *Handlers) offsetForLeaderEpoch(r *threads.Request, request *kmsg.OffsetForLeaderEpochRequest) {
	response := &kmsg.OffsetForLeaderEpochResponse{}
	for _, topic := range request.Topics {
		answers := kmsg.OffsetForLeaderEpochResponseTopic{Topic: topic.Topic}
		var refused error
		if !r.Session.May(security.ClusterAction, security.Cluster) {
			refused = r.Session.Authorize(security.Describe, security.Topic(topic.Topic))
		}
		for _, wanted := range topic.Partitions {
			found := replication.EpochEndOffset{Epoch: -1, EndOffset: -1}
			partition, err := h.Replicas.Partition(metadata.TopicPartition{Topic: topic.Topic, Partition: wanted.Partition})
			err = cmp.Or(refused, err)
			if err == nil {
				found, err = partition.EndOfEpoch(wanted.LeaderEpoch, wanted.CurrentLeaderEpoch)
			}
			answers.Partitions = append(answers.Partitions, kmsg.OffsetForLeaderEpochResponseTopicPartition{
				Partition: wanted.Partition, ErrorCode: wire.Code(err), LeaderEpoch: found.Epoch, EndOffset: found.EndOffset,
			})
		}
		response.Topics = append(response.Topics, answers)
	}
	r.Reply(response)
}
