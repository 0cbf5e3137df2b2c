package listeners

import (
	"errors"
	"net/netip"
	"syscall"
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

// acceptor is the thread that takes a listener's new connections. It reads
// nothing from them, so no client can keep it from the next one.
//
// In Kafka: Acceptor. Labs 3 and 4.
type acceptor struct {
	*loop
	listener *Listener
	dealt    int // how many connections it has handed on
}

func startAcceptor(name string, listener *Listener) (*acceptor, error) {
	loop, err := newLoop(name)
	if err != nil {
		return nil, err
	}
	a := &acceptor{loop: loop, listener: listener}
	a.start(a.run)
	return a, nil
}

func (a *acceptor) run() {
	for !a.stopping() {
		err := a.poller.watch(a.listener.socket, readable)
		if err == nil {
			a.poller.wait(forever)
			err = a.acceptAll()
		}
		if err != nil {
			a.listener.said.Log(err.Error(), events.Network.Warn("accept-failed",
				"Listener {listener} cannot accept connections for now: {cause}. It keeps trying. ulimit -n sets the limit on open files.",
				"listener", a.listener.Listener, "cause", err))
			// The connection is still waiting, so trying again at once would spin.
			time.Sleep(pauseAfterFailedAccept)
		}
	}
}

func (a *acceptor) acceptAll() error {
	for !a.stopping() {
		c, err := accept(a.listener.socket)
		switch {
		case err == nil:
			a.deal(c)
		case errors.Is(err, unix.EAGAIN):
			return nil
		case !errors.Is(err, unix.ECONNABORTED): // that client gave up while it waited
			return err
		}
	}
	return nil
}

// deal hands connections to the network threads in turn, like cards. It does not
// ask which thread is busy, and a connection stays with its thread for life.
func (a *acceptor) deal(c *connection) {
	l := a.listener
	thread := l.network[a.dealt%len(l.network)]
	switch {
	case isOneOfTheLastDescriptors(c.socket) && l.connectionCount() >= connectionsAlwaysAllowed:
		a.refuse(c, "the process is nearly out of file descriptors (ulimit -n)")
	case !l.admit(c, thread):
		a.refuse(c, "it has as many as max.connections allows")
	default:
		a.dealt++
		c.tune(l.cfg)
		thread.post(func() { thread.adopt(c) })
	}
}

func (a *acceptor) refuse(c *connection, cause string) {
	a.listener.said.Log(cause, events.Network.Warn("connection-refused",
		"Listener {listener} is closing new connections, starting with one from {client}: {cause}.",
		"listener", a.listener.Listener, "client", c.client, "cause", cause))
	_ = unix.Close(c.socket)
}

// The kernel always gives out the lowest free number, so a high one means that
// all below it are in use.
func isOneOfTheLastDescriptors(descriptor int) bool {
	var limit unix.Rlimit
	return unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) == nil &&
		uint64(descriptor) >= limit.Cur-min(descriptorsKeptForLogs, limit.Cur/4)
}

func accept(listening int) (*connection, error) {
	syscall.ForkLock.RLock() // so that no child process inherits the socket
	defer syscall.ForkLock.RUnlock()
	socket, client, err := unix.Accept(listening)
	if err != nil {
		return nil, err
	}
	unix.CloseOnExec(socket)
	if err := unix.SetNonblock(socket, true); err != nil {
		return nil, errors.Join(err, unix.Close(socket))
	}
	return &connection{socket: socket, client: AddressOf(client)}, nil
}

// AddressOf converts the kernel's form of an IP address. Other kinds are not valid.
func AddressOf(address unix.Sockaddr) netip.AddrPort {
	switch address := address.(type) {
	case *unix.SockaddrInet4:
		return netip.AddrPortFrom(netip.AddrFrom4(address.Addr), uint16(address.Port))
	case *unix.SockaddrInet6:
		return netip.AddrPortFrom(netip.AddrFrom16(address.Addr).Unmap(), uint16(address.Port))
	}
	return netip.AddrPort{}
}
