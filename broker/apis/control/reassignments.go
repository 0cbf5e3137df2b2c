package control

import (
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/controller"
	"glassbroker/broker/metadata"
	"glassbroker/broker/wire"
)

// AlterPartitionReassignments runs on the active controller. It starts a move, or
// cancels one where the replicas are null, and does not wait for any data.
//
// Version 1 can forbid a change of replication factor.
func (h *Admin) AlterPartitionReassignments(c Caller, request *kmsg.AlterPartitionAssignmentsRequest) {
	response := request.ResponseKind().(*kmsg.AlterPartitionAssignmentsResponse)
	response.AllowReplicationFactorChange = request.AllowReplicationFactorChange
	if len(request.Topics) == 0 {
		response.ErrorMessage = new("") // as in Kafka
	}
	h.Decide(func(d *controller.Decision) {
		for _, topic := range request.Topics {
			answers := kmsg.AlterPartitionAssignmentsResponseTopic{Topic: topic.Topic}
			for _, move := range topic.Partitions {
				tp := metadata.TopicPartition{Topic: topic.Topic, Partition: move.Partition}
				var err error
				if move.Replicas == nil {
					err = d.CancelReassignment(tp)
				} else {
					err = d.Reassign(tp, move.Replicas, request.AllowReplicationFactorChange)
				}
				answers.Partitions = append(answers.Partitions, kmsg.AlterPartitionAssignmentsResponseTopicPartition{
					Partition: move.Partition, ErrorCode: wire.Code(err), ErrorMessage: wire.Message(err),
				})
			}
			response.Topics = append(response.Topics, answers)
		}
	}, func(uncommitted error) {
		if uncommitted != nil {
			response.Topics, response.ErrorCode, response.ErrorMessage = nil, wire.Code(uncommitted), wire.Message(uncommitted)
		}
		c.Reply(response)
	})
}

// ListPartitionReassignments lists the moves that have not finished.
func (h *Admin) ListPartitionReassignments(c Caller, request *kmsg.ListPartitionReassignmentsRequest) {
	response := request.ResponseKind().(*kmsg.ListPartitionReassignmentsResponse)
	wanted := func(tp metadata.TopicPartition) bool {
		return request.Topics == nil || slices.ContainsFunc(request.Topics, func(topic kmsg.ListPartitionReassignmentsRequestTopic) bool {
			return topic.Topic == tp.Topic && slices.Contains(topic.Partitions, tp.Partition)
		})
	}
	h.Decide(func(d *controller.Decision) {
		for tp, state := range d.Image.Partitions() {
			if !state.Reassigning() || !wanted(tp) {
				continue
			}
			if last := len(response.Topics) - 1; last < 0 || response.Topics[last].Topic != tp.Topic {
				response.Topics = append(response.Topics, kmsg.ListPartitionReassignmentsResponseTopic{Topic: tp.Topic})
			}
			topic := &response.Topics[len(response.Topics)-1]
			topic.Partitions = append(topic.Partitions, kmsg.ListPartitionReassignmentsResponseTopicPartition{
				Partition: tp.Partition, Replicas: state.Replicas, AddingReplicas: state.Adding, RemovingReplicas: state.Removing,
			})
		}
	}, func(err error) {
		response.ErrorCode, response.ErrorMessage = wire.Code(err), wire.Message(err)
		c.Reply(response)
	})
}
