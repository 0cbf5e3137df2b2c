package apis

import (
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
	"glassbroker/broker/threads"
	"glassbroker/broker/wire"
)

// What a coordinator is wanted for.
const (
	forGroup       = 0
	forTransaction = 1
)

// findCoordinator names the broker that serves a group.
//
// Version 1 adds transactions, and 4 asks about many groups at once.
func (h *Handlers) findCoordinator(r *threads.Request, request *kmsg.FindCoordinatorRequest) {
	response := request.ResponseKind().(*kmsg.FindCoordinatorResponse)
	keys := request.CoordinatorKeys
	if request.Version < 4 {
		keys = []string{request.CoordinatorKey}
	}
	image := h.Image()
	refusal := h.refuseCoordinator(r, request.CoordinatorType)
	for _, key := range keys {
		found, err := kmsg.FindCoordinatorResponseCoordinator{Key: key, NodeID: -1, Port: -1}, refusal
		if err == nil {
			err = h.locateCoordinator(image, r.Listener, &found)
		}
		found.ErrorCode, found.ErrorMessage = wire.Code(err), wire.Message(err)
		response.Coordinators = append(response.Coordinators, found)
		response.NodeID, response.Host, response.Port = found.NodeID, found.Host, found.Port
		response.ErrorCode, response.ErrorMessage = found.ErrorCode, found.ErrorMessage
	}
	r.Reply(response)
}

func (h *Handlers) locateCoordinator(image *metadata.Image, listener string, found *kmsg.FindCoordinatorResponseCoordinator) error {
	broker, err := h.coordinatorOf(image, found.Key)
	if err != nil {
		return err
	}
	endpoint, advertised := broker.Endpoint(listener)
	if !advertised {
		return kerr.CoordinatorNotAvailable
	}
	found.NodeID, found.Host, found.Port = broker.ID, endpoint.Host, endpoint.Port
	return nil
}

func (h *Handlers) refuseCoordinator(r *threads.Request, purpose int8) error {
	switch {
	case purpose == forTransaction:
		h.advice.Log(r.ClientID, events.Groups.Warn("transactions-refused",
			"{client} has a transactional.id, and this broker has no transactions", "client", r.ClientID))
		return wire.Errorf(noTransactions(r), "Glassbroker does not support transactions: remove transactional.id from the producer's settings")
	case purpose != forGroup:
		return wire.Errorf(kerr.InvalidRequest, "coordinator type %d is not supported", purpose)
	}
	return nil
}

// noTransactions picks the code that tells a client the most. Only these two stop
// every client at once: librdkafka retries the others until it times out.
//
// Many clients show a code's name and drop our message, so the code should name
// the transactional id. Java, though, drops the message beside that very code and
// shows it beside the other. Its default client ids give it away, and a wrong
// guess changes only the wording.
func noTransactions(r *threads.Request) *kerr.Error {
	if r.Version >= 4 && strings.Contains(r.ClientID, "producer") && !strings.HasPrefix(r.ClientID, "kafka-python") {
		return kerr.ClusterAuthorizationFailed
	}
	return kerr.TransactionalIDAuthorizationFailed
}
