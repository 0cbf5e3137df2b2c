package apis

import (
	"bytes"
	"context"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/controller"
	"glassbroker/broker/metadata"
	"glassbroker/broker/wire"
)

const (
	// A request's own timeout is used if it lies between these.
	shortestForward = 2 * time.Second
	longestForward  = 30 * time.Second
	maxChanges      = 10_000
)

// forward has the active controller answer an admin request. Clients may send one
// to any broker, and never learn where the controller is (KIP-590).
//
// In Kafka: ForwardingManager. Lab 15.
func (s *Server) forward(c *call, api API, request kmsg.Request) {
	s.askController(request, func(response kmsg.Response, err error) {
		if err == nil {
			c.reply(response)
			return
		}
		// Only the API's own handler knows where errors go in its response. Here
		// it runs on a stand-in whose every decision fails.
		api.handleWith(&Server{Config: s.Config, Image: s.Image, unreachable: err}, c, request)
	})
}

// askController sends a request in an Envelope. It calls done once this broker
// has applied the outcome, so a client that creates a topic here finds it here.
func (s *Server) askController(request kmsg.Request, done func(kmsg.Response, error)) {
	timeout := longestForward
	if timed, has := request.(kmsg.TimeoutRequest); has {
		timeout = min(max(time.Duration(timed.Timeout())*time.Millisecond, shortestForward), longestForward)
	}
	frame := kmsg.NewRequestFormatter().AppendRequest(nil, request, 0)
	wrapped := &kmsg.EnvelopeRequest{RequestData: frame[4:]}
	wire.SetTag(&wrapped.UnknownTags, wire.RequestIDTag, metadata.NewUUID())
	s.Forwarder.Send(wrapped, timeout, func(ctx context.Context, reply kmsg.Response, err error) {
		if err != nil {
			done(nil, err)
			return
		}
		envelope := reply.(*kmsg.EnvelopeResponse)
		version := wire.Tag[int64](&envelope.UnknownTags, wire.VersionTag)
		_ = s.Await(ctx, func(image *metadata.Image) bool { return image.Version >= version }) // done even if we lag
		response := request.ResponseKind()
		done(response, response.ReadFrom(bytes.Clone(envelope.ResponseData)))
	})
}

// envelope is the other end: it unwraps a forwarded request and handles it.
func (s *Server) envelope(c *call, request *kmsg.EnvelopeRequest) {
	response := request.ResponseKind().(*kmsg.EnvelopeResponse)
	var api API
	var inner kmsg.Request
	header, body, err := wire.ReadHeader(request.RequestData)
	if err == nil {
		api, inner, err = s.decode(c.Request, header, body)
	}
	switch {
	case s.Controller.Image() == nil:
		response.ErrorCode = kerr.NotController.Code
		c.reply(response)
	case err != nil || api.Route != Forwarded:
		response.ErrorCode = kerr.InvalidRequest.Code
		c.reply(response)
	default:
		id := wire.Tag[metadata.UUID](&request.UnknownTags, wire.RequestIDTag)
		finish, first := s.forwarded.begin(id, func(answer []byte) {
			if image := s.Controller.Image(); image != nil {
				wire.SetTag(&response.UnknownTags, wire.VersionTag, image.Version)
			}
			response.ResponseData = answer
			c.reply(response)
		})
		if first {
			api.handleWith(s, &call{Request: c.Request, id: id, reply: func(answer kmsg.Response) { finish(answer.AppendTo(nil)) }}, inner)
		}
	}
}

// decide runs a rule on the controller's thread, and then done, with nil if what
// the rule wrote is committed. After an error the rule may not have run at all.
func (s *Server) decide(rule func(*controller.Decision), done func(error)) {
	if s.unreachable != nil {
		done(s.unreachable)
		return
	}
	s.Controller.Decide(rule, done)
}

// decideMany is decide for a rule that makes many changes. Each of them copies
// part of the image, and the controller does nothing else meanwhile.
func (s *Server) decideMany(changes int, rule func(*controller.Decision), done func(error)) {
	if changes > maxChanges {
		done(wire.Errorf(kerr.PolicyViolation, "A request may create or configure at most %d things.", maxChanges))
		return
	}
	s.decide(rule, done)
}
