package lab

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
)

// Below 32768 the system never takes a port for an outgoing connection, so the
// port of a stopped broker is still free when it comes back.
const firstPort, portCount = 10000, 10000

// ports hands out loopback ports, and keeps other labs off them.
//
// The port itself cannot be held, because a broker must bind it. Labs agree
// instead that whoever holds the UDP port portCount above it owns it. The system
// takes such a claim back however the lab ends, and `lsof -i :PORT` does not see it.
type ports struct {
	familiar bool // count upward from the usual number
	claims   []io.Closer
}

func (p *ports) reserve(usual int) (int, error) {
	for attempt := range 1000 {
		port := usual + attempt
		if !p.familiar {
			port = firstPort + rand.IntN(portCount)
		}
		claim, err := net.ListenPacket("udp", loopback(port+portCount))
		if err != nil {
			continue
		}
		p.claims = append(p.claims, claim)
		if listener, err := net.Listen("tcp", loopback(port)); err == nil {
			return port, listener.Close()
		}
	}
	return 0, errors.New("found no free port on 127.0.0.1")
}

func (p *ports) address(usual int) (string, error) {
	port, err := p.reserve(usual)
	return loopback(port), err
}

func (p *ports) release() {
	for _, claim := range p.claims {
		_ = claim.Close() // nothing was ever sent on it
	}
}

func loopback(port int) string { return fmt.Sprintf("127.0.0.1:%d", port) }
