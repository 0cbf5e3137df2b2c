package control

import (
	"cmp"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/apis/fields"
	"glassbroker/broker/controller"
	"glassbroker/broker/metadata"
	"glassbroker/broker/security"
	"glassbroker/broker/wire"
)

// CreateTopics runs on the active controller. Each topic succeeds or fails alone.
//
// Version 4 allows -1 for the defaults, 5 returns the settings, and 7 the id.
func (h *Admin) CreateTopics(c Caller, request *kmsg.CreateTopicsRequest) {
	errs := make([]error, len(request.Topics))
	repeated := fields.Repeats(request.Topics, func(topic kmsg.CreateTopicsRequestTopic) string { return topic.Topic })
	var after *metadata.Image
	h.decideMany(len(request.Topics), func(d *controller.Decision) {
		for i, asked := range request.Topics {
			if c.Session.AuthorizeTopic(security.Create, asked.Topic) != nil {
				errs[i] = wire.Errorf(kerr.TopicAuthorizationFailed, "Authorization failed.")
				continue
			}
			topic, err := newTopic(asked, d.Image.IDFor(asked.Topic, c.newTopicID(asked.Topic)))
			if repeated[asked.Topic] {
				err = wire.Errorf(kerr.InvalidRequest, "Duplicate topic name.")
			}
			if errs[i] = err; err == nil {
				errs[i] = d.CreateTopic(topic)
			}
		}
		if after = d.Image; request.ValidateOnly {
			d.Discard()
		}
	}, func(uncommitted error) {
		response := request.ResponseKind().(*kmsg.CreateTopicsResponse)
		for i, asked := range request.Topics {
			if _, unanswered := repeated[asked.Topic]; unanswered {
				delete(repeated, asked.Topic)
				response.Topics = append(response.Topics, h.createdTopic(c, after, asked.Topic, cmp.Or(uncommitted, errs[i])))
			}
		}
		c.Reply(response)
	})
}

func newTopic(asked kmsg.CreateTopicsRequestTopic, id metadata.UUID) (controller.NewTopic, error) {
	topic := controller.NewTopic{
		Name: asked.Topic, ID: id, Partitions: asked.NumPartitions, ReplicationFactor: asked.ReplicationFactor,
		Assignments: make([][]int32, len(asked.ReplicaAssignment)), Settings: map[string]string{},
	}
	if asked.Topic == "__cluster_metadata" { // its folder is the quorum's
		return topic, wire.Errorf(kerr.InvalidRequest, "Creation of internal topic %s is prohibited.", asked.Topic)
	}
	for _, setting := range asked.Configs {
		if setting.Value == nil {
			return topic, wire.Errorf(kerr.InvalidConfig, "Null value not supported for topic configs: %s", setting.Name)
		}
		topic.Settings[setting.Name] = *setting.Value
	}
	for _, assignment := range asked.ReplicaAssignment {
		index := int(assignment.Partition)
		if index < 0 || index >= len(topic.Assignments) || topic.Assignments[index] != nil {
			return topic, wire.Errorf(kerr.InvalidReplicaAssignment, "partitions should be a consecutive 0-based integer sequence")
		}
		topic.Assignments[index] = assignment.Replicas
	}
	return topic, nil
}

func (h *Admin) createdTopic(c Caller, image *metadata.Image, name string, err error) kmsg.CreateTopicsResponseTopic {
	answer := kmsg.NewCreateTopicsResponseTopic()
	answer.Topic, answer.ErrorCode, answer.ErrorMessage = name, wire.Code(err), wire.Message(err)
	if err != nil {
		answer.Configs = []kmsg.CreateTopicsResponseTopicConfig{}
		return answer
	}
	topic := image.Topics[name]
	answer.TopicID = topic.ID
	if !c.Session.May(security.DescribeConfigs, security.Topic(name)) {
		answer.ConfigErrorCode = kerr.TopicAuthorizationFailed.Code
		answer.Configs = []kmsg.CreateTopicsResponseTopicConfig{}
		return answer
	}
	answer.NumPartitions = int32(len(topic.Partitions))
	answer.ReplicationFactor = int16(len(topic.Partitions[0].Replicas))
	for _, entry := range h.Config.Describe(image, metadata.Resource{Kind: metadata.TopicResource, Name: name}) {
		answer.Configs = append(answer.Configs, kmsg.CreateTopicsResponseTopicConfig{Name: entry.Name, Value: entry.Value, Source: int8(entry.Source)})
	}
	return answer
}
