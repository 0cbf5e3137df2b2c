package apis

import (
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/apis/control"
	"glassbroker/broker/controller"
	"glassbroker/broker/metadata"
	"glassbroker/broker/threads"
	"glassbroker/broker/wire"
)

// envelopes is the controller's end of forwarding.
type envelopes struct {
	controller *controller.Controller
	table      []API // what may come in one
	forwarded  forwardedRequests
}

// open unwraps a forwarded request, and handles it.
func (e *envelopes) open(r *threads.Request, request *kmsg.EnvelopeRequest) {
	response := request.ResponseKind().(*kmsg.EnvelopeResponse)
	api, inner, err := e.unwrap(r, request.RequestData)
	switch {
	case e.controller.Image() == nil:
		response.ErrorCode = kerr.NotController.Code
		r.Reply(response)
		return
	case err != nil:
		response.ErrorCode = kerr.InvalidRequest.Code
		r.Reply(response)
		return
	}
	id := wire.Tag[metadata.UUID](&request.UnknownTags, wire.RequestIDTag)
	finish, first := e.forwarded.begin(id, func(encoded []byte) {
		if image := e.controller.Image(); image != nil {
			wire.SetTag(&response.UnknownTags, wire.VersionTag, image.Version)
		}
		response.ResponseData = encoded
		r.Reply(response)
	})
	if first {
		api.carryOut(control.Caller{ID: id, Reply: func(inner kmsg.Response) { finish(inner.AppendTo(nil)) }}, inner)
	}
}

func (e *envelopes) unwrap(r *threads.Request, frame []byte) (API, kmsg.Request, error) {
	header, body, err := wire.ReadHeader(frame)
	if err != nil {
		return API{}, nil, err
	}
	api, err := find(e.table, r.Listener, header)
	if err != nil {
		return API{}, nil, err
	}
	request, err := r.Budget.Decode(header, body)
	return api, request, err
}
