package apis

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

// Version 0 of Metadata asks for all topics with an empty list, later ones with null.
// 4 lets a client decline automatic creation, 7 adds leader epochs, 10 gives topic ids,
// and 12 lets a client ask by them.

func (h *Handlers) newMetadataResponse(
	r *threads.Request, image *metadata.Image, request *kmsg.MetadataRequest,
) *kmsg.MetadataResponse {
	response := kmsg.NewPtrMetadataResponse()
	response.ClusterID, response.ControllerID = &image.ClusterID, fields.ControllerID(image, h.Config.NodeID)
	if request.IncludeClusterAuthorizedOperations {
		response.AuthorizedOperations = r.Session.Operations(security.Cluster)
	}
	return response
}

func encodeBroker(broker metadata.Broker, endpoint metadata.Endpoint) kmsg.MetadataResponseBroker {
	return kmsg.MetadataResponseBroker{NodeID: broker.ID, Host: endpoint.Host, Port: endpoint.Port, Rack: fields.Rack(broker)}
}

func hasID(topic kmsg.MetadataRequestTopic) bool { return topic.TopicID != [16]byte{} }

// declineTopicIDs responds to a request that asks by id, in a version that has the
// field and not the feature.
func declineTopicIDs(r *threads.Request, request *kmsg.MetadataRequest) (declined bool) {
	needsIDs := func(topic kmsg.MetadataRequestTopic) bool { return hasID(topic) || topic.Topic == nil }
	if request.Version >= 12 || !slices.ContainsFunc(request.Topics, needsIDs) {
		return false
	}
	response := kmsg.NewPtrMetadataResponse()
	for _, topic := range request.Topics {
		refused := kmsg.NewMetadataResponseTopic()
		refused.Topic, refused.TopicID = new(fields.Text(topic.Topic)), topic.TopicID
		refused.ErrorCode = kerr.InvalidRequest.Code
		response.Topics = append(response.Topics, refused)
	}
	r.Reply(response)
	return true
}

// wantedTopics returns each topic that the request asks about, once.
// Asking for all gives those that the client may know of.
func wantedTopics(r *threads.Request, image *metadata.Image, request *kmsg.MetadataRequest) []kmsg.MetadataRequestTopic {
	wanted := request.Topics
	if wanted == nil || request.Version == 0 && len(wanted) == 0 {
		for _, name := range image.TopicNames() {
			if r.Session.May(security.Describe, security.Topic(name)) {
				wanted = append(wanted, kmsg.MetadataRequestTopic{Topic: &name})
			}
		}
	}
	if slices.ContainsFunc(wanted, hasID) { // Kafka then ignores the names
		wanted = slices.DeleteFunc(wanted, func(topic kmsg.MetadataRequestTopic) bool { return !hasID(topic) })
	}
	ids, names := fields.Seen[metadata.UUID]{}, fields.Seen[string]{}
	return slices.DeleteFunc(wanted, func(topic kmsg.MetadataRequestTopic) bool {
		if hasID(topic) {
			return ids.Again(topic.TopicID)
		}
		return names.Again(fields.Text(topic.Topic))
	})
}

func (h *Handlers) topicMetadata(r *threads.Request, request *kmsg.MetadataRequest, image *metadata.Image,
	asked kmsg.MetadataRequestTopic,
) kmsg.MetadataResponseTopic {
	answer := kmsg.NewMetadataResponseTopic()
	name, err := fields.AllowedTopic(r.Session, security.Describe, image, fields.Text(asked.Topic), asked.TopicID, hasID(asked))
	if err != nil {
		if !hasID(asked) {
			answer.Topic = &name
		}
		answer.TopicID, answer.ErrorCode = asked.TopicID, wire.Code(err)
		return answer
	}
	answer.Topic, answer.IsInternal = &name, image.IsInternal(name)
	if request.IncludeTopicAuthorizedOperations {
		answer.AuthorizedOperations = r.Session.Operations(security.Topic(name))
	}
	topic := image.Topics[name]
	if topic == nil {
		// Only a producer that looks for its coordinator makes the topic of transactions.
		if h.Config.AutoCreateTopics && name != image.TransactionsTopic() && (request.Version < 4 || request.AllowAutoTopicCreation) {
			answer.ErrorCode = wire.Code(h.createIfAllowed(r, name))
		} else {
			answer.ErrorCode = wire.Code(fields.MissingTopic(name))
		}
		return answer
	}
	answer.TopicID = topic.ID
	answer.Partitions = partitionMetadata(image, topic, r.Listener)
	return answer
}

func (h *Handlers) createIfAllowed(r *threads.Request, name string) error {
	if err := r.Session.AuthorizeTopic(security.Create, name); err != nil {
		return err
	}
	return h.autoCreate(name)
}
