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
// Files, in reading order:
//
//	bind.go            from the listeners setting to sockets
//	listener.go        starting and stopping a listener's threads
//	acceptor.go        dealing out new connections
//	network_thread.go  one request at a time, for many connections at once
//	incoming.go        reading a frame that comes in pieces
//	outgoing.go        writing one, with sendfile
//	connection.go      closing, and saying why
//	sweep.go           finding clients that have stalled or gone
//	memory.go          the limit on what requests and responses hold
//	buffers.go         room for a frame, as its bytes arrive
//	loop.go            a thread's mailbox; poller_*.go is epoll and kqueue
//
// A connection belongs to one network thread for life, and needs no lock. Other
// threads reach it only through that thread's mailbox.
//
// In Kafka: SocketServer, Acceptor, Processor and Selector. Labs 3 and 4.
//
// Left out: TLS and SASL, so anyone who can reach a port may use it; limits for
// each client address; and changing listeners while the broker runs.
package listeners
