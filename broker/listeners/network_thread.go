package listeners

import (
	"errors"
	"time"

	"golang.org/x/sys/unix"

	"glassbroker/broker/threads"
	"glassbroker/broker/wire"
)

// networkThread moves bytes for many connections and waits on none of them. It
// asks the kernel which sockets are ready, does what can be done without
// blocking, and asks again.
//
// In Kafka: Processor, and its Selector. Lab 4.
type networkThread struct {
	*loop
	listener *Listener

	// Only the thread itself touches these, and the connections.
	connections map[int]*connection // by socket
	nextSweep   time.Time
}

func startNetworkThread(name string, listener *Listener) (*networkThread, error) {
	loop, err := newLoop(name)
	if err != nil {
		return nil, err
	}
	t := &networkThread{loop: loop, listener: listener, connections: map[int]*connection{}}
	t.start(t.run)
	return t, nil
}

func (t *networkThread) run() {
	for !t.stopping() {
		for _, socket := range t.poller.wait(t.closeIdleConnections()) {
			c := t.connections[socket]
			c.lastActive = time.Now()
			if c.request == nil {
				t.receive(c)
			} else {
				t.send(c)
			}
		}
		t.runPosted() // new connections from the acceptor, and outcomes from handlers
	}
	t.runPosted()
	for _, c := range t.connections {
		t.close(c, nil)
	}
}

func (t *networkThread) adopt(c *connection) {
	t.connections[c.socket] = c
	t.await(c, readable)
}

// await asks to hear about the socket once. A connection that awaits nothing is
// what Kafka calls muted.
func (t *networkThread) await(c *connection, event interest) {
	if c.closed {
		return // and its number may be another connection's by now
	}
	c.lastActive = time.Now()
	if err := t.poller.watch(c.socket, event); err != nil {
		t.close(c, err)
	}
}

// receive reads what has arrived, and queues the request once it is whole.
//
// Then the connection stays muted until the response is out. A client may send
// five requests in a row, but the other four wait in the kernel. That is what
// keeps them in order, though any of eight handlers may take each one.
func (t *networkThread) receive(c *connection) {
	frame, err := c.incoming.read(c.socket, t.listener)
	if errors.Is(err, unix.EAGAIN) {
		t.await(c, readable)
		return
	}
	if err != nil {
		t.close(c, err)
		return
	}
	header, body, err := wire.ReadHeader(frame)
	if err != nil {
		t.listener.releaseBuffer(frame, false)
		t.close(c, err)
		return
	}
	c.clientID.Store(header.ClientID)
	c.request = &threads.Request{Header: header, Body: body, Listener: t.listener.Listener, Client: c.client}
	c.request.Reserve = func(bytes int) error { return t.listener.hold(c, bytes) }
	c.request.Return = func(outcome threads.Outcome) {
		t.listener.releaseBuffer(frame, header.Key == produceKey && !outcome.Disconnect)
		outcome = t.listener.holdResponse(c, outcome)
		if !t.post(func() { t.answer(c, outcome) }) {
			outcome.Response.Release()
		}
	}
	t.listener.queue.Put(c.request, t.stopped)
}

func (t *networkThread) answer(c *connection, outcome threads.Outcome) {
	if c.closed || outcome.Disconnect {
		outcome.Response.Release()
		_ = t.listener.hold(c, 0)
		t.close(c, outcome.Cause)
		return
	}
	c.outgoing, c.throttle = outgoing{frame: outcome.Response}, outcome.Throttle
	t.send(c)
}

// send writes as much as the socket takes. A client that reads slowly, or never,
// keeps its own response waiting and nobody else's.
func (t *networkThread) send(c *connection) {
	err := c.outgoing.write(c.socket)
	if errors.Is(err, unix.EAGAIN) {
		t.await(c, writable)
		return
	}
	if err != nil {
		t.close(c, err)
		return
	}
	c.outgoing.frame.Release()
	t.listener.queue.Sent(c.request, t.name)
	_ = t.listener.hold(c, 0)
	c.request, c.outgoing, c.heldSince = nil, outgoing{}, time.Time{}
	if c.throttle > 0 {
		time.AfterFunc(c.throttle, func() { t.post(func() { t.await(c, readable) }) })
		return
	}
	t.await(c, readable)
}
