package listeners

import (
	"errors"
	"time"

	"golang.org/x/sys/unix"

	"glassbroker/broker/threads"
)

type interest uint32

const (
	readable interest = unix.EPOLLIN
	writable interest = unix.EPOLLOUT

	moreFollows = unix.MSG_MORE
	hangUp      = unix.POLLRDHUP
)

// poller lets one thread wait for many sockets. It is what Java's Selector is
// made of on Linux: an epoll instance, and an eventfd to interrupt the wait.
type poller struct {
	epoll, bell int
	events      [128]unix.EpollEvent
	ready       []int
	idleness    *threads.Idleness
}

func newPoller(idleness *threads.Idleness) (*poller, error) {
	epoll, epollErr := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	bell, bellErr := unix.Eventfd(0, unix.EFD_CLOEXEC|unix.EFD_NONBLOCK)
	p := &poller{epoll: epoll, bell: bell, idleness: idleness}
	// Edge-triggered, so each ring is reported once and the bell is never read.
	err := unix.EpollCtl(epoll, unix.EPOLL_CTL_ADD, bell, &unix.EpollEvent{Events: unix.EPOLLIN | unix.EPOLLET, Fd: int32(bell)})
	if err != nil {
		p.close()
		return nil, errors.Join(epollErr, bellErr, err)
	}
	return p, nil
}

// watch makes wait report the socket once, when it is ready or broken.
func (p *poller) watch(socket int, event interest) error {
	once := &unix.EpollEvent{Events: uint32(event) | unix.EPOLLONESHOT, Fd: int32(socket)}
	err := unix.EpollCtl(p.epoll, unix.EPOLL_CTL_MOD, socket, once)
	if errors.Is(err, unix.ENOENT) {
		return unix.EpollCtl(p.epoll, unix.EPOLL_CTL_ADD, socket, once)
	}
	return err
}

// forget must come before closing: epoll goes on watching a socket for as long
// as any copy of its descriptor is open.
func (p *poller) forget(socket int) { _ = unix.EpollCtl(p.epoll, unix.EPOLL_CTL_DEL, socket, nil) }

// wait sleeps until a socket is ready, wake is called, or the timeout passes.
// The result is valid until the next call.
func (p *poller) wait(timeout time.Duration) []int {
	p.idleness.Begin()
	defer p.idleness.End()
	if timeout > 0 {
		timeout += time.Millisecond // rounding down to 0 would spin
	}
	// Only a signal can make this fail, and that is a wake-up with nothing ready.
	count, _ := unix.EpollWait(p.epoll, p.events[:], int(timeout.Milliseconds()))
	p.ready = p.ready[:0]
	for _, event := range p.events[:max(count, 0)] {
		if int(event.Fd) != p.bell {
			p.ready = append(p.ready, int(event.Fd))
		}
	}
	return p.ready
}

// wake is the one method that other threads may call.
func (p *poller) wake() { _, _ = unix.Write(p.bell, []byte{0: 1, 7: 0}) }

func (p *poller) close() {
	_ = unix.Close(p.epoll)
	_ = unix.Close(p.bell)
}
