package cluster

import (
	"fmt"
	"math/rand/v2"
	"net"
)

// A killed node must find its port free when it starts again, and two things
// could take it meanwhile. The kernel hands out ports from 32768 up, to outgoing
// connections too, so these are all lower. And another cluster, perhaps in
// another process, could pick it: so a cluster holds the UDP port of the same
// number for as long as it lives, as a lock that no crash can leave behind.
// The labs' ports are below these.
const (
	lowestPort = 20000
	portCount  = 12000
)

type ports struct {
	locks []net.PacketConn
}

// reserve returns a free loopback address.
func (p *ports) reserve() (address string, err error) {
	for range 100 {
		address = fmt.Sprint("127.0.0.1:", lowestPort+rand.IntN(portCount))
		if err = p.lock(address); err == nil {
			return address, nil
		}
	}
	return "", fmt.Errorf("no free port on loopback: %w", err)
}

func (p *ports) lock(address string) error {
	lock, err := net.ListenPacket("udp", address)
	if err != nil {
		return err
	}
	if err := probe(address); err != nil {
		_ = lock.Close()
		return err
	}
	p.locks = append(p.locks, lock)
	return nil
}

// probe reports whether a listener can bind the address.
func probe(address string) error {
	// A process started while the listener is open would hold a copy of it for a
	// moment, perhaps just when a node wants the port.
	launching.Lock()
	defer launching.Unlock()
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	return listener.Close()
}

func (p *ports) release() {
	for _, lock := range p.locks {
		_ = lock.Close()
	}
	p.locks = nil
}
