package apis

import (
	"cmp"
	"encoding/json"
	"errors"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/controller"
	"glassbroker/broker/metadata"
	"glassbroker/broker/wire"
)

// The requests in this file come from brokers, and only the active controller
// answers them. Every other node says NOT_CONTROLLER, and the broker moves on.

// brokerRegistration is the first thing that a broker process sends.
func (s *Server) brokerRegistration(c *call, request *kmsg.BrokerRegistrationRequest) {
	if len(request.LogDirs) != 1 || request.BrokerID < 0 {
		c.Disconnect(errors.New("a registration must have a node id and one directory id"))
		return
	}
	broker := metadata.Broker{ID: request.BrokerID, Incarnation: request.IncarnationID, Directory: request.LogDirs[0], Rack: valueOf(request.Rack)}
	for _, listener := range request.Listeners {
		broker.Endpoints = append(broker.Endpoints, metadata.Endpoint{Listener: listener.Name, Host: listener.Host, Port: int32(listener.Port)})
	}
	broker.OpenFiles = wire.Tag[int32](&request.UnknownTags, wire.OpenFilesTag)
	broker.MinISR = int(max(0, wire.Tag[int32](&request.UnknownTags, wire.MinISRTag)))
	registration := metadata.Registration{
		Broker: broker, ClusterID: request.ClusterID, PreviousEpoch: request.PreviousBrokerEpoch,
		HasLogs: wire.Tag[bool](&request.UnknownTags, wire.HasLogsTag),
	}
	var epoch int64
	var refused error
	s.decide(func(d *controller.Decision) { epoch, refused = d.Register(registration) }, func(err error) {
		c.reply(&kmsg.BrokerRegistrationResponse{ErrorCode: wire.Code(cmp.Or(err, refused)), BrokerEpoch: epoch})
	})
}

// brokerHeartbeat keeps a broker's session alive.
func (s *Server) brokerHeartbeat(c *call, request *kmsg.BrokerHeartbeatRequest) {
	response := &kmsg.BrokerHeartbeatResponse{}
	logs := wire.Tag[[]metadata.LogReport](&request.UnknownTags, wire.LogReportsTag)
	var refused error
	s.decide(func(d *controller.Decision) {
		refused = d.Heartbeat(request.BrokerID, request.BrokerEpoch, request.CurrentMetadataOffset, request.WantShutdown, logs)
		broker := d.Image.Brokers[request.BrokerID]
		response.IsCaughtUp, response.IsFenced = request.CurrentMetadataOffset >= broker.Epoch, broker.Fenced
		response.ShouldShutdown = broker.ShuttingDown
	}, func(err error) {
		response.ErrorCode = wire.Code(cmp.Or(err, refused))
		c.reply(response)
	})
}

// fetchSnapshot is a broker's long poll for metadata. It borrows the layout of
// Kafka's request: Position is the broker's version, and Bytes a metadata.Update.
func (s *Server) fetchSnapshot(c *call, request *kmsg.FetchSnapshotRequest) {
	if len(request.Topics) != 1 || len(request.Topics[0].Partitions) != 1 {
		c.Disconnect(errors.New("a request for metadata must name one partition"))
		return
	}
	version := request.Topics[0].Partitions[0].Position
	if image := s.Controller.Image(); image != nil && s.Quorum != nil && image.Brokers[request.ReplicaID].Epoch != 0 {
		s.Quorum.Observe(request.ReplicaID, version == image.Version)
	}
	s.Controller.AwaitUpdate(version, func(update metadata.Update, err error) {
		answer := kmsg.FetchSnapshotResponseTopicPartition{}
		if err == nil {
			answer.Bytes, err = json.Marshal(update)
		}
		c.reply(&kmsg.FetchSnapshotResponse{
			ErrorCode: wire.Code(err),
			Topics:    []kmsg.FetchSnapshotResponseTopic{{Partitions: []kmsg.FetchSnapshotResponseTopicPartition{answer}}},
		})
	})
}

// alterPartition carries leaders' ISR proposals.
func (s *Server) alterPartition(c *call, request *kmsg.AlterPartitionRequest) {
	response := &kmsg.AlterPartitionResponse{}
	s.decide(func(d *controller.Decision) {
		for _, topic := range request.Topics {
			answers := kmsg.AlterPartitionResponseTopic{TopidID: topic.TopicID}
			for _, entry := range topic.Partitions {
				proposal := controller.Proposal{
					TopicID: topic.TopicID, Partition: entry.Partition,
					LeaderEpoch: entry.LeaderEpoch, PartitionEpoch: entry.PartitionEpoch, BrokerEpochs: map[int32]int64{},
				}
				for _, member := range entry.NewEpochISR {
					proposal.ISR = append(proposal.ISR, member.BrokerID)
					proposal.BrokerEpochs[member.BrokerID] = member.BrokerEpoch
				}
				err := d.AlterISR(request.BrokerID, request.BrokerEpoch, proposal)
				answers.Partitions = append(answers.Partitions, kmsg.AlterPartitionResponseTopicPartition{Partition: entry.Partition, ErrorCode: wire.Code(err)})
			}
			response.Topics = append(response.Topics, answers)
		}
	}, func(err error) {
		response.ErrorCode = wire.Code(err)
		c.reply(response)
	})
}

// allocateProducerIDs gives a broker its next block of producer ids.
func (s *Server) allocateProducerIDs(c *call, request *kmsg.AllocateProducerIDsRequest) {
	var first int64
	var refused error
	s.decide(func(d *controller.Decision) {
		first, refused = d.AllocateProducerIDs(request.BrokerID, request.BrokerEpoch)
	}, func(err error) {
		c.reply(&kmsg.AllocateProducerIDsResponse{
			ErrorCode: wire.Code(cmp.Or(err, refused)), ProducerIDStart: first, ProducerIDLen: controller.ProducerIDBlock,
		})
	})
}
