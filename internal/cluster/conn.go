package cluster

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"time"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const clientID = "cluster"

// Conn is a connection to one node that sends requests exactly as they are given:
// no choice of version or of broker, and no retry. It shares no code with the
// broker, so that it can judge what the broker sends.
type Conn struct {
	net.Conn
	ClientID string

	sent            int32  // the last correlation id
	largestResponse uint32 // in bytes; 0 is no limit
}

// Pending is a request that has been sent.
type Pending struct {
	Request       kmsg.Request
	CorrelationID int32
}

// Dial connects to a listener.
func Dial(ctx context.Context, address string) (*Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	return &Conn{Conn: conn, ClientID: clientID}, nil
}

// Request sends one request on a connection of its own.
func Request(ctx context.Context, address string, request kmsg.Request) (kmsg.Response, error) {
	conn, err := Dial(ctx, address)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	return conn.Request(ctx, request)
}

// Request sends a request and reads its response. After an error the connection
// is of no more use.
func (c *Conn) Request(ctx context.Context, request kmsg.Request) (kmsg.Response, error) {
	defer context.AfterFunc(ctx, func() { _ = c.SetDeadline(time.Now()) })()
	pending, err := c.Send(request)
	if err != nil {
		return nil, err
	}
	return c.Receive(pending)
}

// Send writes a request without waiting for its response.
func (c *Conn) Send(request kmsg.Request) (Pending, error) {
	c.sent++
	formatter := kmsg.NewRequestFormatter(kmsg.FormatterClientID(c.ClientID))
	_, err := c.Write(formatter.AppendRequest(nil, request, c.sent))
	return Pending{request, c.sent}, err
}

// Receive reads the next response, which must be the one to pending.
func (c *Conn) Receive(pending Pending) (kmsg.Response, error) {
	body, err := c.ReceiveBody(pending)
	if err != nil {
		return nil, err
	}
	response := pending.Request.ResponseKind()
	if err := response.ReadFrom(body); err != nil {
		return nil, fmt.Errorf("decoding %s v%d: %w", kmsg.NameForKey(response.Key()), response.GetVersion(), err)
	}
	return response, nil
}

// ReceiveBody is Receive without the decoding: the bytes after the header.
func (c *Conn) ReceiveBody(pending Pending) ([]byte, error) {
	var size uint32
	if err := binary.Read(c, binary.BigEndian, &size); err != nil {
		return nil, err
	}
	if c.largestResponse > 0 && size > c.largestResponse {
		return nil, fmt.Errorf("%s announces a response of %d bytes", c.RemoteAddr(), size)
	}
	frame := make([]byte, size)
	if _, err := io.ReadFull(c, frame); err != nil {
		return nil, err
	}
	reader := kbin.Reader{Src: frame}
	if id := reader.Int32(); id != pending.CorrelationID {
		return nil, fmt.Errorf("got the response to request %d while waiting for %d", id, pending.CorrelationID)
	}
	if pending.Request.IsFlexible() && pending.Request.Key() != kmsg.ApiVersions.Int16() {
		kmsg.SkipTags(&reader)
	}
	return reader.Src, reader.Complete()
}
