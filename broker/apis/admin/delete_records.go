package admin

import (
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/apis/fields"
	"glassbroker/broker/metadata"
	"glassbroker/broker/replication"
	"glassbroker/broker/threads"
	"glassbroker/broker/wire"
)

// DeleteRecords drops everything before an offset. A log can lose only its
// beginning: there is no way to delete a record from the middle.
func (h *Handlers) DeleteRecords(r *threads.Request, request *kmsg.DeleteRecordsRequest) {
	var deletions []*replication.Deletion
	for _, topic := range request.Topics {
		for _, wanted := range topic.Partitions {
			tp := metadata.TopicPartition{Topic: topic.Topic, Partition: wanted.Partition}
			deletions = append(deletions, &replication.Deletion{TopicPartition: tp, Before: wanted.Offset})
		}
	}
	giveUp := h.Replicas.DeleteRecords(deletions, fields.Milliseconds(request.TimeoutMillis), func() {
		response := &kmsg.DeleteRecordsResponse{}
		for _, topic := range request.Topics {
			answers := kmsg.DeleteRecordsResponseTopic{Topic: topic.Topic}
			for _, deletion := range deletions[:len(topic.Partitions)] {
				answers.Partitions = append(answers.Partitions, kmsg.DeleteRecordsResponseTopicPartition{
					Partition: deletion.Partition, LowWatermark: deletion.LowWatermark, ErrorCode: wire.Code(deletion.Err),
				})
			}
			response.Topics, deletions = append(response.Topics, answers), deletions[len(topic.Partitions):]
		}
		r.Reply(response)
	})
	r.IfAbandoned(giveUp)
}
