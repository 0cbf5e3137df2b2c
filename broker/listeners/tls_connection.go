package listeners

import (
	"bufio"
	"context"
	"crypto/tls"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/threads"
	"glassbroker/broker/wire"
)

// tlsConnection is one client of a tlsTransport.
type tlsConnection struct {
	*connection // its session, its budget and its address
	transport   *tlsTransport
	conn        *tls.Conn

	outcomes chan threads.Outcome // has room for that of its one request
	mu       sync.Mutex           // guards gone
	gone     bool                 // nobody will take an outcome any more
}

func unmapped(address netip.AddrPort) netip.AddrPort {
	return netip.AddrPortFrom(address.Addr().Unmap(), address.Port())
}

// serve is the goroutine's whole life. Compare networkThread.run: the same steps, in
// a straight line, because this may wait.
func (c *tlsConnection) serve() {
	l := c.transport.listener
	keepOpen := context.AfterFunc(c.transport.ctx, c.cut)
	err := c.handshake()
	for err == nil {
		err = c.serveRequest()
	}
	keepOpen()
	l.forget(c.connection)
	err = l.vetCause(c.connection, err)
	if errors.Is(err, errRaft) && l.divert != nil {
		l.divert(c.conn)
		return
	}
	if !errors.Is(err, net.ErrClosed) {
		l.explainClose(c.connection, err)
	}
	_ = c.conn.Close()
}

// cut ends whatever the goroutine is waiting for on the socket.
func (c *tlsConnection) cut() { _ = c.conn.NetConn().Close() }

func (c *tlsConnection) handshake() error {
	_ = c.conn.SetDeadline(c.session.Deadline())
	err := c.conn.Handshake()
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	switch {
	case notTLS:
		return fmt.Errorf("it did not begin a TLS handshake, and this listener is %[1]s; "+
			"set the client's security.protocol to %[1]s",
			c.transport.listener.Security.Protocol)
	case err != nil:
		return fmt.Errorf("the TLS handshake failed: %w", withoutAddresses(err))
	}
	return c.session.Secured(c.conn.ConnectionState())
}

// withoutAddresses drops the client's port from an error, so that one cause is logged once.
func withoutAddresses(err error) error {
	if failed, found := errors.AsType[*net.OpError](err); found && failed.Addr != nil {
		return failed.Err
	}
	return err
}

// serveRequest reads a request, waits for its outcome and writes that. Only then is the next one read.
func (c *tlsConnection) serveRequest() error {
	l := c.transport.listener
	size, err := c.readSize()
	if err != nil {
		return err
	}
	stopWatching := c.watchMemory()
	defer stopWatching()
	request, err := c.readRequest(size)
	if err != nil {
		c.budget.Release()
		return err
	}
	l.queue.Put(request, c.transport.ctx.Done())
	outcome, err := c.await(request)
	if err != nil {
		c.abandon(request)
		return err
	}
	err = c.respond(outcome)
	if err != nil {
		return err
	}
	l.queue.Sent(request, c.transport.name)
	if c.session.HasFailed() {
		return io.EOF
	}
	return c.pause(outcome.Throttle)
}

func (c *tlsConnection) readSize() (int, error) {
	l := c.transport.listener
	var start [4]byte
	c.allow(l.cfg.ConnectionsMaxIdle)
	_, err := io.ReadFull(c.conn, start[:])
	if errors.Is(err, os.ErrDeadlineExceeded) && c.isOverdue(time.Now()) {
		return 0, l.whyOverdue(c.connection)
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		l.explainIdle(c.connection, l.cfg.ConnectionsMaxIdle)
		return 0, io.EOF
	}
	if err != nil {
		return 0, withoutAddresses(err)
	}
	size := int(int32(binary.BigEndian.Uint32(start[:])))
	limit := l.requestLimit(c.connection)
	if size < 0 || size > limit {
		return 0, explainSize(string(start[:]), size, limit)
	}
	return size, nil
}

// allow gives the next read or write so long, or for ever if that is not positive. A stranger may get less.
func (c *tlsConnection) allow(wait time.Duration) {
	deadline := c.session.Deadline()
	if c.session.HasFailed() {
		deadline = time.Now().Add(stallTimeout) // it is yet to be told
	}
	if wait > 0 && (deadline.IsZero() || time.Until(deadline) > wait) {
		deadline = time.Now().Add(wait)
	}
	_ = c.conn.SetDeadline(deadline) // on a closed connection the next step fails
}

func (c *tlsConnection) readRequest(size int) (request *threads.Request, err error) {
	var frame []byte
	for filled := 0; filled < size; {
		if filled == len(frame) {
			frame, err = c.budget.Grow(size)
			if err != nil {
				return nil, err
			}
		}
		c.allow(stallTimeout)
		count, err := c.conn.Read(frame[filled:])
		filled += count
		if err != nil && filled < size {
			return nil, withoutAddresses(err)
		}
	}
	header, body, err := c.readHeader(frame)
	if err != nil {
		return nil, err
	}
	c.clientID.Store(header.ClientID)
	return &threads.Request{
		Header: header, Body: body, Listener: c.transport.listener.Listener, Client: c.client,
		Budget: c.budget, Session: c.session, Return: c.handBack,
	}, nil
}

