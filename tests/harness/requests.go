package harness

import (
	"context"
	"errors"
	"io"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cluster"
)

// Conn is a raw connection that fails its test when it cannot send or receive.
type Conn struct {
	*cluster.Conn
	T testing.TB
}

// Dial connects for the rest of the test.
func Dial(t testing.TB, address string) *Conn {
	t.Helper()
	conn, err := cluster.Dial(Context(t), address)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return &Conn{conn, t}
}

// Request is any of kmsg's requests. R, the type of its response, is inferred.
type Request[R kmsg.Response] interface {
	kmsg.Request
	RequestWith(context.Context, kmsg.Requestor) (R, error)
}

// Ask sends a request at a version and returns its response.
func Ask[R kmsg.Response](c *Conn, version int16, request Request[R]) R {
	c.T.Helper()
	return Begin(c, version, request)()
}

// Begin sends a request at a version, and returns what waits for its response.
func Begin[R kmsg.Response](c *Conn, version int16, request Request[R]) (await func() R) {
	c.T.Helper()
	pending := c.Post(version, request)
	return func() R {
		c.T.Helper()
		c.bePatient()
		response, err := c.Receive(pending)
		require.NoError(c.T, err, "%s v%d", kmsg.NameForKey(request.Key()), version)
		return response.(R)
	}
}

// Post sends a request whose response, if any, the caller deals with.
func (c *Conn) Post(version int16, request kmsg.Request) cluster.Pending {
	c.T.Helper()
	c.bePatient()
	request.SetVersion(version)
	pending, err := c.Send(request)
	require.NoError(c.T, err)
	return pending
}

// RequireClosed waits for the broker to close the connection without a word.
func (c *Conn) RequireClosed() {
	c.T.Helper()
	c.bePatient()
	_, err := c.Read(make([]byte, 1))
	require.True(c.T, errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET),
		"the connection should have been closed, but reading it gave the error %v", err)
}

func (c *Conn) bePatient() {
	_ = c.SetDeadline(time.Now().Add(Patience)) // on a closed connection the next step fails
}

// Code checks an error code, and reports a wrong one by name. nil is no error.
func Code(t testing.TB, want *kerr.Error, got int16, message ...any) bool {
	t.Helper()
	name := func(err *kerr.Error) string {
		if err == nil {
			return "NONE"
		}
		return err.Message
	}
	return assert.Equal(t, name(want), name(kerr.TypedErrorForCode(got)), message...)
}

// OK ends the test unless the code is that of no error.
func OK(t testing.TB, got int16, message ...any) {
	t.Helper()
	require.NoError(t, kerr.ErrorForCode(got), message...)
}
