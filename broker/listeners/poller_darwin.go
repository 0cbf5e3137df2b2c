package listeners

import (
	"time"

	"golang.org/x/sys/unix"

	"glassbroker/broker/threads"
)

type interest int16

const (
	readable interest = unix.EVFILT_READ
	writable interest = unix.EVFILT_WRITE

	moreFollows = 0 // macOS has no MSG_MORE
	hangUp      = unix.POLLHUP
)

// poller is poller_linux.go in the words of macOS: a kqueue, and a user event
// to interrupt the wait.
type poller struct {
	kqueue   int
	events   [128]unix.Kevent_t
	ready    []int
	idleness *threads.Idleness
}

func newPoller(idleness *threads.Idleness) (*poller, error) {
	kqueue, err := unix.Kqueue()
	if err != nil {
		return nil, err
	}
	p := &poller{kqueue: kqueue, idleness: idleness}
	if err := p.change(unix.Kevent_t{Filter: unix.EVFILT_USER, Flags: unix.EV_ADD | unix.EV_CLEAR}); err != nil {
		p.close()
		return nil, err
	}
	return p, nil
}

func (p *poller) change(event unix.Kevent_t) error {
	_, err := unix.Kevent(p.kqueue, []unix.Kevent_t{event}, nil, nil)
	return err
}

func (p *poller) watch(socket int, event interest) error {
	return p.change(unix.Kevent_t{Ident: uint64(socket), Filter: int16(event), Flags: unix.EV_ADD | unix.EV_ONESHOT})
}

// forget has nothing to do, because closing a descriptor removes its events.
func (p *poller) forget(int) {}

func (p *poller) wait(timeout time.Duration) []int {
	p.idleness.Begin()
	defer p.idleness.End()
	var limit *unix.Timespec
	if timeout != forever {
		limit = new(unix.NsecToTimespec(timeout.Nanoseconds()))
	}
	count, _ := unix.Kevent(p.kqueue, nil, p.events[:], limit)
	p.ready = p.ready[:0]
	for _, event := range p.events[:max(count, 0)] {
		if event.Filter != unix.EVFILT_USER {
			p.ready = append(p.ready, int(event.Ident))
		}
	}
	return p.ready
}

func (p *poller) wake() {
	_ = p.change(unix.Kevent_t{Filter: unix.EVFILT_USER, Fflags: unix.NOTE_TRIGGER})
}

func (p *poller) close() { _ = unix.Close(p.kqueue) }
