package admin

import (
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/apis/fields"
	"glassbroker/broker/groups/consumer"
	"glassbroker/broker/metadata"
	"glassbroker/broker/security"
	"glassbroker/broker/threads"
	"glassbroker/broker/wire"
)

// ConsumerGroupDescribe shows a group of the consumer protocol: its epochs, and what each member
// has and should have. A tool that is told GROUP_ID_NOT_FOUND tries DescribeGroups next.
//
// Version 1 says which protocol each member speaks.
func (h *Handlers) ConsumerGroupDescribe(r *threads.Request, request *kmsg.ConsumerGroupDescribeRequest) {
	response := &kmsg.ConsumerGroupDescribeResponse{}
	image := h.Image()
	for _, id := range fields.Distinct(request.Groups) {
		group, err := h.describeConsumerGroup(r.Session, image, id)
		described := kmsg.NewConsumerGroupDescribeResponseGroup()
		described.Group = id
		described.ErrorCode, described.ErrorMessage = wire.Code(err), wire.Message(err)
		described.State, described.AssignorName = group.State, group.Assignor
		described.Epoch, described.AssignmentEpoch = group.Epoch, group.AssignmentEpoch
		if request.IncludeAuthorizedOperations && err == nil {
			described.AuthorizedOperations = r.Session.Operations(security.Group(id))
		}
		for _, m := range group.Members {
			described.Members = append(described.Members, describedConsumer(image, m))
		}
		response.Groups = append(response.Groups, described)
	}
	r.Reply(response)
}

// describeConsumerGroup shows nothing of a group that reads a topic which the client may not see.
func (h *Handlers) describeConsumerGroup(s *security.Session, image *metadata.Image, id string) (consumer.Description, error) {
	if err := s.Authorize(security.Describe, security.Group(id)); err != nil {
		return consumer.Description{}, err
	}
	group, err := h.Groups.DescribeConsumerGroup(id)
	for _, m := range group.Members {
		for _, part := range slices.Concat(m.Owned.ByTopic(), m.Target.ByTopic()) {
			topic := image.TopicByID(part.TopicID)
			if topic == nil {
				continue
			}
			if err := s.Authorize(security.Describe, security.Topic(topic.Name)); err != nil {
				return consumer.Description{}, err
			}
		}
	}
	return group, err
}

func describedConsumer(image *metadata.Image, m consumer.MemberDescription) kmsg.ConsumerGroupDescribeResponseGroupMember {
	const classicMember, consumerMember = 0, 1
	described := kmsg.ConsumerGroupDescribeResponseGroupMember{
		MemberID: m.ID, InstanceID: m.InstanceID, RackID: m.RackID, MemberEpoch: m.Epoch, ClientID: m.ClientID, ClientHost: m.ClientHost,
		SubscribedTopics: m.Topics, SubscribedTopicRegex: &m.Regex, MemberType: consumerMember,
		Assignment: describedAssignment(image, m.Owned), TargetAssignment: describedAssignment(image, m.Target),
	}
	if m.Classic != nil {
		described.MemberType = classicMember
	}
	return described
}

// describedAssignment leaves out a topic that has been deleted.
func describedAssignment(image *metadata.Image, partitions consumer.Partitions) (assignment kmsg.Assignment) {
	for _, part := range partitions.ByTopic() {
		topic := image.TopicByID(part.TopicID)
		if topic != nil {
			assignment.TopicPartitions = append(assignment.TopicPartitions,
				kmsg.AssignmentTopicPartition{TopicID: topic.ID, Topic: topic.Name, Partitions: part.Partitions})
		}
	}
	return assignment
}
