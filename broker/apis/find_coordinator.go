package apis

import (
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
	"glassbroker/broker/offsets"
	"glassbroker/broker/wire"
)

// What a coordinator is wanted for.
const (
	forGroup       = 0
	forTransaction = 1
)

// findCoordinator names the broker that serves a group. It is a consumer's first
// request about its group, and the first one ever creates __consumer_offsets.
//
// Version 1 adds transactions, and 4 asks about many groups at once.
func (s *Server) findCoordinator(c *call, request *kmsg.FindCoordinatorRequest) {
	response := request.ResponseKind().(*kmsg.FindCoordinatorResponse)
	keys := request.CoordinatorKeys
	if request.Version < 4 {
		keys = []string{request.CoordinatorKey}
	}
	image := s.Image()
	refusal := s.refuseCoordinator(c, image, request.CoordinatorType)
	for _, key := range keys {
		found, err := kmsg.FindCoordinatorResponseCoordinator{Key: key, NodeID: -1, Port: -1}, refusal
		if err == nil {
			partitions := image.Topics[metadata.OffsetsTopic].Partitions
			leader := partitions[offsets.PartitionFor(key, len(partitions))].Leader
			if endpoint, ok := image.Brokers[leader].Endpoint(c.Listener); ok && image.Alive(leader) {
				found.NodeID, found.Host, found.Port = leader, endpoint.Host, endpoint.Port
			} else {
				err = kerr.CoordinatorNotAvailable
			}
		}
		found.ErrorCode, found.ErrorMessage = wire.Code(err), wire.Message(err)
		response.Coordinators = append(response.Coordinators, found)
		response.NodeID, response.Host, response.Port = found.NodeID, found.Host, found.Port
		response.ErrorCode, response.ErrorMessage = found.ErrorCode, found.ErrorMessage
	}
	c.reply(response)
}

func (s *Server) refuseCoordinator(c *call, image *metadata.Image, purpose int8) error {
	switch {
	case purpose == forTransaction:
		s.advice.Log(c.ClientID, events.Groups.Warn("transactions-refused",
			"{client} has a transactional.id, and this broker has no transactions", "client", c.ClientID))
		return wire.Errorf(noTransactions(c), "Glassbroker does not support transactions: remove transactional.id from the producer's settings")
	case purpose != forGroup:
		return wire.Errorf(kerr.InvalidRequest, "coordinator type %d is not supported", purpose)
	case image.Topics[metadata.OffsetsTopic] == nil:
		_ = s.autoCreate(metadata.OffsetsTopic) // its error is for a client that asked for the topic
		return kerr.CoordinatorNotAvailable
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
func noTransactions(c *call) *kerr.Error {
	if c.Version >= 4 && strings.Contains(c.ClientID, "producer") && !strings.HasPrefix(c.ClientID, "kafka-python") {
		return kerr.ClusterAuthorizationFailed
	}
	return kerr.TransactionalIDAuthorizationFailed
}
