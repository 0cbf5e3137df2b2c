package fields

import (
	"slices"
	"strconv"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/config"
	"glassbroker/broker/metadata"
	"glassbroker/broker/security"
	"glassbroker/broker/wire"
)

// Text reads a nullable string, with null as empty.
func Text(text *string) string {
	if text == nil {
		return ""
	}
	return *text
}

// MessageOrEmpty is wire.Message for the responses in which Kafka leaves the message of
// a success empty, and not null.
func MessageOrEmpty(err error) *string { return new(Text(wire.Message(err))) }

// TopicName resolves a topic that newer versions of a request give by id.
func TopicName(image *metadata.Image, name string, id metadata.UUID, byID bool) (string, error) {
	if !byID {
		return name, nil
	}
	if topic := image.TopicByID(id); topic != nil {
		return topic.Name, nil
	}
	return "", kerr.UnknownTopicID
}

// Milliseconds reads a length of time.
func Milliseconds(count int32) time.Duration { return time.Duration(count) * time.Millisecond }

// MissingTopic is the error for a topic that the cluster does not have.
func MissingTopic(name string) error {
	if err := config.CheckTopicName(name); err != nil {
		return err
	}
	return kerr.UnknownTopicOrPartition
}

// ControllerID is where admin clients should send their requests. Every broker
// forwards those, so naming this one is as good as any, and it is surely alive.
func ControllerID(image *metadata.Image, self int32) int32 {
	if alive := image.AliveBrokers(); !image.Alive(self) && len(alive) > 0 {
		return alive[0].ID
	}
	return self
}

// Offline is the replicas whose brokers are not alive.
func Offline(image *metadata.Image, state metadata.Partition) []int32 {
	return slices.DeleteFunc(slices.Clone(state.Replicas), image.Alive)
}

// Rack is null for a broker that has none.
func Rack(broker metadata.Broker) *string {
	if broker.Rack == "" {
		return nil
	}
	return &broker.Rack
}

// ConfigResource finds what a request names. A broker with no name is all of them.
func ConfigResource(image *metadata.Image, kind kmsg.ConfigResourceType, name string) (metadata.Resource, error) {
	switch kind {
	case kmsg.ConfigResourceTypeTopic:
		err := config.CheckTopicName(name)
		if err == nil && image.Topics[name] == nil {
			err = wire.Errorf(kerr.UnknownTopicOrPartition, "The topic '%s' does not exist.", name)
		}
		return metadata.Resource{Kind: metadata.TopicResource, Name: name}, err
	case kmsg.ConfigResourceTypeBroker:
		if name == "" {
			return metadata.Resource{Kind: metadata.BrokerResource, Default: true}, nil
		}
		id, err := strconv.ParseInt(name, 10, 32)
		if _, registered := image.Brokers[int32(id)]; err != nil || !registered {
			return metadata.Resource{}, wire.Errorf(kerr.InvalidRequest, "No broker has the id %s", name)
		}
		return metadata.Resource{Kind: metadata.BrokerResource, Name: strconv.Itoa(int(id))}, nil
	case kmsg.ConfigResourceTypeGroupConfig:
		if name == "" {
			return metadata.Resource{}, wire.Errorf(kerr.InvalidRequest, "A group must be named: the defaults are settings of brokers.")
		}
		return metadata.Resource{Kind: metadata.GroupResource, Name: name}, nil
	case kmsg.ConfigResourceTypeBrokerLogger:
		return metadata.Resource{}, wire.Errorf(kerr.InvalidRequest, "Log levels cannot be changed: this broker logs every event")
	}
	return metadata.Resource{}, wire.Errorf(kerr.InvalidRequest, "Unsupported resource type: %v. Topics, brokers and groups have settings here", kind)
}

// UnknownOperations is what a response says when the allowed ones were not worked out.
const UnknownOperations = -1 << 31

// AllowedTopic is TopicName for a client that must be allowed an operation on the topic. It is
// refused by name whether or not the topic exists, so the answer gives nothing away.
func AllowedTopic(s *security.Session, operation security.Operation, image *metadata.Image,
	name string, id metadata.UUID, byID bool,
) (string, error) {
	name, err := TopicName(image, name, id, byID)
	if err != nil {
		return name, err
	}
	return name, s.Authorize(operation, security.Topic(name))
}
