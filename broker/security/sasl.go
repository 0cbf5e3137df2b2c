package security

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/events"
	"glassbroker/broker/wire"
)

// stage is how far a connection has come in logging in.
//
//	awaitingHandshake ─SaslHandshake─▶ awaitingToken ─SaslAuthenticate, once or twice─▶ loggedIn
//	                                         ▲                                             │
//	                                         └──────── SaslHandshake, to log in again ─────┘
type stage int

const (
	loggedIn stage = iota // or the listener asks for no login
	awaitingHandshake
	awaitingToken
	failed // for good: another guess needs another connection
)

// login is the SASL state of one connection.
//
// In Kafka: SaslServerAuthenticator. Lab 20.
type login struct {
	stage        stage
	mechanism    string
	conversation conversation
	// bare is set after version 0 of SaslHandshake. Tokens then travel with a size and no header.
	bare bool
	// expires is set by a login that must be repeated (KIP-368).
	expires time.Time
}

// conversation is the broker's half of a mechanism. It answers each of the client's
// tokens, and names the user once the client has proved who it is.
type conversation interface {
	step(token []byte) (answer []byte, user string, err error)
}

// Admit decides whether a request may be looked at. An error costs the connection.
func (s *Session) Admit(api kmsg.Key) error {
	stage := s.login.stage
	switch {
	case stage == loggedIn && api != kmsg.SASLHandshake && s.hasExpired():
		return fmt.Errorf("the login of %s is older than connections.max.reauth.ms, and was not repeated", s.principal)
	case stage == loggedIn,
		stage == awaitingHandshake && (api == kmsg.ApiVersions || api == kmsg.SASLHandshake),
		stage == awaitingToken && api == kmsg.SASLAuthenticate:
		return nil
	case stage == failed:
		return errors.New("it went on after its login had failed")
	}
	return fmt.Errorf("it sent a request before logging in, and this listener is %[1]s; "+
		"set the client's security.protocol to %[1]s",
		s.listener.Protocol)
}

func (s *Session) hasExpired() bool {
	return !s.login.expires.IsZero() && time.Now().After(s.login.expires)
}

// Handshake takes the client's choice of mechanism, and returns those that there are.
func (s *Session) Handshake(mechanism string, bare bool) (offered []string, err error) {
	again := s.login.stage == loggedIn
	if again && (s.login.expires.IsZero() || bare) {
		return nil, kerr.IllegalSaslState // no login is wanted
	}
	offered = s.listener.mechanisms
	if !slices.Contains(offered, mechanism) {
		s.fail(mechanism, fmt.Errorf("sasl.enabled.mechanisms has only %v", offered))
		return offered, kerr.UnsupportedSaslMechanism
	}
	if again && mechanism != s.login.mechanism {
		s.fail(mechanism, fmt.Errorf("it first logged in with %s", s.login.mechanism))
		return offered, kerr.UnsupportedSaslMechanism
	}
	if again {
		s.deadline.Store(new(time.Now().Add(s.listener.LoginTimeout)))
	}
	s.login.stage = awaitingToken
	s.login.mechanism = mechanism
	s.login.bare = bare
	s.login.conversation = s.listener.newConversation(mechanism)
	return offered, nil
}

// Authenticate answers one token. After the last, lifetime is how soon the client must
// log in again, or 0 for never. Until then, taking a password away does not end its connections.
func (s *Session) Authenticate(token []byte) (answer []byte, lifetime time.Duration, err error) {
	if s.login.stage != awaitingToken {
		return nil, 0, wire.Errorf(kerr.IllegalSaslState, "SaslAuthenticate request received after successful authentication")
	}
	answer, user, err := s.login.conversation.step(token)
	if err != nil {
		s.fail(s.login.mechanism, err)
		return nil, 0, refusalOf(s.login.mechanism)
	}
	if user == "" {
		return answer, 0, nil // the mechanism needs another round
	}
	again := !s.login.expires.IsZero()
	if again && "User:"+user != s.principal {
		s.fail(s.login.mechanism, fmt.Errorf("it first logged in as %s, and now as %.100q", s.principal, user))
		return nil, 0, wire.Errorf(kerr.SaslAuthenticationFailed,
			"Cannot change principals during re-authentication from User.%s: User.%s", s.User(), user)
	}
	s.principal = "User:" + user
	s.login = login{stage: loggedIn, mechanism: s.login.mechanism}
	s.deadline.Store(nil)
	lifetime = s.listener.lifetimes[s.login.mechanism]
	if lifetime > 0 {
		s.login.expires = time.Now().Add(lifetime)
	}
	return answer, lifetime, nil
}

// fail tells the operator the real cause. The connection is closed once the client has its answer.
func (s *Session) fail(mechanism string, cause error) {
	s.login.stage = failed
	s.deadline.Store(new(time.Now()))
	mechanism = fmt.Sprintf("%.40s", mechanism)
	s.listener.said.Log(fmt.Sprint(s.host, mechanism, cause), events.Network.Warn("authentication-failed",
		"the client at {client} failed to log in on listener {listener} with {mechanism}: {cause}",
		"client", s.host, "listener", s.listener.name, "mechanism", mechanism, "cause", cause))
}

// refusalOf is all that the client is told. It does not say which of the name and the password was wrong.
func refusalOf(mechanism string) error {
	if mechanism == "PLAIN" {
		return wire.Errorf(kerr.SaslAuthenticationFailed, "Authentication failed: Invalid username or password")
	}
	return wire.Errorf(kerr.SaslAuthenticationFailed,
		"Authentication failed during authentication due to invalid credentials with SASL mechanism %s", mechanism)
}

// ExpectsBareToken reports whether the next frame is a token with no header.
func (s *Session) ExpectsBareToken() bool { return s.login.stage == awaitingToken && s.login.bare }

// HasFailed reports whether the client has had its one try.
func (s *Session) HasFailed() bool { return s.login.stage == failed }

// FailureDelay is how long a refusal is held back, which slows down guessing.
func (s *Session) FailureDelay() time.Duration { return s.listener.failureDelay }
