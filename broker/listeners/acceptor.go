package listeners

import "errors"

// acceptor is the thread that takes a listener's new connections. It reads
// nothing from them, so no client can keep it from the next one.
//
// In Kafka: Acceptor. Labs 3 and 4.
type acceptor struct {
	*loop
	listener *Listener
	dealt    int // how many connections it has handed on
}

func (a *acceptor) run() {
	for !a.stopping() {
		err := a.poller.watch(a.listener.socket, readable)
		if err == nil {
			a.poller.wait(forever)
			err = a.acceptAll()
		}
		a.runPosted() // a change to num.network.threads
		if err != nil {
			a.listener.rest(err)
		}
	}
}

// acceptAll takes every connection that is waiting. Each gets a socket of its own,
// and the listening socket stays free for the next.
func (a *acceptor) acceptAll() error {
	for !a.stopping() {
		c, err := accept(a.listener.socket)
		if errors.Is(err, errWouldBlock) {
			return nil
		}
		if err != nil {
			return err
		}
		a.deal(c)
	}
	return nil
}

// deal hands connections to the network threads in turn, like cards. It does not
// ask which thread is busy, and a connection stays with its thread for life.
func (a *acceptor) deal(c *connection) {
	network := a.listener.network
	thread := network[a.dealt%len(network)]
	if a.admit(c, thread) {
		a.dealt++
		thread.post(func() { thread.adopt(c) })
	}
}
