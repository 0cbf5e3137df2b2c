package listeners

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"glassbroker/broker/config"
	"glassbroker/broker/events"
	"glassbroker/broker/threads"
)

// connection is one client's socket, and how far its current request has come.
//
// In Kafka: KafkaChannel.
type connection struct {
	socket   int
	client   netip.AddrPort
	clientID atomic.Value // a string; other threads read it
	held     atomic.Int64 // on the memory account, besides the frame

	incoming   incoming
	request    *threads.Request // from the last byte read until the last byte written
	outgoing   outgoing
	throttle   time.Duration
	lastActive time.Time
	heldSince  time.Time // when a sweep first saw this request hold memory
	closed     bool
}

func (c *connection) isAwaitingAnswer() bool { return c.request != nil && c.outgoing.frame == nil }

// tune ignores errors: it fails only on a socket that the first read finds dead.
func (c *connection) tune(cfg *config.Broker) {
	// A response is complete when it is written, so holding it back gains nothing.
	_ = unix.SetsockoptInt(c.socket, unix.IPPROTO_TCP, unix.TCP_NODELAY, 1)
	_ = unix.SetsockoptInt(c.socket, unix.SOL_SOCKET, unix.SO_KEEPALIVE, 1)
	if cfg.SocketSendBufferBytes > 0 {
		_ = unix.SetsockoptInt(c.socket, unix.SOL_SOCKET, unix.SO_SNDBUF, cfg.SocketSendBufferBytes)
	}
	if cfg.SocketReceiveBufferBytes > 0 {
		_ = unix.SetsockoptInt(c.socket, unix.SOL_SOCKET, unix.SO_RCVBUF, cfg.SocketReceiveBufferBytes)
	}
}

// close ends the connection for this thread, and frees all that it held.
func (t *networkThread) close(c *connection, cause error) {
	if c.closed {
		return
	}
	c.closed = true
	delete(t.connections, c.socket)
	t.poller.forget(c.socket)
	t.listener.forget(c)
	t.listener.releaseBuffer(c.incoming.buffer, false)
	if c.isAwaitingAnswer() {
		c.request.Abandon() // its memory is in use until the answer comes
	} else {
		c.outgoing.frame.Release()
		_ = t.listener.hold(c, 0)
	}

	if errors.Is(cause, errRaft) && t.listener.divert != nil {
		t.explainClose(c, t.listener.handToRaft(c.socket))
		return
	}
	t.explainClose(c, cause)
	_ = unix.Close(c.socket)
}

// explainClose says each cause once for each machine, because a client that is
// turned away tries again and again.
func (t *networkThread) explainClose(c *connection, cause error) {
	if cause != nil && !hungUp(cause) {
		t.listener.said.Log(fmt.Sprint(c.client.Addr(), cause), events.Network.Warn("connection-closed",
			"Closed the connection from {client} on listener {listener}: {cause}.",
			"client", c.client, "listener", t.listener.Listener, "cause", cause))
	}
}

// hungUp tells a client that simply left from one that did something wrong.
func hungUp(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, unix.ECONNRESET) || errors.Is(err, unix.EPIPE) || errors.Is(err, unix.ENOTCONN)
}

// handToRaft turns the socket into the ordinary net.Conn that the library wants.
func (l *Listener) handToRaft(socket int) error {
	file := os.NewFile(uintptr(socket), "raft")
	defer file.Close()
	conn, err := net.FileConn(file)
	if err == nil {
		go l.divert(conn)
	}
	return err
}
