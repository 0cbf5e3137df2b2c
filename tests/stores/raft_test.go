package stores

import (
	"errors"
	"io"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"glassbroker/broker/config"
	"glassbroker/broker/datadir"
	"glassbroker/broker/metadata"
	"glassbroker/broker/quorum"
	"glassbroker/broker/security"
	"glassbroker/broker/wire"
	"glassbroker/internal/proxy"
	"glassbroker/tests/harness"
)

func TestTheContractOnRaft(t *testing.T) { contract(t, newRaft) }

// raft has a link from every voter to every other.
type raft struct {
	t      *testing.T
	paths  [3]string
	stores [3]atomic.Pointer[quorum.Store]
	links  [3][3]*proxy.Proxy
}

func newRaft(t *testing.T) backend {
	r := &raft{t: t}
	for from := range 3 {
		r.paths[from] = t.TempDir()
		for to := range 3 {
			r.links[from][to] = harness.Proxy(t, func(conn net.Conn) {
				_, err := io.ReadFull(conn, make([]byte, len(wire.RaftMagic)))
				if store := r.stores[to].Load(); err == nil && store != nil {
					store.Accept(conn)
				} else {
					_ = conn.Close()
				}
			})
		}
	}
	return r
}

func (r *raft) open(id int) metadata.Store {
	cfg := &config.Broker{NodeID: int32(id), QuorumFetchTimeout: 400 * time.Millisecond}
	for to, link := range r.links[id] {
		cfg.Voters = append(cfg.Voters, config.Voter{ID: int32(to), Address: link.Address})
	}
	folder, err := datadir.Open(r.paths[id], int32(id))
	require.NoError(r.t, err)
	store, err := quorum.Open(cfg, folder, security.Dialer{})
	require.NoError(r.t, err)
	r.stores[id].Store(store)
	return voter{store, folder}
}

func (r *raft) isolate(id int, cut bool) {
	for other := range 3 {
		r.links[id][other].SetCut(cut)
		r.links[other][id].SetCut(cut)
	}
}

type voter struct {
	*quorum.Store
	folder *datadir.Folder
}

func (v voter) Close() error { return errors.Join(v.Store.Close(), v.folder.Close()) }
