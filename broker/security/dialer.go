package security

import (
	"context"
	"crypto/tls"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/events"
)

// Dialer connects a node to another node's listener, exactly as a client would.
// The zero value is for PLAINTEXT.
//
// In Kafka: ChannelBuilders.clientChannelBuilder, and SaslClientAuthenticator.
type Dialer struct {
	tls       *tls.Config
	mechanism string // empty without SASL
	account   account
	said      *events.Once
}

// account is the name and the password that a node logs in with.
type account struct{ user, password string }

// Dial returns a connection that is ready for requests. If renewAt is not zero, the
// login will expire soon after it, and later requests need a new connection.
func (d Dialer) Dial(ctx context.Context, address string) (conn net.Conn, renewAt time.Time, err error) {
	conn, renewAt, err = d.dial(ctx, address)
	_, distrusted := errors.AsType[*tls.CertificateVerificationError](err)
	if _, refused := errors.AsType[*kerr.Error](err); refused || distrusted {
		// Trying again will not help, and whoever tries again keeps quiet about a node that is only down.
		d.said.Log(address+err.Error(), events.Network.Warn("node-not-trusted",
			"this node and the one at {address} do not accept each other: {cause}", "address", address, "cause", err))
	}
	return conn, renewAt, err
}

func (d Dialer) dial(ctx context.Context, address string) (conn net.Conn, renewAt time.Time, err error) {
	if d.tls != nil {
		conn, err = (&tls.Dialer{Config: d.tls}).DialContext(ctx, "tcp", address)
	} else {
		conn, err = new(net.Dialer).DialContext(ctx, "tcp", address)
	}
	if err != nil || d.mechanism == "" {
		return conn, time.Time{}, err
	}
	began := time.Now()
	keepOpen := context.AfterFunc(ctx, func() { _ = conn.Close() })
	lifetime, err := d.logIn(conn)
	if !keepOpen() {
		err = ctx.Err()
	}
	if err != nil {
		_ = conn.Close()
		return nil, time.Time{}, fmt.Errorf("cannot log in to %s as %s with %s: %w", address, d.account.user, d.mechanism, err)
	}
	if lifetime > 0 {
		renewAt = began.Add(lifetime / 4 * 3)
	}
	return conn, renewAt, nil
}

func (d Dialer) logIn(conn net.Conn) (lifetime time.Duration, err error) {
	handshake := &kmsg.SASLHandshakeResponse{Version: 1}
	if err := exchange(conn, &kmsg.SASLHandshakeRequest{Version: 1, Mechanism: d.mechanism}, handshake); err != nil {
		return 0, err
	}
	if err := kerr.ErrorForCode(handshake.ErrorCode); err != nil {
		return 0, err
	}
	if d.mechanism == "PLAIN" {
		_, lifetime, err = sendToken(conn, "\x00"+d.account.user+"\x00"+d.account.password)
		return lifetime, err
	}
	client, err := scramHashes[d.mechanism].NewClientUnprepped(d.account.user, d.account.password, "")
	if err != nil {
		return 0, err
	}
	conversation := client.NewConversation()
	answer := ""
	for {
		token, err := conversation.Step(answer)
		if err != nil || conversation.Done() {
			return lifetime, err
		}
		answer, lifetime, err = sendToken(conn, token)
		if err != nil {
			return 0, err
		}
	}
}

func sendToken(conn net.Conn, token string) (answer string, lifetime time.Duration, err error) {
	response := &kmsg.SASLAuthenticateResponse{Version: 1}
	if err := exchange(conn, &kmsg.SASLAuthenticateRequest{Version: 1, SASLAuthBytes: []byte(token)}, response); err != nil {
		return "", 0, err
	}
	lifetime = time.Duration(response.SessionLifetimeMillis) * time.Millisecond
	return string(response.SASLAuthBytes), lifetime, kerr.ErrorForCode(response.ErrorCode)
}

const largestLoginResponse = 1 << 16

// exchange is for versions that are not flexible: their responses have only a correlation id in front.
func exchange(conn net.Conn, request kmsg.Request, response kmsg.Response) error {
	if _, err := conn.Write(kmsg.NewRequestFormatter().AppendRequest(nil, request, 0)); err != nil {
		return err
	}
	var size uint32
	if err := binary.Read(conn, binary.BigEndian, &size); err != nil {
		return err
	}
	if size < 4 || size > largestLoginResponse {
		return errors.New("it does not answer as a SASL listener does")
	}
	frame := make([]byte, size)
	if _, err := io.ReadFull(conn, frame); err != nil {
		return err
	}
	return response.ReadFrom(frame[4:])
}
