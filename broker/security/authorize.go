package security

import (
	"fmt"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/events"
)

// Authorize is what a handler calls before it touches a resource. It returns the error
// for the response, which names no operation and no ACL. The event does.
//
// It is asked for each request, so a deleted ACL stops a connection that is already open.
//
// In Kafka: AuthHelper.authorize, and kafka-authorizer.log. Lab 20.
func (s *Session) Authorize(operation Operation, resource Resource) error {
	switch s.decide(operation, resource) {
	case allowed:
		return nil
	case unknown:
		return kerr.NotController // only a voter that is not active serves without an image
	case denied:
		s.explain(operation, resource, events.Server.Warn("denied-by-acl",
			"{principal} at {host} is refused {operation} on {resource}: an ACL denies it, "+
				"and none can allow it until that one is removed",
			"principal", s.principal, "host", s.host, "operation", nameOf(operation), "resource", resource))
	case notAllowed:
		s.explain(operation, resource, events.Server.Warn("authorization-failed",
			"{principal} at {host} is refused {operation} on {resource}: no ACL allows it. This one would: {acl}",
			"principal", s.principal, "host", s.host, "operation", nameOf(operation), "resource", resource,
			"acl", flagsToAllow(s.principal, operation, resource)))
	}
	return refusals[resource.Type]
}

// May is Authorize with no event. It is for leaving things out of a list, and for
// trying a wider right first: neither is a client being refused what it asked for.
func (s *Session) May(operation Operation, resource Resource) bool {
	return s.decide(operation, resource) == allowed
}

func (s *Session) decide(operation Operation, resource Resource) verdict {
	if !s.HasAuthorizer() {
		return allowed
	}
	q := question{principal: s.principal, host: s.host, operation: operation, resource: resource}
	return s.listener.authorizer.decide(s.listener.image(), q)
}

// HasAuthorizer is false if authorizer.class.name is not set. Everything is then allowed.
func (s *Session) HasAuthorizer() bool { return s != nil && s.listener.authorizer != nil }

// explain logs a denial once, since a client that is refused often tries again for ever.
func (s *Session) explain(operation Operation, resource Resource, event events.Event) {
	s.listener.said.Log(fmt.Sprint(s.principal, s.host, operation, resource), event)
}