// watchMemory closes a connection that sits on memory while memory is short, as a sweep does.
func (c *tlsConnection) watchMemory() (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var look func()
	look = func() {
		switch {
		case ctx.Err() != nil:
		case c.budget.HoldsMemory() && c.transport.listener.memory.IsShort():
			c.transport.listener.explainClose(c.connection, errHeldMemory)
			c.cut()
		default:
			time.AfterFunc(longestSweepInterval, look)
		}
	}
	timer := time.AfterFunc(holdTimeout, look)
	return func() {
		cancel()
		timer.Stop()
	}
}

// await waits for the outcome, and now and then looks whether the client is still there.
func (c *tlsConnection) await(request *threads.Request) (threads.Outcome, error) {
	for {
		select {
		case outcome := <-c.outcomes:
			return outcome, nil
		case <-c.transport.ctx.Done():
			return threads.Outcome{}, net.ErrClosed
		case <-time.After(longestSweepInterval):
		}
		// With acks=0 a producer may hang up while its last records are still unread.
		mayHaveLeft := request.Key == kmsg.Produce.Int16() && !request.IsParked()
		if !mayHaveLeft && c.hasHungUp() {
			return threads.Outcome{}, io.EOF
		}
	}
}

func (c *tlsConnection) hasHungUp() bool {
	gone := true // if it was cut, Control does nothing
	control, _ := c.conn.NetConn().(*net.TCPConn).SyscallConn()
	_ = control.Control(func(socket uintptr) { gone = hasHungUp(int(socket)) })
	return gone
}

// handBack runs on whichever thread finished the request.
func (c *tlsConnection) handBack(outcome threads.Outcome) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.gone {
		c.release(outcome)
		return
	}
	c.outcomes <- outcome
}

// abandon sees to it that a request's memory is freed whenever its outcome comes.
func (c *tlsConnection) abandon(request *threads.Request) {
	c.mu.Lock()
	c.gone = true
	c.mu.Unlock()
	if len(c.outcomes) > 0 {
		c.release(<-c.outcomes)
	}
	request.Abandon()
}

func (c *tlsConnection) release(outcome threads.Outcome) {
	outcome.Response.Release()
	c.budget.Release()
}

func (c *tlsConnection) respond(outcome threads.Outcome) error {
	defer c.release(outcome)
	switch {
	case outcome.Disconnect && outcome.Cause == nil:
		return io.EOF
	case outcome.Disconnect:
		return outcome.Cause
	case outcome.Response == nil:
		return nil
	}
	buffer := writeBuffers.Get().(*bufio.Writer)
	defer writeBuffers.Put(buffer)
	buffer.Reset(c)
	for _, piece := range outcome.Response.Pieces {
		_, _ = buffer.Write(piece.Bytes) // Flush returns the error too
		if err := copyRegion(buffer, piece.Region); err != nil {
			return err
		}
	}
	return buffer.Flush()
}

var writeBuffers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, 64<<10) }}

// copyRegion is what TLS costs a consumer's fetch. The kernel does not have the keys, so there
// is no sendfile: the broker reads the records from the page cache, encrypts them, and writes them.
//
// In Kafka: SslTransportLayer.transferFrom. Lab 20.
func copyRegion(to *bufio.Writer, region *wire.Region) error {
	if region == nil {
		return nil
	}
	for copied := int64(0); copied < region.Length; {
		if to.Available() == 0 {
			if err := to.Flush(); err != nil {
				return err
			}
		}
		chunk := to.AvailableBuffer()[:min(int64(to.Available()), region.Length-copied)]
		_, err := region.File.ReadAt(chunk, region.Position+copied)
		if region.Truncated() || errors.Is(err, io.EOF) {
			return errTruncated
		}
		if err != nil {
			return err
		}
		if _, err := to.Write(chunk); err != nil {
			return err
		}
		copied += int64(len(chunk))
	}
	return nil
}

// Write encrypts and sends. A client that stops reading counts as idle.
func (c *tlsConnection) Write(bytes []byte) (int, error) {
	c.allow(c.transport.listener.cfg.ConnectionsMaxIdle)
	count, err := c.conn.Write(bytes)
	return count, withoutAddresses(err)
}

// pause keeps a client that is over its quota waiting (KIP-219).
func (c *tlsConnection) pause(throttle time.Duration) error {
	if throttle <= 0 {
		return nil
	}
	if maxIdle := c.transport.listener.cfg.ConnectionsMaxIdle; maxIdle > 0 && throttle > maxIdle {
		throttle = maxIdle
	}
	select {
	case <-time.After(throttle):
		return nil
	case <-c.transport.ctx.Done():
		return net.ErrClosed
	}
}
