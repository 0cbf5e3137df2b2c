package listeners

import (
	"time"

	"golang.org/x/sys/unix"

	"glassbroker/broker/events"
)

const (
	// Connections never take the process's last file descriptors, or a crowd of
	// clients could keep a log from opening its next segment.
	descriptorsKeptForLogs = 64
	// A node cannot start without its own connections to the controller, so a
	// listener's first few are let in however many files the logs have open.
	connectionsAlwaysAllowed = 8
	pauseAfterFailedAccept   = 100 * time.Millisecond
)

// admit readies a new connection for its thread, or closes it if it is one too many.
func (a *acceptor) admit(c *connection, thread *networkThread) bool {
	admitted := a.listener.admit(c, thread)
	if !admitted {
		_ = unix.Close(c.socket)
	}
	return admitted
}

// admit leaves the closing to its caller. A connection with TLS has no thread.
func (l *Listener) admit(c *connection, thread *networkThread) bool {
	switch {
	case isOneOfTheLastDescriptors(c.socket) && l.connectionCount() >= connectionsAlwaysAllowed:
		l.refuse(c, "the process is nearly out of file descriptors (ulimit -n)")
		return false
	case !l.count(c, thread):
		l.refuse(c, "it has as many as max.connections allows")
		return false
	}
	c.tune(l.cfg)
	c.budget = l.memory.Open()
	c.session = l.Security.Open(c.client.Addr())
	return true
}

func (l *Listener) refuse(c *connection, cause string) {
	l.said.Log(cause, events.Network.Warn("connection-refused",
		"Listener {listener} is closing new connections, starting with one from {client}: {cause}.",
		"listener", l.Listener, "client", c.client, "cause", cause))
}

// The kernel always gives out the lowest free number, so a high one means that
// all below it are in use.
func isOneOfTheLastDescriptors(descriptor int) bool {
	var limit unix.Rlimit
	return unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) == nil &&
		uint64(descriptor) >= limit.Cur-min(descriptorsKeptForLogs, limit.Cur/4)
}

// rest follows a failure to accept. The connection is still waiting, so trying
// again at once would spin.
func (l *Listener) rest(cause error) {
	l.said.Log(cause.Error(), events.Network.Warn("accept-failed",
		"Listener {listener} cannot accept connections for now: {cause}. It keeps trying. ulimit -n sets the limit on open files.",
		"listener", l.Listener, "cause", cause))
	time.Sleep(pauseAfterFailedAccept)
}

// count notes a new connection, unless the listener already has all it may.
func (l *Listener) count(c *connection, thread *networkThread) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.open) >= l.cfg.MaxConnections {
		return false
	}
	l.open[c] = thread
	return true
}

func (l *Listener) forget(c *connection) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.open, c)
}

func (l *Listener) connectionCount() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.open)
}
