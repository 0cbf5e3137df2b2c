package apis

import (
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/apis/fields"
	"glassbroker/broker/config"
	"glassbroker/broker/coordinator"
	"glassbroker/broker/metadata"
	"glassbroker/broker/threads"
)

// metadata is how a client learns the cluster from any one broker: every broker's
// address, and each partition's leader. From then on it dials those addresses and
// not the one it was given, so a wrong advertised.listeners fails only now.
//
// In Kafka: KafkaApis.handleTopicMetadataRequest. Labs 3 and 11.
func (h *Handlers) metadata(r *threads.Request, request *kmsg.MetadataRequest) {
	if declineTopicIDs(r, request) {
		return
	}
	image := h.Image()
	response := h.newMetadataResponse(r, image, request)
	for _, broker := range image.AliveBrokers() {
		// The listener that the request came through decides which address is given.
		endpoint, advertised := broker.Endpoint(r.Listener)
		if advertised {
			h.warnIfUnreachable(r, endpoint)
			response.Brokers = append(response.Brokers, encodeBroker(broker, endpoint))
		}
	}
	for _, wanted := range wantedTopics(r, image, request) {
		response.Topics = append(response.Topics, h.topicMetadata(r, request, image, wanted))
	}
	r.Reply(response)
}

// partitionMetadata says who leads each partition of a topic, as far as this
// broker knows. It need not have a replica of any of them.
func partitionMetadata(image *metadata.Image, topic *metadata.Topic, listener string) []kmsg.MetadataResponseTopicPartition {
	var partitions []kmsg.MetadataResponseTopicPartition
	for index, state := range topic.Partitions {
		partition := kmsg.MetadataResponseTopicPartition{
			Partition: int32(index), Leader: state.Leader, LeaderEpoch: state.LeaderEpoch,
			Replicas: state.Replicas, ISR: state.ISR, OfflineReplicas: fields.Offline(image, state),
		}
		_, reachable := image.Brokers[state.Leader].Endpoint(listener)
		if state.Leader == metadata.NoLeader {
			partition.ErrorCode = kerr.LeaderNotAvailable.Code
		} else if !reachable {
			partition.Leader = metadata.NoLeader
			partition.ErrorCode = kerr.ListenerNotFound.Code
		}
		partitions = append(partitions, partition)
	}
	return partitions
}

// autoCreate asks the controller for a topic that a client has merely mentioned.
// It does not wait: the client is told that there is no such topic, and finds it
// when it asks again. That is the warning every first producer prints.
//
// In Kafka: AutoTopicCreationManager. Labs 1 and 6.
func (h *Handlers) autoCreate(name string) error {
	if err := config.CheckTopicName(name); err != nil {
		return err
	}
	h.requestTopic(name)
	return kerr.UnknownTopicOrPartition
}

// coordinatorOf returns the broker that serves a group: the leader of the group's
// partition of __consumer_offsets. A consumer asks with FindCoordinator before all
// else, and the first one ever to ask makes that topic.
//
// In Kafka: KafkaApis.getCoordinator. Labs 7 and 9.
func (h *Handlers) coordinatorOf(image *metadata.Image, group string) (metadata.Broker, error) {
	topic := image.Topics[metadata.OffsetsTopic]
	if topic == nil {
		h.requestTopic(metadata.OffsetsTopic)
		return metadata.Broker{}, kerr.CoordinatorNotAvailable
	}
	index := coordinator.PartitionFor(group, len(topic.Partitions))
	leader := topic.Partitions[index].Leader
	if !image.Alive(leader) {
		return metadata.Broker{}, kerr.CoordinatorNotAvailable
	}
	return image.Brokers[leader], nil
}
