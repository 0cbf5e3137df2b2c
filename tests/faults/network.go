package main

import (
	"bytes"
	"encoding/binary"
	"io"
	"net"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"glassbroker/broker/wire"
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
	mu        sync.Mutex
	cuts      []*cut
	listeners []net.Listener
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
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	n.listeners = append(n.listeners, listener)
	go func() {
		for {
			caller, err := listener.Accept()
			if err != nil {
				return
			}
			go n.relay(caller, route, target)
		}
	}()
	return listener.Addr().String(), nil
}

func (n *network) relay(caller net.Conn, route flow, target string) {
	defer caller.Close()
	var first bytes.Buffer
	if route.from == anyone {
		route.from = identify(io.TeeReader(caller, &first))
	}
	if !n.pass(route) {
		return
	}
	callee, err := net.Dial("tcp", target)
	if err != nil {
		return
	}
	defer callee.Close()
	ended := make(chan struct{}, 2)
	go n.pump(callee, io.MultiReader(&first, caller), route, ended)
	go n.pump(caller, callee, flow{route.to, route.from, route.control}, ended)
	<-ended
}

// pump holds back the end of a connection too: that is also a packet.
func (n *network) pump(to io.Writer, from io.Reader, f flow, ended chan<- struct{}) {
	defer func() { ended <- struct{}{} }()
	buffer := make([]byte, 16<<10)
	for {
		count, err := from.Read(buffer)
		if !n.pass(f) || err != nil {
			return
		}
		if _, err := to.Write(buffer[:count]); err != nil {
			return
		}
	}
}

// A node's id is in the client id of its requests, and in the hello of its voter.
var signature = regexp.MustCompile(`(?:broker-|"From":)(\d+)`)

func identify(connection io.Reader) int32 {
	var size [4]byte
	_, err := io.ReadFull(connection, size[:])
	if err == nil && string(size[:]) == wire.RaftMagic {
		_, _ = io.ReadFull(connection, size[:]) // the pump meets any error again
	}
	message, _ := io.ReadAll(io.LimitReader(connection, int64(binary.BigEndian.Uint32(size[:]))))
	if match := signature.FindSubmatch(message); match != nil {
		id, _ := strconv.ParseInt(string(match[1]), 10, 32)
		return int32(id)
	}
	return clients
}

func (n *network) closeProxies() {
	for _, listener := range n.listeners {
		_ = listener.Close()
	}
}
