package listeners

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"syscall"

	"golang.org/x/sys/unix"

	"glassbroker/broker/config"
	"glassbroker/broker/metadata"
	"glassbroker/broker/wire"
)

// listen lets package net resolve the host and bind, with IPv4 and IPv6 on one
// socket when the host is empty. Then it takes the socket away, because Go's own
// poller would otherwise watch it in place of the acceptor.
func listen(address string) (socket int, port int32, err error) {
	listener, err := Listen(address)
	if err != nil {
		return 0, 0, errors.Unwrap(err) // the wrapper only repeats the address
	}
	defer listener.Close()
	raw, err := listener.(*net.TCPListener).SyscallConn()
	if err != nil {
		return 0, 0, err
	}
	controlErr := raw.Control(func(original uintptr) { socket, err = unix.FcntlInt(original, unix.F_DUPFD_CLOEXEC, 0) })
	return socket, int32(listener.Addr().(*net.TCPAddr).Port), errors.Join(controlErr, err)
}

// giveUpBinding frees the ports that were bound, and explains the one that was not.
func giveUpBinding(bound []*Listener, failed metadata.Endpoint, err error) error {
	for _, listener := range bound {
		listener.Close()
	}
	return fmt.Errorf("cannot bind listener %s://%s: %w. %s", failed.Listener, failed.Address(), err, bindAdvice(failed, err))
}

func bindAdvice(endpoint metadata.Endpoint, err error) string {
	_, unknownHost := errors.AsType[*net.DNSError](err)
	switch {
	case errors.Is(err, unix.EADDRINUSE):
		return fmt.Sprintf("Port %[1]d is taken, perhaps by another broker: `lsof -i :%[1]d` names the process. "+
			"Stop it, or choose another port in listeners", endpoint.Port)
	case errors.Is(err, unix.EADDRNOTAVAIL), unknownHost:
		return fmt.Sprintf("This machine does not have the address %[1]s. listeners is where to bind, and advertised.listeners "+
			"is what clients dial. For an outside address, set listeners=%[2]s://0.0.0.0:%[3]d and advertised.listeners=%[2]s://%[4]s",
			endpoint.Host, endpoint.Listener, endpoint.Port, endpoint.Address())
	case errors.Is(err, unix.EACCES):
		return "Ports below 1024 are for root. Choose a higher one in listeners"
	default:
		return "Check the listeners setting"
	}
}

// errWouldBlock is how a socket that never waits says "not now": there is nothing
// to read or to accept yet, or no room to write.
var errWouldBlock error = unix.EAGAIN

// acceptOne takes one connection that is waiting.
func acceptOne(listening int) (*connection, error) {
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

// accept passes over the clients that gave up while they waited.
func accept(listening int) (*connection, error) {
	for {
		c, err := acceptOne(listening)
		if !errors.Is(err, unix.ECONNABORTED) {
			return c, err
		}
	}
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

// sendBytes writes what the socket takes. A region that follows goes in the same packet.
func sendBytes(socket int, bytes []byte, next *wire.Region) (sent int, err error) {
	flags := 0
	if next != nil && next.Length > 0 {
		flags = moreFollows
	}
	return unix.SendmsgN(socket, bytes, nil, nil, flags)
}

// sendfile has the kernel send part of a file, and returns how much the socket took.
func sendfile(socket int, file *os.File, position, length int64) (sent int64, err error) {
	n, err := unix.Sendfile(socket, int(file.Fd()), &position, int(length))
	switch {
	case errors.Is(err, unix.EINTR):
		err = nil
	case err == nil && n == 0:
		err = errTruncated // the file ends early
	}
	return int64(max(n, 0)), err // macOS reports progress and EAGAIN together
}
