package inspect

import (
	"encoding/json"
	"fmt"
	"net/http"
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

func (s *Server) serveSockets(w http.ResponseWriter, _ *http.Request) {
	all, err := s.sockets()
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	_ = json.NewEncoder(w).Encode(all) // fails only when the asker has left
}

// sockets asks the kernel about each open descriptor, as lsof does, and adds
// what the listeners know about theirs.
func (s *Server) sockets() (all []Socket, _ error) {
	known := map[int]listeners.Socket{}
	if node := s.node.Load(); node != nil {
		for _, listener := range node.Listeners() {
			for _, socket := range listener.Sockets() {
				known[socket.Descriptor] = socket
			}
		}
	}

	open, err := descriptors()
	if err != nil {
		return nil, fmt.Errorf("cannot list the open descriptors: %w", err)
	}
	for _, name := range open {
		descriptor, _ := strconv.Atoi(name)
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
	return all, nil
}

// descriptors reads only the names. os.ReadDir would also stat each, which on macOS
// fails at the first kqueue and ends the list there.
func descriptors() ([]string, error) {
	folder, err := os.Open("/dev/fd")
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	return folder.Readdirnames(0)
}
