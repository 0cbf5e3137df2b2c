package apis

import (
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/apis/fields"
	"glassbroker/broker/metadata"
	"glassbroker/broker/security"
	"glassbroker/broker/threads"
	"glassbroker/broker/wire"
)

// What a coordinator is wanted for.
const (
	forGroup       = 0
	forTransaction = 1
)

// findCoordinator names the broker that serves a group or a transactional id.
//
// Version 1 adds transactions, and 4 asks about many groups at once.
func (h *Handlers) findCoordinator(r *threads.Request, request *kmsg.FindCoordinatorRequest) {
	response := request.ResponseKind().(*kmsg.FindCoordinatorResponse)
	keys := request.CoordinatorKeys
	if request.Version < 4 {
		keys = []string{request.CoordinatorKey}
	}
	image := h.Image()
	for _, key := range keys {
		found := kmsg.FindCoordinatorResponseCoordinator{Key: key, NodeID: -1, Port: -1}
		broker, err := h.coordinatorFor(r.Session, image, request.CoordinatorType, key)
		if err == nil {
			err = locateCoordinator(broker, r.Listener, &found)
		}
		found.ErrorCode, found.ErrorMessage = wire.Code(err), fields.MessageOrEmpty(err)
		response.Coordinators = append(response.Coordinators, found)
		response.NodeID, response.Host, response.Port = found.NodeID, found.Host, found.Port
		response.ErrorCode, response.ErrorMessage = found.ErrorCode, found.ErrorMessage
	}
	if response.ErrorCode == 0 {
		response.ErrorMessage = new("NONE") // as in Kafka, before version 4
	}
	r.Reply(response)
}

func locateCoordinator(broker metadata.Broker, listener string, found *kmsg.FindCoordinatorResponseCoordinator) error {
	endpoint, advertised := broker.Endpoint(listener)
	if !advertised {
		return kerr.CoordinatorNotAvailable
	}
	found.NodeID, found.Host, found.Port = broker.ID, endpoint.Host, endpoint.Port
	return nil
}

func (h *Handlers) coordinatorFor(s *security.Session, image *metadata.Image, purpose int8, key string) (metadata.Broker, error) {
	switch purpose {
	case forGroup:
		if err := s.Authorize(security.Describe, security.Group(key)); err != nil {
			return metadata.Broker{}, err
		}
		return h.coordinatorOf(image, key)
	case forTransaction:
		if err := s.Authorize(security.Describe, security.TransactionalID(key)); err != nil {
			return metadata.Broker{}, err
		}
		return h.transactionCoordinatorOf(image, key)
	}
	return metadata.Broker{}, wire.Errorf(kerr.InvalidRequest, "coordinator type %d is not supported", purpose)
}
