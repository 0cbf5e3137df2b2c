package listeners

import (
	"context"
	"slices"
	"time"

	"glassbroker/broker/threads"
)

// A network thread that is to end has this long for the requests that it has read. One
// of them may be the very request that changed num.network.threads.
const (
	drainTimeout  = 2 * time.Second
	drainInterval = 10 * time.Millisecond
)

// Resize starts or ends network threads until there are that many. A new thread gets only
// new connections. One that ends closes its own, and their clients connect again.
// Only one thread at a time may call Resize or Close.
//
// In Kafka: DataPlaneAcceptor.reconfigure. Lab 4.
func (l *Listener) Resize(ctx context.Context, count int) error {
	if l.acceptor == nil || count == len(l.network) {
		return nil // with no acceptor, it has no network threads either
	}
	for len(l.network) < count {
		thread, err := startNetworkThread(l.nextThreadName(), l)
		if err != nil {
			return err
		}
		l.dealTo(append(slices.Clone(l.network), thread))
	}
	leaving := l.network[count:]
	l.dealTo(l.network[:count])

	ctx, cancel := context.WithTimeout(ctx, drainTimeout)
	defer cancel()
	for _, thread := range leaving {
		thread.drain(ctx)
		thread.stop()
	}
	return nil
}

// dealTo has the acceptor itself change the list, which it reads with no lock. From
// then on it posts nothing to a thread that is not in it.
func (l *Listener) dealTo(network []*networkThread) {
	l.acceptor.call(func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.network = network
	})
}

// drain waits until the requests that the thread has now have had their responses.
func (t *networkThread) drain(ctx context.Context) {
	pending := map[*connection]*threads.Request{}
	t.call(func() {
		for _, c := range t.connections {
			if c.request != nil {
				pending[c] = c.request
			}
		}
	})
	for len(pending) > 0 && ctx.Err() == nil {
		time.Sleep(drainInterval)
		t.call(func() {
			for c, request := range pending {
				if c.closed || c.request != request {
					delete(pending, c)
				}
			}
		})
	}
}

// call is post, and waits until the work is done.
func (l *loop) call(work func()) {
	done := make(chan struct{})
	posted := l.post(func() {
		work()
		close(done)
	})
	if posted {
		<-done
	}
}
