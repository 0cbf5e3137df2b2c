package apis

import (
	"cmp"
	"errors"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/apis/fields"
	"glassbroker/broker/logs"
	"glassbroker/broker/metadata"
	"glassbroker/broker/replication"
	"glassbroker/broker/security"
	"glassbroker/broker/threads"
	"glassbroker/broker/wire"
)

// The times that ask about tiered storage. Without it every record is local.
const (
	earliestLocal         = -4
	latestTiered          = -5
	earliestPendingUpload = -6
)

// firstVersionOf has each time that is not a time, and the version that added it.
var firstVersionOf = map[int64]int16{
	replication.Latest: 0, replication.Earliest: 0, replication.MaxTimestamp: 7,
	earliestLocal: 8, latestTiered: 9, earliestPendingUpload: 11,
}

// Who asks, if it is not a follower with its own id.
const (
	consumerReplicaID  = -1
	debuggingReplicaID = -2 // a tool that compares replicas, and so may ask a follower
)

// listOffsets turns "earliest", "latest" or a time into an offset. It is all that
// a broker sees of auto.offset.reset.
//
// Version 4 adds leader epochs, 5 an error for a leader that is not sure yet, and
// 7 the record with the greatest timestamp. Later ones are for tiered storage.
func (h *Handlers) listOffsets(r *threads.Request, request *kmsg.ListOffsetsRequest) {
	response := &kmsg.ListOffsetsResponse{}
	for _, topic := range mergeTopics(request.Topics) {
		answers := kmsg.ListOffsetsResponseTopic{Topic: topic.Topic}
		repeated := fields.Repeats(topic.Partitions, func(p kmsg.ListOffsetsRequestTopicPartition) int32 { return p.Partition })
		answered := fields.Seen[int32]{}
		refused := r.Session.Authorize(security.Describe, security.Topic(topic.Topic))
		for _, wanted := range topic.Partitions {
			if answered.Again(wanted.Partition) {
				continue
			}
			found, err := replication.NotFound, cmp.Or[error](refused, kerr.InvalidRequest)
			if refused == nil && !repeated[wanted.Partition] {
				found, err = h.findOffset(request, topic.Topic, wanted)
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

// mergeTopics joins the entries of a topic that is named more than once.
func mergeTopics(topics []kmsg.ListOffsetsRequestTopic) (merged []kmsg.ListOffsetsRequestTopic) {
	places := map[string]int{}
	for _, topic := range topics {
		place, named := places[topic.Topic]
		if !named {
			place = len(merged)
			places[topic.Topic] = place
			merged = append(merged, kmsg.ListOffsetsRequestTopic{Topic: topic.Topic})
		}
		merged[place].Partitions = append(merged[place].Partitions, topic.Partitions...)
	}
	return merged
}

func (h *Handlers) findOffset(
	request *kmsg.ListOffsetsRequest, topic string, wanted kmsg.ListOffsetsRequestTopicPartition,
) (logs.Found, error) {
	first, known := firstVersionOf[wanted.Timestamp]
	if wanted.Timestamp < 0 && (!known || request.Version < first) {
		return replication.NotFound, kerr.UnsupportedVersion
	}
	partition, err := h.Replicas.Partition(metadata.TopicPartition{Topic: topic, Partition: wanted.Partition})
	if err != nil {
		return replication.NotFound, err
	}
	switch wanted.Timestamp {
	case earliestLocal:
		wanted.Timestamp = replication.Earliest
	case latestTiered, earliestPendingUpload:
		wanted.Timestamp = replication.Earliest
		_, err = offsetIn(partition, request, wanted) // only to be refused where any other time would be
		return replication.NotFound, err
	}
	return offsetIn(partition, request, wanted)
}

func offsetIn(
	partition *replication.Partition, request *kmsg.ListOffsetsRequest, wanted kmsg.ListOffsetsRequestTopicPartition,
) (logs.Found, error) {
	if request.ReplicaID != consumerReplicaID {
		return partition.UncommittedOffsetAt(wanted.Timestamp, wanted.CurrentLeaderEpoch, request.ReplicaID == debuggingReplicaID)
	}
	found, err := partition.OffsetAt(wanted.Timestamp, wanted.CurrentLeaderEpoch)
	if err == nil && request.IsolationLevel == readCommitted {
		found = partition.Stable(found, wanted.Timestamp)
	}
	if errors.Is(err, kerr.OffsetNotAvailable) && request.Version < 5 {
		err = kerr.LeaderNotAvailable
	}
	return found, err
}
