// Package listeners owns the broker's sockets.
//
// A listener is a name and an address to bind. A broker has several so that it
// can tell clients on different networks different addresses: each request
// carries the name of the listener that it came through.
//
//	                               ┌─▶ network thread 0 ─┐
//	listening socket ──▶ acceptor ─┼─▶ network thread 1 ─┼─▶ request queue
//	                     in turn   └─▶ network thread 2 ─┘
//
// A producer connects, and the acceptor gives it to network thread 1. It sends requests A
// and B without waiting. Thread 1 reads A, queues it, and stops reading that socket. It
// serves its other connections until some handler hands back A's response. It writes that,
// and only then reads B. So B cannot overtake A, however many handlers there are.
//
// A poller is Java's Selector: it tells a thread which of its sockets are ready.
//
// # Invariants
//
//   - A connection has at most one request inside the broker.
//   - A connection belongs to one network thread for life, and needs no lock. Other
//     threads reach it only through that thread's mailbox.
//   - No thread here ever waits for one client.
//
// # Read
//
//	bind.go            from the listeners setting to sockets
//	acceptor.go        dealing out new connections
//	network_thread.go  one request at a time, for many connections at once
//	incoming.go        reading a request that comes in pieces
//	outgoing.go        writing a response, with sendfile
//
// # Skip
//
//	listener.go        starting and stopping a listener's threads
//	loop.go            a thread's mailbox
//	poller_linux.go    epoll
//	poller_darwin.go   kqueue
//	socket.go          the system calls
//	taken.go           a port that another server answers on
//	admission.go       the limits on connections
//	usage.go           what a connection holds
//	sweep.go           finding clients that have stalled or gone
//	closing.go         closing, and saying why
//	resize.go          changing the number of network threads
//	metrics.go         how busy the network threads are
//	sessions.go        keeping out a client that has not logged in
//	tls.go             a listener with TLS, which has goroutines in place of these threads
//	tls_connection.go  one connection of it
//
// # In Kafka
//
// SocketServer, Acceptor, Processor and Selector. Labs 3 and 4.
//
// Left out: limits for each client address, and changing listeners while the broker runs.
//
// The designs behind its rules: [KIP-219].
//
// [KIP-219]: https://cwiki.apache.org/confluence/display/KAFKA/KIP-219+-+Improve+quota+communication
package listeners
