package control

import (
	"cmp"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/apis/fields"
	"glassbroker/broker/controller"
	"glassbroker/broker/metadata"
	"glassbroker/broker/security"
	"glassbroker/broker/wire"
)

// DeleteTopics runs on the active controller. Version 6 can name a topic by id,
// which cannot hit a later topic of the same name.
func (h *Admin) DeleteTopics(c Caller, request *kmsg.DeleteTopicsRequest) {
	topics := slices.Clone(request.Topics)
	for _, name := range request.TopicNames {
		topics = append(topics, kmsg.DeleteTopicsRequestTopic{Topic: &name})
	}
	errs := make([]error, len(topics))
	identity := func(topic kmsg.DeleteTopicsRequestTopic) [2]any {
		return [2]any{fields.Text(topic.Topic), topic.TopicID}
	}
	repeatedAsGiven := fields.Repeats(topics, identity)
	h.Decide(func(d *controller.Decision) {
		// Look all of them up first: one topic may be given by name and again by id.
		for i, asked := range topics {
			if repeatedAsGiven[identity(asked)] {
				continue // and is refused below, in the words of the request
			}
			var topic *metadata.Topic
			if topic, errs[i] = h.topicToDelete(c.Session, d.Image, asked, request.Version); errs[i] == nil {
				topics[i].Topic, topics[i].TopicID = &topic.Name, topic.ID
			}
		}
		repeated := fields.Repeats(topics, identity)
		for i, topic := range topics {
			if repeated[identity(topic)] {
				errs[i] = wire.Errorf(kerr.InvalidRequest, "Duplicate topic name.")
			} else if errs[i] == nil {
				d.DeleteTopic(d.Image.Topics[*topic.Topic])
			}
		}
	}, func(uncommitted error) {
		response := request.ResponseKind().(*kmsg.DeleteTopicsResponse)
		answered := map[[2]any]bool{}
		for i, topic := range topics {
			if err := cmp.Or(uncommitted, errs[i]); !answered[identity(topic)] {
				answered[identity(topic)] = true
				response.Topics = append(response.Topics, kmsg.DeleteTopicsResponseTopic{
					Topic: topic.Topic, TopicID: topic.TopicID, ErrorCode: wire.Code(err), ErrorMessage: wire.Message(err),
				})
			}
		}
		c.Reply(response)
	})
}

func (h *Admin) topicToDelete(s *security.Session, image *metadata.Image, asked kmsg.DeleteTopicsRequestTopic, version int16,
) (*metadata.Topic, error) {
	byID := asked.TopicID != [16]byte{}
	name, err := fields.TopicName(image, fields.Text(asked.Topic), asked.TopicID, byID)
	mayKnow := s.May(security.Describe, security.Topic(name)) || s.May(security.Delete, security.Cluster)
	switch {
	case !h.Config.DeleteTopicEnable && version < 3:
		return nil, kerr.InvalidRequest
	case !h.Config.DeleteTopicEnable:
		return nil, kerr.TopicDeletionDisabled
	case byID == (asked.Topic != nil):
		return nil, wire.Errorf(kerr.InvalidRequest, "Give either a topic's name or its id.")
	case err != nil:
		return nil, err
	case image.Topics[name] == nil && mayKnow:
		return nil, kerr.UnknownTopicOrPartition
	}
	return image.Topics[name], s.AuthorizeTopic(security.Delete, name) // Delete implies Describe, so a missing topic is refused
}
