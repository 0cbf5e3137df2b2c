package apis

import (
	"net/netip"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/config"
	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
	"glassbroker/broker/wire"
)

// metadata is how a client learns the cluster from any one broker: every broker's
// address, and each partition's leader. From then on it dials those addresses and
// not the one it was given, so a wrong advertised.listeners fails only now.
//
// Version 0 asks for all topics with an empty list, later ones with null. 4 lets a
// client decline automatic creation, 7 adds leader epochs, and 10 topic ids.
func (s *Server) metadata(c *call, request *kmsg.MetadataRequest) {
	image := s.Image()
	response := kmsg.NewPtrMetadataResponse()
	response.ClusterID, response.ControllerID = &image.ClusterID, s.controllerID(image)
	if request.IncludeClusterAuthorizedOperations {
		response.AuthorizedOperations = clusterOperations
	}
	for _, broker := range image.AliveBrokers() {
		// The listener that the question came through decides which address is given.
		if endpoint, has := broker.Endpoint(c.Listener); has {
			s.warnIfUnreachable(c, endpoint)
			response.Brokers = append(response.Brokers,
				kmsg.MetadataResponseBroker{NodeID: broker.ID, Host: endpoint.Host, Port: endpoint.Port, Rack: rackOf(broker)})
		}
	}

	wanted := request.Topics
	if wanted == nil || request.Version == 0 && len(wanted) == 0 {
		for _, name := range image.TopicNames() {
			wanted = append(wanted, kmsg.MetadataRequestTopic{Topic: &name})
		}
	}
	ids, names := seen[metadata.UUID]{}, seen[string]{}
	for _, asked := range wanted {
		if byID := asked.TopicID != [16]byte{}; byID && !ids.again(asked.TopicID) || !byID && !names.again(valueOf(asked.Topic)) {
			response.Topics = append(response.Topics, s.topicMetadata(c, request, image, asked))
		}
	}
	c.reply(response)
}

func (s *Server) topicMetadata(c *call, request *kmsg.MetadataRequest, image *metadata.Image, asked kmsg.MetadataRequestTopic) kmsg.MetadataResponseTopic {
	answer := kmsg.NewMetadataResponseTopic()
	name, err := topicName(image, valueOf(asked.Topic), asked.TopicID, asked.TopicID != [16]byte{})
	if err != nil {
		answer.TopicID, answer.ErrorCode = asked.TopicID, wire.Code(err)
		return answer
	}
	answer.Topic, answer.IsInternal = &name, name == metadata.OffsetsTopic
	if request.IncludeTopicAuthorizedOperations {
		answer.AuthorizedOperations = topicOperations
	}
	topic := image.Topics[name]
	if topic == nil {
		if s.Config.AutoCreateTopics && (request.Version < 4 || request.AllowAutoTopicCreation) {
			answer.ErrorCode = wire.Code(s.autoCreate(name))
		} else {
			answer.ErrorCode = wire.Code(missingTopic(name))
		}
		return answer
	}
	answer.TopicID = topic.ID
	for index, state := range topic.Partitions {
		partition := kmsg.MetadataResponseTopicPartition{
			Partition: int32(index), Leader: state.Leader, LeaderEpoch: state.LeaderEpoch,
			Replicas: state.Replicas, ISR: state.ISR, OfflineReplicas: offline(image, state),
		}
		if state.Leader == metadata.NoLeader {
			partition.ErrorCode = kerr.LeaderNotAvailable.Code
		} else if _, has := image.Brokers[state.Leader].Endpoint(c.Listener); !has {
			partition.Leader, partition.ErrorCode = metadata.NoLeader, kerr.ListenerNotFound.Code
		}
		answer.Partitions = append(answer.Partitions, partition)
	}
	return answer
}

func missingTopic(name string) error {
	if err := config.CheckTopicName(name); err != nil {
		return err
	}
	return kerr.UnknownTopicOrPartition
}

// controllerID is where admin clients should send their requests. Every broker
// forwards those, so naming this one is as good as any, and it is surely alive.
func (s *Server) controllerID(image *metadata.Image) int32 {
	if alive := image.AliveBrokers(); !image.Alive(s.Config.NodeID) && len(alive) > 0 {
		return alive[0].ID
	}
	return s.Config.NodeID
}

// warnIfUnreachable spots the most common mistake in setting up Kafka: giving a
// client an address that means something only from where the broker stands.
func (s *Server) warnIfUnreachable(c *call, given metadata.Endpoint) {
	client := c.Client.Addr().Unmap()
	host, _ := netip.ParseAddr(given.Host)
	local := given.Host == "localhost" || host.IsLoopback()
	if local && !client.IsLoopback() || host.IsPrivate() && client.IsGlobalUnicast() && !client.IsPrivate() {
		s.advice.Log(client.String()+" "+given.Address(), events.Network.Warn("address-may-be-unreachable",
			"the client at {client} was told to connect to {address}, which it may not reach from where it is; if it fails, give "+
				"listener {listener} an address in advertised.listeners that it can", "client", client, "address", given.Address(), "listener", given.Listener))
	}
}

func offline(image *metadata.Image, state metadata.Partition) []int32 {
	return slices.DeleteFunc(slices.Clone(state.Replicas), image.Alive)
}

func rackOf(broker metadata.Broker) *string {
	if broker.Rack == "" {
		return nil
	}
	return &broker.Rack
}

// valueOf reads a nullable string, with null as empty.
func valueOf(text *string) string {
	if text == nil {
		return ""
	}
	return *text
}
