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

const (
	longestSweepInterval = 5 * time.Second
	// Half a request holds memory that others need. After this long without a
	// byte, the client's own request.timeout.ms has given up on it too.
	stallTimeout = 30 * time.Second
)

// connection is one client's socket, and how far its current request has come.
//
// In Kafka: KafkaChannel.
type connection struct {
	socket   int
	client   netip.AddrPort
	clientID atomic.Value // a string; the one changing field that other threads read

	incoming   incoming
	request    *threads.Request // from the last byte read until the last byte written
	outgoing   outgoing
	throttle   time.Duration
	lastActive time.Time
	closed     bool
}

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

// closeIdleConnections enforces connections.max.idle.ms, and returns how long the
// thread may sleep. A client that lost its power or its network never says
// goodbye, so silence is the only sign of it.
func (t *networkThread) closeIdleConnections() (sleep time.Duration) {
	if len(t.connections) == 0 {
		return forever
	}
	now, maxIdle := time.Now(), t.listener.cfg.ConnectionsMaxIdle
	if now.Before(t.nextSweep) {
		return t.nextSweep.Sub(now)
	}
	for _, c := range t.connections {
		switch idle := now.Sub(c.lastActive); {
		case maxIdle > 0 && idle > maxIdle:
			events.Network.Info("connection-idle", "Closed the connection from {client}: silent for {idle}, and connections.max.idle.ms is {limit}.",
				"client", c.client, "idle", idle, "limit", maxIdle).Log()
			t.close(c, nil)
		case c.incoming.buffer != nil && idle > stallTimeout:
			t.close(c, fmt.Errorf("it sent part of a request and then nothing for %v", stallTimeout))
		}
	}
	sleep = longestSweepInterval
	if maxIdle > 0 {
		sleep = min(sleep, maxIdle/4)
	}
	t.nextSweep = now.Add(sleep)
	return sleep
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
	c.outgoing.frame.Release()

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
