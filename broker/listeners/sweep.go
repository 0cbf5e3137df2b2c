package listeners

import (
	"fmt"
	"io"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"
	"golang.org/x/sys/unix"

	"glassbroker/broker/events"
)

const (
	longestSweepInterval = time.Second
	// Half a request holds memory that others need. After this long without a
	// byte, the client's own request.timeout.ms has given up on it too.
	stallTimeout = 30 * time.Second
	// While memory is short, nobody may sit on it for longer than this. Otherwise
	// a few clients that send or read very slowly would shut out all the others.
	holdTimeout = 5 * time.Second
)

// closeIdleConnections looks over the connections that the poller has nothing to
// say about, and returns how long the thread may sleep.
func (t *networkThread) closeIdleConnections() (sleep time.Duration) {
	if len(t.connections) == 0 {
		return forever
	}
	now := time.Now()
	if now.Before(t.nextSweep) {
		return t.nextSweep.Sub(now)
	}
	for _, c := range t.connections {
		t.sweep(c, now)
	}
	sleep = longestSweepInterval
	if maxIdle := t.listener.cfg.ConnectionsMaxIdle; maxIdle > 0 {
		sleep = min(sleep, maxIdle/4)
	}
	t.nextSweep = now.Add(sleep)
	return sleep
}

func (t *networkThread) sweep(c *connection, now time.Time) {
	if c.heldSince.IsZero() && c.budget.HoldsMemory() {
		c.heldSince = now
	}
	switch idle, maxIdle := now.Sub(c.lastActive), t.listener.cfg.ConnectionsMaxIdle; {
	case maxIdle > 0 && idle > maxIdle:
		// A client that lost its power or its network never says goodbye.
		t.listener.explainIdle(c, idle)
		t.close(c, nil)
	case !c.isAwaitingAnswer() && c.isOverdue(now):
		t.close(c, t.listener.whyOverdue(c))
	case c.isAwaitingAnswer() && c.request.Key == kmsg.Produce.Int16() && !c.request.IsParked():
		// With acks=0 a producer may hang up while its last records are still unread.
	case c.isAwaitingAnswer() && idle > longestSweepInterval && hasHungUp(c.socket):
		t.close(c, io.EOF)
	case c.incoming.buffer != nil && idle > stallTimeout:
		t.close(c, fmt.Errorf("it sent part of a request and then nothing for %v", stallTimeout))
	case c.budget.HoldsMemory() && now.Sub(c.heldSince) > holdTimeout && t.listener.memory.IsShort():
		t.close(c, errHeldMemory)
	}
}

var errHeldMemory = fmt.Errorf("it held memory for %v while over half of queued.max.request.bytes was in use", holdTimeout)

func (l *Listener) explainIdle(c *connection, idle time.Duration) {
	events.Network.Info("connection-idle",
		"Closed the connection from {client}: silent for {idle}, and connections.max.idle.ms is {limit}.",
		"client", c.client, "idle", idle, "limit", l.cfg.ConnectionsMaxIdle).Log()
}

// hasHungUp asks about a muted connection, which the poller is not watching.
func hasHungUp(socket int) bool {
	ready, _ := unix.Poll([]unix.PollFd{{Fd: int32(socket), Events: hangUp}}, 0)
	return ready > 0
}
