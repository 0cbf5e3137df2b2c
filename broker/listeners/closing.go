package listeners

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"

	"golang.org/x/sys/unix"

	"glassbroker/broker/events"
	"glassbroker/broker/threads"
)

func (c *connection) isAwaitingAnswer() bool { return c.request != nil && c.outgoing.frame == nil }

// close ends the connection for this thread, and frees all that it held.
func (t *networkThread) close(c *connection, cause error) {
	if c.closed {
		return
	}
	c.closed = true
	delete(t.connections, c.socket)
	t.poller.forget(c.socket)
	t.listener.forget(c)
	if c.isAwaitingAnswer() {
		c.request.Abandon() // its memory is in use until the answer comes
	} else {
		c.outgoing.frame.Release()
		c.budget.Release()
	}

	cause = t.listener.vetCause(c, cause)
	if errors.Is(cause, errRaft) && t.listener.divert != nil {
		t.listener.explainClose(c, t.listener.handToRaft(c.socket))
		return
	}
	t.listener.explainClose(c, cause)
	_ = unix.Close(c.socket)
}

// explainClose says each cause once for each machine, because a client that is
// turned away tries again and again.
func (l *Listener) explainClose(c *connection, cause error) {
	if cause != nil && !hungUp(cause) {
		l.said.Log(fmt.Sprint(c.client.Addr(), cause), events.Network.Warn("connection-closed",
			"Closed the connection from {client} on listener {listener}: {cause}.",
			"client", c.client, "listener", l.Listener, "cause", cause))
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

// closeAll ends a thread that has been told to stop.
func (t *networkThread) closeAll() {
	t.runPosted()
	for _, c := range t.connections {
		t.close(c, nil)
	}
}

// discard drops an outcome that has no connection to go to, or that ends its own.
func (t *networkThread) discard(c *connection, outcome threads.Outcome) {
	outcome.Response.Release()
	c.budget.Release()
	t.close(c, outcome.Cause)
}

var errRaft = errors.New("it is a voter's Raft connection, and this is no controller listener; check the ports in controller.quorum.voters")
