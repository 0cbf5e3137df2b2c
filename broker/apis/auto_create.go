package apis

import (
	"errors"
	"strconv"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
)

// autoCreate asks the controller for a topic that a client has merely mentioned.
// It does not wait: the client is told that there is no such topic, and finds it
// when it asks again. That is the warning every first producer prints.
//
// In Kafka: AutoTopicCreationManager. Labs 1 and 6.
func (s *Server) autoCreate(name string) error {
	missing := missingTopic(name)
	if !errors.Is(missing, kerr.UnknownTopicOrPartition) {
		return missing
	}
	if _, underWay := s.creating.LoadOrStore(name, nil); underWay {
		return missing
	}
	topic := s.automaticTopic(name)
	request := &kmsg.CreateTopicsRequest{Version: 7, Topics: []kmsg.CreateTopicsRequestTopic{topic}}
	s.askController(request, func(response kmsg.Response, err error) {
		defer s.creating.Delete(name)
		if err == nil {
			s.explainAutoCreation(topic, response.(*kmsg.CreateTopicsResponse).Topics[0])
		}
	})
	return missing
}

func (s *Server) automaticTopic(name string) kmsg.CreateTopicsRequestTopic {
	if name != metadata.OffsetsTopic {
		return kmsg.CreateTopicsRequestTopic{Topic: name, NumPartitions: s.Config.NumPartitions, ReplicationFactor: s.Config.DefaultReplicationFactor}
	}
	return kmsg.CreateTopicsRequestTopic{
		Topic: name, NumPartitions: s.Config.OffsetsTopicPartitions, ReplicationFactor: s.Config.OffsetsTopicReplicationFactor,
		Configs: []kmsg.CreateTopicsRequestTopicConfig{
			{Name: "cleanup.policy", Value: new("compact")},
			{Name: "compression.type", Value: new("producer")},
			{Name: "segment.bytes", Value: new(strconv.Itoa(int(s.Config.OffsetsTopicSegmentBytes)))},
		},
	}
}

// explainAutoCreation says what the client never hears: it only goes on retrying.
func (s *Server) explainAutoCreation(asked kmsg.CreateTopicsRequestTopic, answer kmsg.CreateTopicsResponseTopic) {
	switch {
	case answer.ErrorCode == 0 || answer.ErrorCode == kerr.TopicAlreadyExists.Code:
	case answer.ErrorCode == kerr.InvalidReplicationFactor.Code && asked.Topic == metadata.OffsetsTopic:
		s.advice.Log("", events.Groups.Warn("offsets-topic-needs-brokers",
			"no consumer group can start: __consumer_offsets needs {factor} brokers and the cluster has {brokers}; "+
				"start more, or lower offsets.topic.replication.factor", "factor", asked.ReplicationFactor, "brokers", len(s.Image().Brokers)))
	default:
		s.advice.Log(asked.Topic, events.Server.Warn("auto-creation-failed", "topic {topic} cannot be created automatically: {cause}",
			"topic", asked.Topic, "cause", valueOf(answer.ErrorMessage)))
	}
}
