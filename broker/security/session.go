package security

import (
	"crypto/tls"
	"net/netip"
	"strings"
	"sync/atomic"
	"time"
)

// Anonymous is the principal of a client that has shown neither a password nor a certificate.
const Anonymous = "User:ANONYMOUS"

// Session is who is at the other end of one connection. Each request carries it.
//
// A connection has one request inside the broker at a time, so whoever holds that
// request may use the session with no lock. A nil session has no authorizer.
//
// In Kafka: KafkaChannel's Authenticator, and the RequestContext that it fills in.
type Session struct {
	listener  *Listener
	principal string
	host      netip.Addr
	login     login // how far SASL has come

	// deadline is set while the client has yet to prove who it is. The network thread watches it.
	deadline atomic.Pointer[time.Time]
}

// Open starts the session of a new connection.
func (l *Listener) Open(host netip.Addr) *Session {
	s := &Session{listener: l, principal: Anonymous, host: host.Unmap().WithZone("")}
	if l.Protocol.UsesSASL() {
		s.login.stage = awaitingHandshake
	}
	if l.Protocol.UsesSASL() || l.Protocol.UsesTLS() {
		s.deadline.Store(new(time.Now().Add(l.LoginTimeout)))
	}
	return s
}

// Secured takes the outcome of the TLS handshake, which has checked the client's certificate
// if there is one. That names the client only where no SASL login follows.
func (s *Session) Secured(state tls.ConnectionState) error {
	if s.listener.Protocol.UsesSASL() {
		return nil
	}
	s.deadline.Store(nil)
	if len(state.VerifiedChains) == 0 {
		return nil
	}
	name, err := s.listener.mapping.nameOf(state.VerifiedChains[0][0])
	s.principal = "User:" + name
	return err
}

// Principal is the name that ACLs and quotas know the client by, such as User:alice.
func (s *Session) Principal() string {
	if s == nil {
		return Anonymous
	}
	return s.principal
}

// User is the principal without its "User:".
func (s *Session) User() string { return strings.TrimPrefix(s.Principal(), "User:") }

// Host is the address that the client connects from.
func (s *Session) Host() netip.Addr {
	if s == nil {
		return netip.Addr{}
	}
	return s.host
}

// OnBehalfOf returns the session of a client whose request this session's broker has
// forwarded. The controller never saw that client, and takes the broker's word for it.
func (s *Session) OnBehalfOf(principal string, host netip.Addr) *Session {
	return &Session{listener: s.listener, principal: principal, host: host}
}

// Deadline is when the connection is to be closed unless the client has logged in, or the zero time.
func (s *Session) Deadline() time.Time {
	deadline := s.deadline.Load()
	if deadline == nil {
		return time.Time{}
	}
	return *deadline
}

// RequestLimit is the size of the largest request that the client may send now.
// A stranger gets just enough room for a password.
func (s *Session) RequestLimit(usual int) int {
	if s.login.stage == loggedIn {
		return usual
	}
	return min(usual, s.listener.strangerLimit)
}
