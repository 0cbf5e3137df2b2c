package inspect

import (
	"net/netip"
	"os"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"

	"glassbroker/broker/listeners"
)

// Socket is one TCP socket of the process. One that the broker itself dialled,
// or that Raft has taken over, belongs to no listener.
type Socket struct {
	listeners.Socket
	IPv6   bool           `json:"ipv6"`
	Local  netip.AddrPort `json:"local"`
	Remote netip.AddrPort `json:"remote"` // not valid unless connected
	State  string         `json:"state"`  // as lsof names it
}

// sockets asks the kernel about each open descriptor, as lsof does, and adds
// what the listeners know about theirs.
func (s *Server) sockets() (all []Socket) {
	known := map[int]listeners.Socket{}
	if node := s.node.Load(); node != nil {
		for _, listener := range node.Listeners() {
			for _, socket := range listener.Sockets() {
				known[socket.Descriptor] = socket
			}
		}
	}

	open, _ := os.ReadDir("/dev/fd") // a descriptor may close at any time, so take what is there
	for _, entry := range open {
		descriptor, _ := strconv.Atoi(entry.Name())
		state, isTCP := tcpState(descriptor)
		if !isTCP {
			continue
		}
		local, _ := unix.Getsockname(descriptor)
		remote, _ := unix.Getpeername(descriptor)
		_, isIPv6 := local.(*unix.SockaddrInet6)
		socket := Socket{known[descriptor], isIPv6, listeners.AddressOf(local), listeners.AddressOf(remote), state}
		socket.Descriptor = descriptor
		all = append(all, socket)
	}
	slices.SortFunc(all, func(a, b Socket) int { return a.Descriptor - b.Descriptor })
	return all
}
