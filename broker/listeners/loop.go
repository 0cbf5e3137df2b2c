package listeners

import (
	"fmt"
	"sync"
	"time"

	"glassbroker/broker/threads"
)

const forever = -time.Millisecond

// loop is what an acceptor and a network thread share: a thread that sleeps in
// its poller, and a mailbox through which other threads can give it work. With
// the mailbox, only the thread itself ever touches its sockets.
type loop struct {
	name    string
	poller  *poller
	thread  *threads.Thread
	stopped chan struct{}

	// alive is read-locked while posting, so the poller is not closed under a wake.
	alive   sync.RWMutex
	mailMu  sync.Mutex
	mailbox []func()
}

func newLoop(name string, idleness *threads.Idleness) (*loop, error) {
	poller, err := newPoller(idleness)
	if err != nil {
		return nil, fmt.Errorf("cannot start %s: %w", name, err)
	}
	return &loop{name: name, poller: poller, stopped: make(chan struct{})}, nil
}

func (l *loop) start(run func()) {
	threads.ReserveProcs(1)
	l.thread = l.poller.idleness.Start(l.name, func(<-chan struct{}) { run() })
}

// post asks the thread to run work, and reports whether it will. It never waits
// for the thread, so a handler cannot be held up by a busy network thread.
func (l *loop) post(work func()) bool {
	l.alive.RLock()
	defer l.alive.RUnlock()
	if l.stopping() {
		return false
	}
	l.mailMu.Lock()
	l.mailbox = append(l.mailbox, work)
	first := len(l.mailbox) == 1
	l.mailMu.Unlock()
	if first { // otherwise a wake-up is already on its way
		l.poller.wake()
	}
	return true
}

func (l *loop) runPosted() {
	l.mailMu.Lock()
	posted := l.mailbox
	l.mailbox = nil
	l.mailMu.Unlock()
	for _, work := range posted {
		work()
	}
}

func (l *loop) stopping() bool {
	select {
	case <-l.stopped:
		return true
	default:
		return false
	}
}

func (l *loop) stop() {
	l.alive.Lock()
	close(l.stopped)
	l.alive.Unlock()
	l.poller.wake()
	l.thread.Stop()
	l.poller.close()
	threads.ReserveProcs(-1)
}
