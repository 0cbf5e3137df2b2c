package admin

import (
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/apis/fields"
	"glassbroker/broker/metadata"
	"glassbroker/broker/security"
	"glassbroker/broker/threads"
	"glassbroker/broker/wire"
)

const maxPartitionsInPage = 2000

// DescribeTopicPartitions is Metadata in pages, for kafka-topics.sh --describe. It
// never creates a topic.
func (h *Handlers) DescribeTopicPartitions(r *threads.Request, request *kmsg.DescribeTopicPartitionsRequest) {
	image := h.Image()
	isHidden := func(name string) bool { return !r.Session.May(security.Describe, security.Topic(name)) }
	names := slices.DeleteFunc(image.TopicNames(), isHidden)
	if len(request.Topics) > 0 {
		names = nil
		for _, topic := range request.Topics {
			names = append(names, topic.Topic)
		}
		slices.Sort(names)
	}
	var cursor kmsg.DescribeTopicPartitionsRequestCursor
	if request.Cursor != nil {
		cursor = *request.Cursor
	}
	badCursor := cursor.Partition < 0 || request.Cursor != nil && len(request.Topics) > 0 && !slices.Contains(names, cursor.Topic)

	response := &kmsg.DescribeTopicPartitionsResponse{}
	room := int(max(1, min(request.ResponsePartitionLimit, maxPartitionsInPage)))
	for _, name := range slices.Compact(names) {
		answer := kmsg.DescribeTopicPartitionsResponseTopic{Topic: &name}
		answer.AuthorizedOperations = r.Session.Operations(security.Topic(name))
		refused := r.Session.Authorize(security.Describe, security.Topic(name))
		switch topic := image.Topics[name]; {
		case badCursor:
			answer.ErrorCode = kerr.InvalidRequest.Code
			answer.AuthorizedOperations = fields.UnknownOperations
		case refused != nil && name >= cursor.Topic:
			answer.ErrorCode = wire.Code(refused)
			answer.AuthorizedOperations = fields.UnknownOperations
		case name < cursor.Topic || response.NextCursor != nil:
			continue
		case room == 0:
			response.NextCursor = &kmsg.DescribeTopicPartitionsResponseNextCursor{Topic: name}
			continue
		case topic == nil:
			answer.ErrorCode = wire.Code(fields.MissingTopic(name))
		default:
			from := 0
			if name == cursor.Topic {
				from = min(int(cursor.Partition), len(topic.Partitions))
			}
			to := min(from+room, len(topic.Partitions))
			room -= to - from
			answer.TopicID = topic.ID
			answer.IsInternal = image.IsInternal(name)
			answer.Partitions = describePartitions(image, topic, from, to)
			if to < len(topic.Partitions) {
				response.NextCursor = &kmsg.DescribeTopicPartitionsResponseNextCursor{Topic: name, Partition: int32(to)}
			}
		}
		response.Topics = append(response.Topics, answer)
	}
	r.Reply(response)
}

func describePartitions(image *metadata.Image, topic *metadata.Topic, from, to int) (page []kmsg.DescribeTopicPartitionsResponseTopicPartition) {
	for i, state := range topic.Partitions[from:to] {
		page = append(page, kmsg.DescribeTopicPartitionsResponseTopicPartition{
			Partition: int32(from + i), LeaderID: state.Leader, LeaderEpoch: state.LeaderEpoch,
			Replicas: state.Replicas, ISR: state.ISR, OfflineReplicas: fields.Offline(image, state),
			// Null would say that this broker has no ELR at all.
			EligibleLeaderReplicas: append([]int32{}, state.ELR...), LastKnownELR: append([]int32{}, state.LastKnownELR...),
		})
	}
	return page
}
