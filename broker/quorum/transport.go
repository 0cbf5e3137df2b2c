package quorum

import (
	"errors"
	"net"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/raft"
)

// transport is Raft's own, over connections that have passed the preamble.
type transport struct {
	*raft.NetworkTransport
	store    *Store
	accepted chan net.Conn
}

func newTransport(s *Store) *transport {
	t := &transport{store: s, accepted: make(chan net.Conn)}
	t.NetworkTransport = raft.NewNetworkTransportWithConfig(&raft.NetworkTransportConfig{
		Stream: stream{s, t.accepted}, Logger: hclog.NewNullLogger(), Timeout: 5 * s.fetchTimeout(), MaxPool: 2,
		MaxRPCsInFlight: 1, // no pipeline, so every append passes through AppendEntries
	})
	return t
}

// AppendEntries sends entries or a heartbeat to a follower.
//
// Raft backs off for up to ten seconds from a follower that is down. In a rolling
// restart that follower is needed as soon as it returns, so entries are retried
// here, at a steady pace. A heartbeat, which has no commit index, may fail.
func (t *transport) AppendEntries(id raft.ServerID, to raft.ServerAddress, request *raft.AppendEntriesRequest, response *raft.AppendEntriesResponse) error {
	heartbeat := len(request.Entries) == 0 && request.LeaderCommitIndex == 0
	for {
		err := t.NetworkTransport.AppendEntries(id, to, request, response)
		node := t.store.raft.Load()
		if node == nil || node.State() != raft.Leader || node.CurrentTerm() != request.Term {
			return err
		}
		if err == nil && response.Success && !heartbeat {
			matched := request.PrevLogEntry + uint64(len(request.Entries))
			t.store.note(nodeID(id), int64(matched), matched >= node.LastIndex())
		}
		if err == nil || heartbeat || !t.store.pause() {
			return err
		}
	}
}

// SetHeartbeatHandler declines a shortcut in which a heartbeat changes Raft's
// term from a second goroutine, in the middle of whatever the first is doing.
func (*transport) SetHeartbeatHandler(func(raft.RPC)) {}

// stream implements raft.StreamLayer. The controller listener owns the socket.
type stream struct {
	store    *Store
	accepted <-chan net.Conn
}

func (s stream) Dial(to raft.ServerAddress, _ time.Duration) (net.Conn, error) {
	conn, answer, err := s.store.dial(nodeID(to), veteran)
	if err == nil && !answer.Voting {
		return nil, errors.Join(errors.New("it may not vote yet"), conn.Close())
	}
	return conn, err
}

func (s stream) Accept() (net.Conn, error) {
	select {
	case conn := <-s.accepted:
		return conn, nil
	case <-s.store.ctx.Done():
		return nil, net.ErrClosed
	}
}

func (s stream) Close() error    { return nil }
func (s stream) Addr() net.Addr  { return s }
func (s stream) Network() string { return "quorum" }
func (s stream) String() string  { return string(serverAddress(s.store.cfg.NodeID)) }
