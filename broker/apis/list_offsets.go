package apis

import (
	"errors"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/apis/fields"
	"glassbroker/broker/logs"
	"glassbroker/broker/metadata"
	"glassbroker/broker/replication"
	"glassbroker/broker/threads"
	"glassbroker/broker/wire"
)

// listOffsets turns "earliest", "latest" or a time into an offset. It is all that
// a broker sees of auto.offset.reset.
//
// Version 4 adds leader epochs, 5 an error for a leader that is not sure yet, and
// 7 the record with the greatest timestamp. Later ones are for tiered storage.
func (h *Handlers) listOffsets(r *threads.Request, request *kmsg.ListOffsetsRequest) {
	response := &kmsg.ListOffsetsResponse{}
	named := fields.Seen[metadata.TopicPartition]{} // the topic may be repeated too
	for _, topic := range request.Topics {
		answers := kmsg.ListOffsetsResponseTopic{Topic: topic.Topic}
		repeated := fields.Repeats(topic.Partitions, func(p kmsg.ListOffsetsRequestTopicPartition) int32 { return p.Partition })
		for _, wanted := range topic.Partitions {
			found, err := replication.NotFound, error(kerr.InvalidRequest)
			if !repeated[wanted.Partition] && !named.Again(metadata.TopicPartition{Topic: topic.Topic, Partition: wanted.Partition}) {
				found, err = h.findOffset(topic.Topic, wanted, request.Version)
			}
			answers.Partitions = append(answers.Partitions, kmsg.ListOffsetsResponseTopicPartition{
				Partition: wanted.Partition, ErrorCode: wire.Code(err),
				Offset: found.Offset, Timestamp: found.Timestamp, LeaderEpoch: found.LeaderEpoch,
			})
		}
		response.Topics = append(response.Topics, answers)
	}
	r.Reply(response)
}

func (h *Handlers) findOffset(topic string, wanted kmsg.ListOffsetsRequestTopicPartition, version int16) (logs.Found, error) {
	if wanted.Timestamp < replication.MaxTimestamp || wanted.Timestamp == replication.MaxTimestamp && version < 7 {
		return replication.NotFound, kerr.UnsupportedVersion
	}
	partition, err := h.Replicas.Partition(metadata.TopicPartition{Topic: topic, Partition: wanted.Partition})
	if err != nil {
		return replication.NotFound, err
	}
	found, err := partition.OffsetAt(wanted.Timestamp, wanted.CurrentLeaderEpoch)
	if errors.Is(err, kerr.OffsetNotAvailable) && version < 5 {
		err = kerr.LeaderNotAvailable
	}
	return found, err
}
