package transactional

import (
	"errors"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/config"
	"glassbroker/broker/groups"
	"glassbroker/broker/metadata"
	"glassbroker/broker/peers"
	"glassbroker/broker/replication"
	"glassbroker/broker/transactions"
	"glassbroker/broker/wire"
)

// Handlers is what the requests of a transaction can reach on a broker.
type Handlers struct {
	Config      *config.Broker
	Image       func() *metadata.Image
	Replicas    *replication.Manager
	Groups      *groups.Coordinator
	Coordinator *transactions.Coordinator
	// Questions and markers have connections of their own, so that neither waits behind the other.
	ToCoordinators, ToLeaders *peers.Brokers
}

// Send takes an AddPartitionsToTxn or a WriteTxnMarkers to a broker. This broker does not
// dial itself: inside a container, the address that it advertises may lead nowhere.
func (h *Handlers) Send(broker int32, request kmsg.Request, done func(kmsg.Response, error)) {
	reply := func(response kmsg.Response) { done(response, nil) }
	markers, isMarkers := request.(*kmsg.WriteTxnMarkersRequest)
	endpoint, reachable := h.Image().Brokers[broker].Endpoint(h.Config.InterBrokerListener)
	switch {
	case broker == h.Config.NodeID && isMarkers:
		h.writeMarkers(markers, nil, reply)
	case broker == h.Config.NodeID:
		h.addForLeader(request.(*kmsg.AddPartitionsToTxnRequest), reply)
	case !reachable:
		done(nil, kerr.BrokerNotAvailable)
	case isMarkers:
		h.ToLeaders.Send(broker, endpoint.Address(), request, done)
	default:
		h.ToCoordinators.Send(broker, endpoint.Address(), request, done)
	}
}

// FencedCode is wire.Code for an API that has had PRODUCER_FENCED only since some version.
func FencedCode(err error, knowsFenced bool) int16 {
	if errors.Is(err, kerr.ProducerFenced) && !knowsFenced {
		return kerr.InvalidProducerEpoch.Code
	}
	return wire.Code(err)
}
