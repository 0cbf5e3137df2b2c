package quorum

import (
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"time"

	"glassbroker/broker/config"
	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
	"glassbroker/broker/wire"
)

// Voters talk on the controller listener's port, beside Kafka's protocol. Raft's
// messages do not say which cluster they belong to, so a connection opens with:
//
//	caller ──▶ wire.RaftMagic, size, hello
//	       ◀── size, welcome
//	       ◀─▶ Raft's own messages, unless the caller only asked
const (
	maxHello   = 1 << 16
	maxWelcome = 1 << 30 // it may hold a snapshot
)

type hello struct {
	Format    int
	ClusterID string // empty until the caller has learned it
	From, To  int32
	Voters    []int32
	// A member comes to speak Raft. The others only ask for a standing.
	Standing standing
}

type welcome struct {
	Refusal  string `json:",omitempty"`
	Standing standing
	// Voting is false until Raft runs.
	Voting   bool
	Snapshot *snapshot `json:",omitempty"`
}

// Accept takes over a connection that began with wire.RaftMagic. It does not block.
func (s *Store) Accept(raw net.Conn) {
	go func() {
		conn := s.adopt(raw)
		if s.greet(conn) {
			select {
			case s.transport.accepted <- conn:
				return
			case <-s.ctx.Done():
			}
		}
		_ = conn.Close()
	}()
}

// greet answers a hello, and reports whether Raft's messages follow.
func (s *Store) greet(conn net.Conn) bool {
	var caller hello
	if receive(conn, &caller, maxHello) != nil {
		return false
	}
	if err := s.admit(caller); err != nil {
		s.advice.Log(err.Error(), events.Controller.Warn("voter-refused", "Refused a voter's connection: {reason}", "reason", err))
		_ = send(conn, welcome{Refusal: err.Error()})
		return false
	}
	own, err := s.disk.standing()
	if err != nil {
		return false
	}
	answer := welcome{Standing: own, Voting: s.raft.Load() != nil}
	if caller.Standing == blank {
		if handed, err := s.vouch(); err == nil {
			answer.Snapshot = handed
		}
	}
	return send(conn, answer) == nil && answer.Voting && caller.Standing == veteran && conn.SetDeadline(time.Time{}) == nil
}

// admit checks that both ends mean the same quorum.
func (s *Store) admit(caller hello) error {
	switch own := s.clusterID(); {
	case caller.ClusterID != "" && own != "" && caller.ClusterID != own:
		return fmt.Errorf("node %d belongs to cluster %s and node %d to cluster %s; one of them has another cluster's data folder or CLUSTER_ID",
			caller.From, caller.ClusterID, s.cfg.NodeID, own)
	case caller.To != s.cfg.NodeID:
		return fmt.Errorf("node %d looked for voter %d and reached node %d; check the addresses in controller.quorum.voters", caller.From, caller.To, s.cfg.NodeID)
	case !slices.Equal(caller.Voters, s.voters):
		return fmt.Errorf("controller.quorum.voters names %v on node %d and %v on node %d; it must be the same on all", caller.Voters, caller.From, s.voters, s.cfg.NodeID)
	case caller.Format != metadata.FormatVersion:
		return fmt.Errorf("node %d writes metadata of format %d and node %d of format %d; all nodes must run the same version of Glassbroker",
			caller.From, caller.Format, s.cfg.NodeID, metadata.FormatVersion)
	}
	return nil
}

func (s *Store) clusterID() string { return cmp.Or(s.folder.ClusterID(), s.cfg.ClusterID) }

// dial connects to another voter and says hello.
func (s *Store) dial(to int32, own standing) (conn net.Conn, answer welcome, err error) {
	i := slices.IndexFunc(s.cfg.Voters, func(voter config.Voter) bool { return voter.ID == to })
	ctx, cancel := context.WithTimeout(s.ctx, s.fetchTimeout())
	defer cancel()
	raw, _, err := s.dialer.Dial(ctx, s.cfg.Voters[i].Address) // a login does not expire once Raft has the connection
	if err != nil {
		return nil, answer, err
	}
	conn = s.adopt(raw)
	err = errors.Join(
		binary.Write(conn, binary.BigEndian, []byte(wire.RaftMagic)),
		send(conn, hello{metadata.FormatVersion, s.clusterID(), s.cfg.NodeID, to, s.voters, own}),
		receive(conn, &answer, maxWelcome))
	if answer.Refusal != "" {
		s.advice.Log(answer.Refusal, events.Controller.Warn("refused-by-voter", "Voter {voter} refused this node: {reason}", "voter", to, "reason", answer.Refusal))
		err = errors.New(answer.Refusal)
	}
	if err != nil {
		return nil, answer, errors.Join(err, conn.Close())
	}
	return conn, answer, nil
}

// connection is closed along with the store, so that nothing waits on a silent peer.
type connection struct {
	net.Conn
	release func() bool
}

func (s *Store) adopt(conn net.Conn) net.Conn {
	_ = conn.SetDeadline(time.Now().Add(5 * s.fetchTimeout())) // fails only if it is closed already
	return connection{conn, context.AfterFunc(s.ctx, func() { _ = conn.Close() })}
}

func (c connection) Close() error {
	c.release()
	return c.Conn.Close()
}

func send(conn net.Conn, message any) error {
	data, err := json.Marshal(message)
	if err == nil {
		_, err = conn.Write(append(binary.BigEndian.AppendUint32(nil, uint32(len(data))), data...))
	}
	return err
}

func receive(conn net.Conn, message any, limit uint32) error {
	var size uint32
	if err := binary.Read(conn, binary.BigEndian, &size); err != nil {
		return err
	}
	if size > limit {
		return fmt.Errorf("a preamble of %d bytes is not a voter's", size)
	}
	data, err := io.ReadAll(io.LimitReader(conn, int64(size)))
	if err != nil {
		return err
	}
	return json.Unmarshal(data, message)
}
