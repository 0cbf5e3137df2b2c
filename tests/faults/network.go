package main

import (
	"net"
	"slices"
	"sync"

	"glassbroker/internal/proxy"
)

// The parties on the network are the nodes, by id, and these.
const (
	clients   int32 = 0
	zooKeeper int32 = -1
	anyone    int32 = -2
)

// flow is the bytes that go one way, whichever end opened the connection.
type flow struct {
	from, to int32
	control  bool // on a controller listener, or to or from ZooKeeper
}

// cut holds back the flows that it covers, as TCP does while packets are lost.
type cut struct {
	covers func(flow) bool
	healed chan struct{}
	reset  bool // set before healed is closed
}

// network is a proxy on loopback in front of every listener.
type network struct {
	mu      sync.Mutex
	cuts    []*cut
	proxies []*proxy.Proxy
}

// cut starts a cut. When it heals, what it held back arrives late, or with reset
// is lost along with its connection.
func (n *network) cut(covers func(flow) bool) (heal func(reset bool)) {
	c := &cut{covers: covers, healed: make(chan struct{})}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.cuts = append(n.cuts, c)
	return func(reset bool) {
		n.mu.Lock()
		defer n.mu.Unlock()
		n.cuts = slices.DeleteFunc(n.cuts, func(other *cut) bool { return other == c })
		c.reset = reset
		close(c.healed)
	}
}

// pass waits until a flow is open, and reports whether its connection survived.
func (n *network) pass(f flow) bool {
	for {
		n.mu.Lock()
		i := slices.IndexFunc(n.cuts, func(c *cut) bool { return c.covers(f) })
		if i < 0 {
			n.mu.Unlock()
			return true
		}
		c := n.cuts[i]
		n.mu.Unlock()
		if <-c.healed; c.reset {
			return false
		}
	}
}

// proxy returns an address that leads to target. If the route is from anyone, a
// connection's first message tells whose it is.
func (n *network) proxy(route flow, target string) (address string, err error) {
	p, err := proxy.Listen(func(caller net.Conn) { n.relay(caller, route, target) })
	if err != nil {
		return "", err
	}
	n.proxies = append(n.proxies, p)
	return p.Address, nil
}

func (n *network) relay(caller net.Conn, route flow, target string) {
	if route.from == anyone {
		var who proxy.Caller
		who, caller = proxy.Identify(caller)
		route.from = who.Node
	}
	if !n.pass(route) {
		_ = caller.Close()
		return
	}
	back := flow{from: route.to, to: route.from, control: route.control}
	proxy.Relay(caller, target, n.pump(route), n.pump(back))
}

func (n *network) pump(f flow) proxy.Pump {
	return proxy.Bytes(func() bool { return n.pass(f) })
}

func (n *network) closeProxies() {
	for _, p := range n.proxies {
		p.Close()
	}
}
