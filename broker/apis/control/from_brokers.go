package control

import (
	"cmp"
	"encoding/json"
	"errors"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/apis/fields"
	"glassbroker/broker/controller"
	"glassbroker/broker/metadata"
	"glassbroker/broker/threads"
	"glassbroker/broker/wire"
)

// Brokers handles the requests that brokers send to the controller. Only the active
// one answers them. Every other node says NOT_CONTROLLER, and the broker moves on.
type Brokers struct {
	Controller *controller.Controller
	// Observe is told whenever a registered broker asks for metadata.
	Observe func(broker int32, caughtUp bool)
}

// BrokerRegistration is the first thing that a broker process sends.
func (h *Brokers) BrokerRegistration(r *threads.Request, request *kmsg.BrokerRegistrationRequest) {
	if len(request.LogDirs) != 1 || request.BrokerID < 0 {
		r.Disconnect(errors.New("a registration must have a node id and one directory id"))
		return
	}
	broker := metadata.Broker{ID: request.BrokerID, Incarnation: request.IncarnationID, Directory: request.LogDirs[0], Rack: fields.Text(request.Rack)}
	for _, listener := range request.Listeners {
		broker.Endpoints = append(broker.Endpoints, metadata.Endpoint{Listener: listener.Name, Host: listener.Host, Port: int32(listener.Port)})
	}
	broker.OpenFiles = wire.Tag[int32](&request.UnknownTags, wire.OpenFilesTag)
	broker.IgnoresCase = wire.Tag[bool](&request.UnknownTags, wire.IgnoreCaseTag)
	broker.MinISR = int(max(0, wire.Tag[int32](&request.UnknownTags, wire.MinISRTag)))
	registration := metadata.Registration{
		Broker: broker, ClusterID: request.ClusterID, PreviousEpoch: request.PreviousBrokerEpoch,
		HasLogs: wire.Tag[bool](&request.UnknownTags, wire.HasLogsTag),
	}
	var epoch int64
	var refused error
	h.Controller.Decide(func(d *controller.Decision) { epoch, refused = d.Register(registration) }, func(err error) {
		r.Reply(&kmsg.BrokerRegistrationResponse{ErrorCode: wire.Code(cmp.Or(err, refused)), BrokerEpoch: epoch})
	})
}

// BrokerHeartbeat keeps a broker's session alive.
func (h *Brokers) BrokerHeartbeat(r *threads.Request, request *kmsg.BrokerHeartbeatRequest) {
	response := &kmsg.BrokerHeartbeatResponse{}
	logs := wire.Tag[[]metadata.LogReport](&request.UnknownTags, wire.LogReportsTag)
	var refused error
	h.Controller.Decide(func(d *controller.Decision) {
		refused = d.Heartbeat(request.BrokerID, request.BrokerEpoch, request.CurrentMetadataOffset, request.WantShutdown, logs)
		broker := d.Image.Brokers[request.BrokerID]
		response.IsCaughtUp, response.IsFenced = request.CurrentMetadataOffset >= broker.Epoch, broker.Fenced
		response.ShouldShutdown = broker.ShuttingDown
	}, func(err error) {
		response.ErrorCode = wire.Code(cmp.Or(err, refused))
		r.Reply(response)
	})
}

// FetchSnapshot is a broker's long poll for metadata. It borrows the layout of
// Kafka's request: Position is the broker's version, and Bytes a metadata.Update.
func (h *Brokers) FetchSnapshot(r *threads.Request, request *kmsg.FetchSnapshotRequest) {
	if len(request.Topics) != 1 || len(request.Topics[0].Partitions) != 1 {
		r.Disconnect(errors.New("a request for metadata must name one partition"))
		return
	}
	version := request.Topics[0].Partitions[0].Position
	if image := h.Controller.Image(); image != nil && image.Brokers[request.ReplicaID].Epoch != 0 {
		h.Observe(request.ReplicaID, version == image.Version)
	}
	h.Controller.AwaitUpdate(version, func(update metadata.Update, err error) {
		answer := kmsg.FetchSnapshotResponseTopicPartition{}
		if err == nil {
			answer.Bytes, err = json.Marshal(update)
		}
		r.Reply(&kmsg.FetchSnapshotResponse{
			ErrorCode: wire.Code(err),
			Topics:    []kmsg.FetchSnapshotResponseTopic{{Partitions: []kmsg.FetchSnapshotResponseTopicPartition{answer}}},
		})
	})
}

// AlterPartition carries leaders' requests for a new ISR.
func (h *Brokers) AlterPartition(r *threads.Request, request *kmsg.AlterPartitionRequest) {
	response := &kmsg.AlterPartitionResponse{}
	h.Controller.Decide(func(d *controller.Decision) {
		for _, topic := range request.Topics {
			answers := kmsg.AlterPartitionResponseTopic{TopidID: topic.TopicID}
			for _, entry := range topic.Partitions {
				change := controller.ISRChange{
					TopicID: topic.TopicID, Partition: entry.Partition,
					LeaderEpoch: entry.LeaderEpoch, PartitionEpoch: entry.PartitionEpoch, BrokerEpochs: map[int32]int64{},
				}
				for _, member := range entry.NewEpochISR {
					change.ISR = append(change.ISR, member.BrokerID)
					change.BrokerEpochs[member.BrokerID] = member.BrokerEpoch
				}
				err := d.AlterPartition(request.BrokerID, request.BrokerEpoch, change)
				answers.Partitions = append(answers.Partitions, kmsg.AlterPartitionResponseTopicPartition{Partition: entry.Partition, ErrorCode: wire.Code(err)})
			}
			response.Topics = append(response.Topics, answers)
		}
	}, func(err error) {
		response.ErrorCode = wire.Code(err)
		r.Reply(response)
	})
}

// AllocateProducerIDs gives a broker its next block of producer ids.
func (h *Brokers) AllocateProducerIDs(r *threads.Request, request *kmsg.AllocateProducerIDsRequest) {
	var first int64
	var refused error
	h.Controller.Decide(func(d *controller.Decision) {
		first, refused = d.AllocateProducerIDs(request.BrokerID, request.BrokerEpoch)
	}, func(err error) {
		r.Reply(&kmsg.AllocateProducerIDsResponse{
			ErrorCode: wire.Code(cmp.Or(err, refused)), ProducerIDStart: first, ProducerIDLen: controller.ProducerIDBlock,
		})
	})
}
