package listeners

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"glassbroker/broker/metadata"
)

// Bind opens one listening socket for each entry of the listeners setting, or
// none at all. Clients can connect from now on, but wait until Serve.
//
// advertised.listeners plays no part here. It makes no socket: it is only text
// that the broker puts in its answers.
//
// In Kafka: Acceptor.openServerSocket. Lab 3.
func Bind(endpoints []metadata.Endpoint) ([]*Listener, error) {
	var bound []*Listener
	requestBytes := new(atomic.Int64)
	for _, endpoint := range endpoints {
		socket, port, err := listen(endpoint.Address())
		if err != nil {
			for _, listener := range bound {
				listener.Close()
			}
			return nil, fmt.Errorf("cannot bind listener %s://%s: %w. %s",
				endpoint.Listener, endpoint.Address(), err, bindAdvice(endpoint, err))
		}
		endpoint.Port = port
		bound = append(bound, &Listener{
			Endpoint: endpoint, socket: socket, requestBytes: requestBytes, open: map[*connection]*networkThread{},
		})
	}
	return bound, nil
}

// listen lets package net resolve the host and bind, with IPv4 and IPv6 on one
// socket when the host is empty. Then it takes the socket away, because Go's own
// poller would otherwise watch it in place of the acceptor.
func listen(address string) (socket int, port int32, err error) {
	var settings net.ListenConfig
	settings.SetMultipathTCP(false)
	listener, err := settings.Listen(context.Background(), "tcp", address)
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
