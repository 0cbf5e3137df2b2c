package listeners

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"

	"golang.org/x/sys/unix"

	"glassbroker/broker/threads"
)

// tlsTransport serves a listener that uses TLS, in place of an acceptor and network threads.
//
// Go's TLS cannot stop halfway through a handshake and go on later, as a network thread
// would need. So each connection gets a goroutine that simply waits for its socket, which
// is how Go servers are usually written: the runtime keeps a poller of its own, and a
// goroutine that waits holds no thread. The request queue and the handlers are the same.
//
// In Kafka: SslTransportLayer, which the ordinary network threads drive. Lab 20.
type tlsTransport struct {
	listener *Listener
	socket   net.Listener
	name     string // where a network thread's name would be shown

	ctx     context.Context // ends when the listener is closed
	cancel  context.CancelFunc
	running sync.WaitGroup
}

func startTLS(l *Listener) (*tlsTransport, error) {
	copied, err := unix.FcntlInt(uintptr(l.socket), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(copied), l.Listener)
	defer file.Close()
	socket, err := net.FileListener(file)
	if err != nil {
		return nil, err
	}
	t := &tlsTransport{listener: l, socket: socket, name: fmt.Sprintf("goroutine-%s-%s", l.Listener, l.Security.Protocol)}
	t.ctx, t.cancel = context.WithCancel(context.Background())
	t.running.Go(t.acceptAll)
	return t, nil
}

func (t *tlsTransport) acceptAll() {
	for {
		raw, err := t.socket.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			t.listener.rest(err)
			continue
		}
		c := t.newConnection(raw.(*net.TCPConn))
		if !t.listener.admit(c.connection, nil) {
			_ = raw.Close()
			continue
		}
		t.running.Go(c.serve)
	}
}

func (t *tlsTransport) newConnection(raw *net.TCPConn) *tlsConnection {
	c := &tlsConnection{
		connection: &connection{client: unmapped(raw.RemoteAddr().(*net.TCPAddr).AddrPort())},
		transport:  t, conn: tls.Server(raw, t.listener.Security.TLS), outcomes: make(chan threads.Outcome, 1),
	}
	control, _ := raw.SyscallConn() // both fail only on a closed connection
	_ = control.Control(func(socket uintptr) { c.socket = int(socket) })
	return c
}

func (t *tlsTransport) stop() {
	t.cancel()
	_ = t.socket.Close()
	t.running.Wait()
}
