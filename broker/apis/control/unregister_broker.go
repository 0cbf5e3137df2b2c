package control

import (
	"cmp"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/controller"
	"glassbroker/broker/wire"
)

// UnregisterBroker removes a broker that has been taken out of service for good.
func (h *Admin) UnregisterBroker(c Caller, request *kmsg.UnregisterBrokerRequest) {
	var refused error
	h.Decide(func(d *controller.Decision) { refused = d.Unregister(request.BrokerID) }, func(err error) {
		err = cmp.Or(err, refused)
		c.Reply(&kmsg.UnregisterBrokerResponse{ErrorCode: wire.Code(err), ErrorMessage: wire.Message(err)})
	})
}
