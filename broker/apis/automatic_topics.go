package apis

import (
	"strconv"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/apis/fields"
	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
)

// requestTopic sends CreateTopics with the broker's defaults, unless that is under way.
func (h *Handlers) requestTopic(name string) {
	if _, underWay := h.creating.LoadOrStore(name, nil); underWay {
		return
	}
	topic := h.automaticTopic(name)
	request := &kmsg.CreateTopicsRequest{Version: 7, Topics: []kmsg.CreateTopicsRequestTopic{topic}}
	h.Forwarder.forward(nil, request, func(response kmsg.Response, err error) {
		defer h.creating.Delete(name)
		if err == nil {
			h.explainAutoCreation(topic, response.(*kmsg.CreateTopicsResponse).Topics[0])
		}
	})
}

func (h *Handlers) automaticTopic(name string) kmsg.CreateTopicsRequestTopic {
	if name == h.Image().TransactionsTopic() {
		return h.transactionsTopic(name)
	}
	if name != metadata.OffsetsTopic {
		return kmsg.CreateTopicsRequestTopic{Topic: name, NumPartitions: h.Config.NumPartitions, ReplicationFactor: h.Config.DefaultReplicationFactor}
	}
	return kmsg.CreateTopicsRequestTopic{
		Topic: name, NumPartitions: h.Config.OffsetsTopicPartitions, ReplicationFactor: h.Config.OffsetsTopicReplicationFactor,
		Configs: []kmsg.CreateTopicsRequestTopicConfig{
			{Name: "cleanup.policy", Value: new("compact")},
			{Name: "compression.type", Value: new("producer")},
			{Name: "segment.bytes", Value: new(strconv.Itoa(int(h.Config.OffsetsTopicSegmentBytes)))},
		},
	}
}

func (h *Handlers) transactionsTopic(name string) kmsg.CreateTopicsRequestTopic {
	return kmsg.CreateTopicsRequestTopic{
		Topic: name, NumPartitions: h.Config.TransactionLogPartitions,
		ReplicationFactor: h.Config.TransactionLogReplicas(len(h.Image().Brokers)),
		Configs: []kmsg.CreateTopicsRequestTopicConfig{
			{Name: "cleanup.policy", Value: new("compact")},
			{Name: "compression.type", Value: new("uncompressed")},
			{Name: "min.insync.replicas", Value: new(strconv.Itoa(h.Config.TransactionLogMinISR))},
			{Name: "segment.bytes", Value: new(strconv.Itoa(int(h.Config.TransactionLogSegmentBytes)))},
			{Name: "unclean.leader.election.enable", Value: new("false")},
		},
	}
}

// explainAutoCreation says what the client never hears: it only goes on retrying.
func (h *Handlers) explainAutoCreation(asked kmsg.CreateTopicsRequestTopic, answer kmsg.CreateTopicsResponseTopic) {
	switch {
	case answer.ErrorCode == 0 || answer.ErrorCode == kerr.TopicAlreadyExists.Code:
	case answer.ErrorCode == kerr.InvalidReplicationFactor.Code && asked.Topic == metadata.OffsetsTopic:
		h.advice.Log("", events.Groups.Warn("offsets-topic-needs-brokers",
			"no consumer group can start: __consumer_offsets needs {factor} brokers and the cluster has {brokers}; "+
				"start more, or lower offsets.topic.replication.factor", "factor", asked.ReplicationFactor, "brokers", len(h.Image().Brokers)))
	case answer.ErrorCode == kerr.InvalidReplicationFactor.Code && asked.Topic == h.Image().TransactionsTopic():
		h.advice.Log("", events.Transactions.Warn("transaction-log-needs-brokers",
			"no transaction can start: {topic} needs {factor} brokers and the cluster has {brokers}; start more, or lower "+
				"transaction.state.log.replication.factor",
			"topic", asked.Topic, "factor", asked.ReplicationFactor, "brokers", len(h.Image().Brokers)))
	default:
		h.advice.Log(asked.Topic, events.Server.Warn("auto-creation-failed", "topic {topic} cannot be created automatically: {cause}",
			"topic", asked.Topic, "cause", fields.Text(answer.ErrorMessage)))
	}
}
