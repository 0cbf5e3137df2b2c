package peers

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/security"
)

// Connection is a socket to another node, opened when it is needed.
type Connection struct {
	dialer      security.Dialer
	renewAt     time.Time // when its login needs repeating, if ever
	formatter   *kmsg.RequestFormatter
	address     string
	socket      net.Conn
	correlation int32
	buffer      bytes.Buffer
}

// NewConnection returns a connection that will introduce itself as clientID.
func NewConnection(clientID string, dialer security.Dialer) *Connection {
	return &Connection{dialer: dialer, formatter: kmsg.NewRequestFormatter(kmsg.FormatterClientID(clientID))}
}

// Request sends a request and waits for the response until ctx ends. The request
// must be of a flexible version. Bytes in the response last until the next call.
func (c *Connection) Request(ctx context.Context, address string, request kmsg.Request) (kmsg.Response, error) {
	expiring := !c.renewAt.IsZero() && time.Now().After(c.renewAt)
	if c.socket == nil || c.address != address || expiring {
		c.Close()
		socket, renewAt, err := c.dialer.Dial(ctx, address)
		if err != nil {
			return nil, err
		}
		c.socket, c.address = socket, address
		c.renewAt = renewAt
	}
	// Closing the socket is what wakes a read from a frozen peer.
	socket := c.socket
	keepOpen := context.AfterFunc(ctx, func() { _ = socket.Close() })
	response, err := c.exchange(request)
	if !keepOpen() {
		err = fmt.Errorf("no answer from %s: %w", address, ctx.Err())
	}
	if err != nil {
		c.Close() // a late response would be taken for the next request's
		return nil, err
	}
	return response, nil
}

func (c *Connection) exchange(request kmsg.Request) (kmsg.Response, error) {
	c.correlation++
	if _, err := c.socket.Write(c.formatter.AppendRequest(nil, request, c.correlation)); err != nil {
		return nil, err
	}
	var header struct {
		Size, Correlation int32
		Tags              uint8
	}
	if err := binary.Read(c.socket, binary.BigEndian, &header); err != nil {
		return nil, fmt.Errorf("%s closed the connection: %w", c.address, err)
	}
	if header.Correlation != c.correlation || header.Tags != 0 {
		return nil, fmt.Errorf("%s does not answer as a broker does", c.address)
	}
	c.buffer.Reset()
	if _, err := io.CopyN(&c.buffer, c.socket, int64(header.Size)-5); err != nil {
		return nil, fmt.Errorf("%s closed the connection: %w", c.address, err)
	}
	response := request.ResponseKind()
	return response, response.ReadFrom(c.buffer.Bytes())
}

// Close closes the socket. The next request opens another.
func (c *Connection) Close() {
	if c.socket != nil {
		_ = c.socket.Close()
		c.socket = nil
	}
}
