package admin

import (
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/apis/fields"
	"glassbroker/broker/metadata"
	"glassbroker/broker/replication"
	"glassbroker/broker/security"
	"glassbroker/broker/threads"
	"glassbroker/broker/wire"
)

// DeleteRecords drops everything before an offset. A log can lose only its
// beginning: there is no way to delete a record from the middle.
func (h *Handlers) DeleteRecords(r *threads.Request, request *kmsg.DeleteRecordsRequest) {
	before := map[metadata.TopicPartition]int64{} // as in Kafka, the last mention of a partition counts
	for _, topic := range request.Topics {
		for _, wanted := range topic.Partitions {
			before[metadata.TopicPartition{Topic: topic.Topic, Partition: wanted.Partition}] = wanted.Offset
		}
	}
	var deletions, allowed []*replication.Deletion
	for _, tp := range slices.SortedFunc(maps.Keys(before), metadata.TopicPartition.Compare) {
		deletion := &replication.Deletion{TopicPartition: tp, Before: before[tp]}
		deletions = append(deletions, deletion)
		deletion.Err = r.Session.Authorize(security.Delete, security.Topic(tp.Topic))
		if deletion.Err != nil {
			deletion.LowWatermark = -1
			continue
		}
		allowed = append(allowed, deletion)
	}
	giveUp := h.Replicas.DeleteRecords(allowed, fields.Milliseconds(request.TimeoutMillis), func() {
		r.Reply(encodeDeletions(deletions))
	})
	r.IfAbandoned(giveUp)
}

func encodeDeletions(deletions []*replication.Deletion) kmsg.Response {
	response := &kmsg.DeleteRecordsResponse{}
	for i, deletion := range deletions {
		if i == 0 || deletions[i-1].Topic != deletion.Topic {
			response.Topics = append(response.Topics, kmsg.DeleteRecordsResponseTopic{Topic: deletion.Topic})
		}
		topic := &response.Topics[len(response.Topics)-1]
		topic.Partitions = append(topic.Partitions, kmsg.DeleteRecordsResponseTopicPartition{
			Partition: deletion.Partition, LowWatermark: deletion.LowWatermark, ErrorCode: wire.Code(deletion.Err),
		})
	}
	return response
}
