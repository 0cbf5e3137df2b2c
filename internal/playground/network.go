package playground

import (
	"maps"
	"net"
	"slices"
	"sync"
	"time"

	"glassbroker/internal/cluster"
	"glassbroker/internal/proxy"
)

const (
	// fetchDelay is long enough to see, and far short of replica.lag.time.max.ms.
	fetchDelay = 2 * time.Second
	// A cut holds a connection's bytes for so long, and then loses it, as TCP gives up.
	longestHold = time.Minute
	holdCheck   = 50 * time.Millisecond
)

// network is a relay in front of every port that nodes dial each other on. The brokers
// know nothing of it.
type network struct {
	relays []*proxy.Proxy
	ports  cluster.Ports // behind the relays

	mu   sync.Mutex // guards the rest
	cut  map[int32]bool
	slow map[int32]bool
}

func newNetwork() *network { return &network{cut: map[int32]bool{}, slow: map[int32]bool{}} }

// front returns an address that leads to one of a node's ports.
func (n *network) front(node int32, port string) (address string, err error) {
	relay, err := proxy.Listen(func(connection net.Conn) {
		caller, connection := proxy.Identify(connection)
		open := func() bool { return caller.Node == 0 || caller.Node == node || n.await(caller.Node, node) }
		late := func() bool {
			if caller.Fetcher && n.has(n.slow, caller.Node) {
				time.Sleep(fetchDelay)
			}
			return open()
		}
		proxy.Relay(connection, port, proxy.Bytes(late), proxy.Bytes(open))
	})
	if err != nil {
		return "", err
	}
	n.relays = append(n.relays, relay)
	return relay.Address, nil
}

// await reports whether the way between two nodes is open, or opens in time.
func (n *network) await(a, b int32) bool {
	for began := time.Now(); n.has(n.cut, a) || n.has(n.cut, b); time.Sleep(holdCheck) {
		if time.Since(began) > longestHold {
			return false
		}
	}
	return true
}

func (n *network) has(nodes map[int32]bool, id int32) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return nodes[id]
}

// set reports whether that changes anything.
func (n *network) set(nodes map[int32]bool, id int32, on bool) (changed bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	changed = nodes[id] != on
	if on {
		nodes[id] = true
	} else {
		delete(nodes, id)
	}
	return changed
}

func (n *network) list(nodes map[int32]bool) []int32 {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Sorted(maps.Keys(nodes))
}

// mend ends every cut and delay.
func (n *network) mend() {
	n.mu.Lock()
	defer n.mu.Unlock()
	clear(n.cut)
	clear(n.slow)
}

func (n *network) close() {
	for _, relay := range n.relays {
		relay.Close()
	}
	n.ports.Release()
}
