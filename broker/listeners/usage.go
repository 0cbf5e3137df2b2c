package listeners

import (
	"sync/atomic"
	"time"

	"glassbroker/broker/budget"
	"glassbroker/broker/security"
)

// usage is what the limits, the sweep and glass sockets know about a connection.
type usage struct {
	budget     *budget.Budget    // of its one request
	session    *security.Session // who the client is
	clientID   atomic.Value      // a string; other threads read it
	lastActive time.Time
	heldSince  time.Time // when a sweep first saw this request hold memory
}

// releaseRequest frees all that a request held, now that its response has gone.
func (t *networkThread) releaseRequest(c *connection) {
	c.outgoing.frame.Release()
	c.outgoing = outgoing{}
	t.listener.queue.Sent(c.request, t.name)
	c.budget.Release()
	c.heldSince = time.Time{}
}
