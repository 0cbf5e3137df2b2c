package cluster

import (
	"fmt"
	"math/rand/v2"
	"net"
	"strconv"
	"time"
)

// A killed node must find its port free when it starts again. The kernel hands
// out ports from 32768 up, to outgoing connections too, so these are all lower.
// They also stop short of 19092, which people like to give a broker.
const (
	lowestPort = 10000
	portCount  = 9000

	lockOffset = 10000 // from a port to the UDP port that locks it
	attempts   = 1000
)

// Ports hands out loopback ports, and keeps other clusters and labs off them, in
// this process or another. The zero value is ready to use.
//
// The port itself cannot be held, because a node must bind it. All agree instead
// that whoever holds the UDP port lockOffset above it owns it. No crash can leave
// such a lock behind, and `lsof -i :PORT` does not show it.
type Ports struct {
	locks []net.PacketConn
}

// Reserve returns any free port.
func (p *Ports) Reserve() (int, error) {
	return p.firstFree(func(int) int { return lowestPort + rand.IntN(portCount) })
}

// ReserveFrom returns the first free port from a familiar one, such as 9092, upward.
func (p *Ports) ReserveFrom(first int) (int, error) {
	return p.firstFree(func(attempt int) int { return first + attempt })
}

// Release gives up every port.
func (p *Ports) Release() {
	for _, lock := range p.locks {
		_ = lock.Close() // nothing was ever sent on it
	}
	p.locks = nil
}

// Loopback is the address of a port on 127.0.0.1.
func Loopback(port int) string { return fmt.Sprint("127.0.0.1:", port) }

func (p *Ports) reserveAddress() (string, error) {
	port, err := p.Reserve()
	return Loopback(port), err
}

func (p *Ports) firstFree(candidate func(attempt int) int) (port int, err error) {
	for attempt := range attempts {
		port = candidate(attempt)
		if err = p.lock(port); err == nil {
			return port, nil
		}
	}
	return 0, fmt.Errorf("found no free port on 127.0.0.1: %w", err)
}

func (p *Ports) lock(port int) error {
	lock, err := net.ListenPacket("udp", Loopback(port+lockOffset))
	if err != nil {
		return err
	}
	if err := checkFree(port); err != nil {
		_ = lock.Close()
		return err
	}
	p.locks = append(p.locks, lock)
	return nil
}

// IsFree reports whether a server could have a loopback port to itself.
func IsFree(port int) bool { return checkFree(port) == nil }

// checkFree returns nil if a node can bind the port, and would have it to itself.
func checkFree(port int) error {
	if err := checkBindable(port); err != nil {
		return err
	}
	return checkSilent(port)
}

func checkBindable(port int) error {
	// A process started while the listener is open would hold a copy of it for a
	// moment, perhaps just when a node wants the port.
	launching.Lock()
	defer launching.Unlock()
	listener, err := net.Listen("tcp", Loopback(port))
	if err != nil {
		return err
	}
	return listener.Close()
}

// checkSilent finds the servers that binding does not. A Mac lets 127.0.0.1:9092
// be bound beside a server on *:9092, and every system beside one on [::1]:9092.
// A client of localhost:9092 could then reach either of the two.
func checkSilent(port int) error {
	for _, host := range []string{"127.0.0.1", "::1"} {
		address := net.JoinHostPort(host, strconv.Itoa(port))
		if conn, err := net.DialTimeout("tcp", address, time.Second); err == nil {
			_ = conn.Close()
			return fmt.Errorf("a server answers on %s", address)
		}
	}
	return nil
}
