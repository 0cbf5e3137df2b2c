package listeners

import (
	"cmp"
	"fmt"
	"net"
	"slices"
	"sync"

	"golang.org/x/sys/unix"

	"glassbroker/broker/budget"
	"glassbroker/broker/config"
	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
	"glassbroker/broker/security"
	"glassbroker/broker/threads"
)

// Listener is one entry of the listeners setting: a name, a listening socket,
// an acceptor and num.network.threads network threads.
type Listener struct {
	metadata.Endpoint // where it is bound; Port is never 0

	// Security is set before Serve. Without it, the listener is PLAINTEXT.
	Security *security.Listener

	socket int
	said   events.Once
	closed sync.Once

	idleness threads.Idleness // of its network threads

	// Set by Serve.
	cfg    *config.Broker
	queue  *threads.RequestQueue
	memory *budget.Pool
	divert func(net.Conn)

	started int // how many network threads it has ever had

	mu       sync.Mutex    // guards the rest, which Sockets reads from outside
	tls      *tlsTransport // in place of the next two
	acceptor *acceptor
	network  []*networkThread
	open     map[*connection]*networkThread
}

// Serve starts the listener's threads. Requests go to queue. A connection that
// opens with wire.RaftMagic goes to divert instead, if that is not nil.
//
// In Kafka: SocketServer.createDataPlaneAcceptorAndProcessors. Lab 4.
func (l *Listener) Serve(cfg *config.Broker, queue *threads.RequestQueue, memory *budget.Pool, divert func(net.Conn)) (err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.cfg, l.queue, l.memory, l.divert = cfg, queue, memory, divert
	l.open = map[*connection]*networkThread{}
	l.Security = cmp.Or(l.Security, &security.Listener{Protocol: "PLAINTEXT"})
	if l.Security.Protocol.UsesTLS() {
		l.tls, err = startTLS(l)
		return err
	}
	for range cfg.NetworkThreads {
		thread, err := startNetworkThread(l.nextThreadName(), l)
		if err != nil {
			return err
		}
		l.network = append(l.network, thread)
	}
	name := fmt.Sprintf("data-plane-kafka-socket-acceptor-%s-%s-%d", l.Listener, l.Security.Protocol, l.Port)
	l.acceptor, err = startAcceptor(name, l)
	return err
}

// nextThreadName never gives a number twice, though its thread may have ended.
func (l *Listener) nextThreadName() string {
	number := l.firstThreadNumber() + l.started
	l.started++
	return fmt.Sprintf("data-plane-kafka-network-thread-%d-%s-%s-%d", l.cfg.NodeID, l.Listener, l.Security.Protocol, number)
}

// firstThreadNumber continues the count from the listener before. The
// controller's listeners and the broker's are counted apart.
func (l *Listener) firstThreadNumber() (number int) {
	forController := func(name string) bool { return slices.Contains(l.cfg.ControllerListeners, name) }
	for _, earlier := range l.cfg.Listeners {
		if earlier.Listener == l.Listener {
			break
		}
		if forController(earlier.Listener) == forController(l.Listener) {
			number += l.cfg.NetworkThreads
		}
	}
	return number
}

// Close frees the port and closes every connection. Answers that handlers give
// afterwards are dropped. It is safe without Serve, and more than once.
func (l *Listener) Close() {
	l.closed.Do(func() {
		if l.tls != nil {
			l.tls.stop()
		}
		if l.acceptor != nil {
			l.acceptor.stop()
		}
		_ = unix.Close(l.socket)
		for _, thread := range l.network {
			thread.stop()
		}
	})
}

// Socket is the listening socket or one connection, with what lsof cannot know.
type Socket struct {
	Descriptor int    `json:"fd"`
	Listener   string `json:"listener,omitempty"`
	Thread     string `json:"thread,omitempty"`
	ClientID   string `json:"clientId,omitempty"` // of the latest request
}

// Sockets returns the listening socket, then the connections in no order.
func (l *Listener) Sockets() []Socket {
	l.mu.Lock()
	defer l.mu.Unlock()
	sockets := []Socket{{Descriptor: l.socket, Listener: l.Listener}}
	if l.acceptor != nil {
		sockets[0].Thread = l.acceptor.name
	}
	for c, thread := range l.open {
		clientID, _ := c.clientID.Load().(string)
		socket := Socket{Descriptor: c.socket, Listener: l.Listener, ClientID: clientID}
		if thread != nil {
			socket.Thread = thread.name
		}
		sockets = append(sockets, socket)
	}
	return sockets
}

func startAcceptor(name string, listener *Listener) (*acceptor, error) {
	loop, err := newLoop(name, &threads.Idleness{}) // no metric shows an acceptor's
	if err != nil {
		return nil, err
	}
	a := &acceptor{loop: loop, listener: listener}
	a.start(a.run)
	return a, nil
}

func startNetworkThread(name string, listener *Listener) (*networkThread, error) {
	loop, err := newLoop(name, &listener.idleness)
	if err != nil {
		return nil, err
	}
	t := &networkThread{loop: loop, listener: listener, connections: map[int]*connection{}}
	t.start(t.run)
	return t, nil
}
