package listeners

import (
	"errors"
	"net/netip"
	"time"

	"glassbroker/broker/threads"
	"glassbroker/broker/wire"
)

// networkThread moves bytes for many connections and waits on none of them. It
// asks the kernel which sockets are ready, does what can be done without
// blocking, and asks again.
//
// In Kafka: Processor, and its Selector. Lab 4.
type networkThread struct {
	// loop is embedded, so its poller and its mailbox (post, runPosted) are the thread's.
	*loop
	listener *Listener

	// Only the thread itself touches these, and the connections, so none has a lock.
	connections map[int]*connection // by socket
	nextSweep   time.Time
}

// connection is one client's socket, and how far its current request has come.
//
// In Kafka: KafkaChannel.
type connection struct {
	socket   int
	client   netip.AddrPort
	incoming incoming         // a request that has partly arrived
	request  *threads.Request // from its last byte read until its response's last byte written
	outgoing outgoing         // a response that has partly left
	closed   bool
	usage    // its budget, and when it was last active
}

func (t *networkThread) run() {
	for !t.stopping() {
		timeout := t.closeIdleConnections()
		for _, socket := range t.poller.wait(timeout) {
			c := t.connections[socket]
			c.lastActive = time.Now()
			if c.request == nil {
				t.receive(c)
			} else {
				t.send(c)
			}
		}
		t.runPosted() // new connections from the acceptor, and the outcomes of requests
	}
	t.closeAll()
}

// adopt takes a new connection from the acceptor.
func (t *networkThread) adopt(c *connection) {
	t.connections[c.socket] = c
	t.await(c, readable)
}

// await asks the poller to report the socket once. A connection that awaits
// nothing is what Kafka calls muted.
func (t *networkThread) await(c *connection, event interest) {
	if c.closed {
		return // and its socket's number may be another connection's by now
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
//
// In Kafka: Processor.processCompletedReceives.
func (t *networkThread) receive(c *connection) {
	frame, err := t.readFrame(c)
	if errors.Is(err, errWouldBlock) {
		t.await(c, readable) // the rest of it is still on its way
		return
	}
	if err != nil {
		t.close(c, err)
		return
	}
	header, body, err := c.readHeader(frame)
	if err != nil {
		t.close(c, err)
		return
	}
	c.request = t.newRequest(c, header, body)
	t.listener.queue.Put(c.request, t.stopped)
}

func (t *networkThread) newRequest(c *connection, header wire.Header, body []byte) *threads.Request {
	c.clientID.Store(header.ClientID)
	request := &threads.Request{Header: header, Body: body, Listener: t.listener.Listener, Client: c.client, Budget: c.budget}
	request.Session = c.session
	request.Return = func(outcome threads.Outcome) { t.handBack(c, outcome) }
	return request
}

// handBack runs on whichever thread finished the request. That thread must not
// touch the socket, so it leaves the outcome in the network thread's mailbox.
//
// In Kafka: RequestChannel.sendResponse.
func (t *networkThread) handBack(c *connection, outcome threads.Outcome) {
	posted := t.post(func() { t.respond(c, outcome) })
	if !posted {
		outcome.Response.Release() // the network thread has stopped
	}
}

func (t *networkThread) respond(c *connection, outcome threads.Outcome) {
	if c.closed || outcome.Disconnect {
		t.discard(c, outcome)
		return
	}
	c.outgoing = outgoing{frame: outcome.Response, throttle: outcome.Throttle}
	t.send(c)
}

// send writes as much as the socket takes. A client that reads slowly, or never,
// keeps its own response waiting and nobody else's.
func (t *networkThread) send(c *connection) {
	err := c.outgoing.write(c.socket)
	if errors.Is(err, errWouldBlock) {
		t.await(c, writable)
		return
	}
	if err != nil {
		t.close(c, err)
		return
	}
	pause := c.outgoing.throttle
	t.releaseRequest(c)
	c.request = nil
	unmute := func() { t.await(c, readable) }
	if pause > 0 {
		time.AfterFunc(pause, func() { t.post(unmute) }) // the client is over its quota (KIP-219)
		return
	}
	unmute()
}
