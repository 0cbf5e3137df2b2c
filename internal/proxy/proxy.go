// Package proxy stands between two programs on loopback, so that a test or the playground
// can make the network between them fail.
//
//	caller ──▶ Proxy ──Relay──▶ requests Pump ──▶ target
//	       ◀─────────────────── responses Pump ◀─
//
// A Proxy takes connections, and can be cut. Relay joins one of them to its target
// with a Pump for each direction, which may hold back what passes or hang up.
package proxy

import (
	"net"
	"sync"
)

// Proxy is a listener on loopback whose connections a test can cut.
type Proxy struct {
	Address string

	listener net.Listener

	mu   sync.Mutex // guards what follows
	cut  bool
	open map[*connection]bool
}

// Listen hands each connection to serve, on a goroutine of its own. Most call Relay.
// A connection stays open after serve has returned, so a serve that does nothing is
// a frozen server.
func Listen(serve func(caller net.Conn)) (*Proxy, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	p := &Proxy{Address: listener.Addr().String(), listener: listener, open: map[*connection]bool{}}
	go p.accept(serve)
	return p, nil
}

func (p *Proxy) accept(serve func(net.Conn)) {
	for {
		accepted, err := p.listener.Accept()
		if err != nil {
			return
		}
		caller := &connection{accepted, p}
		if p.admit(caller) {
			go serve(caller)
		} else {
			_ = caller.Close()
		}
	}
}

func (p *Proxy) admit(caller *connection) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.open[caller] = true
	return !p.cut
}

// SetCut closes every connection, and each new one until it is called with false.
func (p *Proxy) SetCut(cut bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cut = cut
	if cut {
		for caller := range p.open {
			_ = caller.Conn.Close()
		}
		clear(p.open)
	}
}

// Close stops listening, and closes every connection.
func (p *Proxy) Close() {
	_ = p.listener.Close()
	p.SetCut(true)
}

// connection leaves its proxy's list when it is closed, as a long run has thousands.
type connection struct {
	net.Conn
	proxy *Proxy
}

func (c *connection) Close() error {
	c.proxy.mu.Lock()
	defer c.proxy.mu.Unlock()
	delete(c.proxy.open, c)
	return c.Conn.Close()
}
