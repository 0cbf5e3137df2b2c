package apis

import (
	"errors"
	"net/netip"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/apis/control"
	"glassbroker/broker/config"
	"glassbroker/broker/controller"
	"glassbroker/broker/metadata"
	"glassbroker/broker/security"
	"glassbroker/broker/threads"
	"glassbroker/broker/wire"
)

// decider is the part of a controller that an envelope needs.
type decider interface {
	Decide(rule func(*controller.Decision), done func(error))
	Image() *metadata.Image
}

// envelopes is the controller's end of forwarding.
type envelopes struct {
	config     *config.Broker
	controller decider
	besides    []API // what may come in one, besides the changes
	forwarded  forwardedRequests
}

// open unwraps a forwarded request, and handles it.
//
// If this controller is deposed meanwhile, it is the envelope that gets NOT_CONTROLLER.
// The broker then takes the same request to the successor, which knows a topic that
// was created after all for the request's own. The client's retry would be a new one.
func (e *envelopes) open(r *threads.Request, request *kmsg.EnvelopeRequest) {
	var finish func(encoded []byte)
	decide := func(rule func(*controller.Decision), done func(error)) {
		e.controller.Decide(rule, func(err error) {
			if errors.Is(err, kerr.NotController) {
				finish(nil)
				return
			}
			done(err)
		})
	}
	table := append(changesTable(&control.Admin{Config: e.config, Decide: decide}), e.besides...)
	api, inner, err := unwrap(r, table, request.RequestData)
	client, unreadable := clientOf(r.Session, request)
	switch {
	case e.controller.Image() == nil:
		r.Reply(e.wrap(nil))
		return
	case err != nil:
		r.Reply(&kmsg.EnvelopeResponse{ErrorCode: kerr.InvalidRequest.Code})
		return
	case unreadable != nil:
		r.Reply(&kmsg.EnvelopeResponse{ErrorCode: kerr.PrincipalDeserializationFailure.Code})
		return
	}
	id := wire.Tag[metadata.UUID](&request.UnknownTags, wire.RequestIDTag)
	finish, first := e.forwarded.begin(id, func(encoded []byte) { r.Reply(e.wrap(encoded)) })
	caller := control.Caller{
		Session: client, ID: id, Forwarder: wire.Tag[*int32](&request.UnknownTags, wire.ForwarderTag),
		Reply:     func(inner kmsg.Response) { finish(inner.AppendTo(nil)) },
		PoolSizes: wire.Tag[config.PoolSizes](&request.UnknownTags, wire.PoolSizesTag),
	}
	if first && authorize(e.config, caller, inner) {
		api.carryOut(caller, inner)
	}
}

// clientOf returns whose request an envelope holds. One that names nobody holds the broker's own.
func clientOf(broker *security.Session, request *kmsg.EnvelopeRequest) (*security.Session, error) {
	if request.RequestPrincipal == nil {
		return broker, nil
	}
	var principal kmsg.DefaultPrincipalData
	if err := principal.ReadFrom(request.RequestPrincipal); err != nil {
		return nil, err
	}
	host, isAddress := netip.AddrFromSlice(request.ClientHostAddress)
	if !isAddress {
		return nil, errors.New("the client's address is missing")
	}
	return broker.OnBehalfOf(principal.Type+":"+principal.Name, host.Unmap()), nil
}

// wrap returns the envelope for a response, or for nil that of a node that is not active.
func (e *envelopes) wrap(encoded []byte) kmsg.Response {
	response := &kmsg.EnvelopeResponse{ResponseData: encoded}
	if encoded == nil {
		response.ErrorCode = kerr.NotController.Code
	} else if image := e.controller.Image(); image != nil {
		wire.SetTag(&response.UnknownTags, wire.VersionTag, image.Version)
	}
	return response
}

func unwrap(r *threads.Request, table []API, frame []byte) (API, kmsg.Request, error) {
	header, body, err := wire.ReadHeader(frame)
	if err != nil {
		return API{}, nil, err
	}
	api, err := find(table, r.Listener, header)
	if err != nil {
		return API{}, nil, err
	}
	request, err := r.Budget.Decode(header, body)
	return api, request, err
}
