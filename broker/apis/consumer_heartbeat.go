package apis

import (
	"strings"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/apis/fields"
	"glassbroker/broker/groups/consumer"
	"glassbroker/broker/metadata"
	"glassbroker/broker/security"
	"glassbroker/broker/threads"
	"glassbroker/broker/wire"
)

func (h *Handlers) consumerProtocolTable() []API { return []API{row(0, 1, h.consumerGroupHeartbeat)} }

// consumerGroupHeartbeat is the one request of group.protocol=consumer. It parks
// only while the group's records are being replicated.
//
// Version 1 adds regular expressions, and has the client make up its own member id.
func (h *Handlers) consumerGroupHeartbeat(r *threads.Request, request *kmsg.ConsumerGroupHeartbeatRequest) {
	h.Groups.ConsumerHeartbeat(request.Group, decodeConsumerHeartbeat(r, request), func(result consumer.Response, err error) {
		r.Reply(encodeConsumerHeartbeat(result, err))
	})
}

func decodeConsumerHeartbeat(r *threads.Request, request *kmsg.ConsumerGroupHeartbeatRequest) consumer.Request {
	heartbeat := consumer.Request{MemberID: request.MemberID, Epoch: request.MemberEpoch, Changes: consumer.Changes{
		InstanceID: request.InstanceID, RackID: request.RackID, ClientID: r.ClientID, ClientHost: "/" + r.Client.Addr().Unmap().String(),
		Topics: request.SubscribedTopicNames, Regex: request.SubscribedTopicRegex, Assignor: request.ServerAssignor,
		MaySee: func(topic string) bool { return r.Session.May(security.Describe, security.Topic(topic)) },
	}}
	if request.Version == 0 && heartbeat.Joins() && request.MemberID == "" {
		heartbeat.MemberID = metadata.NewUUID().String()
	}
	if request.RebalanceTimeoutMillis != -1 {
		heartbeat.RebalanceTimeout = new(fields.Milliseconds(request.RebalanceTimeoutMillis))
	}
	if request.Topics != nil {
		heartbeat.Owned = consumer.NewPartitions()
	}
	for _, topic := range request.Topics {
		heartbeat.Owned.Add(topic.TopicID, topic.Partitions)
	}
	return heartbeat
}

func encodeConsumerHeartbeat(result consumer.Response, err error) kmsg.Response {
	response := &kmsg.ConsumerGroupHeartbeatResponse{ErrorCode: wire.Code(err), ErrorMessage: wire.Message(err)}
	if err != nil {
		return response
	}
	response.MemberID = &result.MemberID
	response.MemberEpoch = result.Epoch
	response.HeartbeatIntervalMillis = int32(result.Interval.Milliseconds())
	if result.Assignment != nil {
		response.Assignment = &kmsg.ConsumerGroupHeartbeatResponseAssignment{}
	}
	for _, topic := range result.Assignment.ByTopic() {
		response.Assignment.Topics = append(response.Assignment.Topics,
			kmsg.ConsumerGroupHeartbeatResponseAssignmentTopic{TopicID: topic.TopicID, Partitions: topic.Partitions})
	}
	return response
}

// isOfOtherGroups picks out the APIs of the two kinds of group that are left out.
func isOfOtherGroups(key int16) bool {
	name := kmsg.NameForKey(key)
	return strings.Contains(name, "Share") || strings.HasPrefix(name, "StreamsGroup")
}
