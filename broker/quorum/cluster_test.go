package quorum

import (
	"context"
	"io"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"glassbroker/broker/config"
	"glassbroker/broker/datadir"
	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
	"glassbroker/broker/security"
	"glassbroker/broker/wire"
)

const deadline = time.Minute

// cluster is a quorum in one process. Each voter keeps its port while it is down.
type cluster struct {
	t      *testing.T
	voters []config.Voter
	paths  []string
	stores []atomic.Pointer[Store]
	log    *events.Handler

	timeout time.Duration
}

func newCluster(t *testing.T, size int) *cluster {
	c := &cluster{t: t, stores: make([]atomic.Pointer[Store], size), log: events.NewHandler(io.Discard)}
	slog.SetDefault(slog.New(c.log))
	// A vote takes a dozen flushes, which on a Mac is longer than any fixed short timeout.
	c.timeout = 150*time.Millisecond + 25*flushTime(t)
	for id := range size {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		c.voters = append(c.voters, config.Voter{ID: int32(id), Address: listener.Addr().String()})
		c.paths = append(c.paths, t.TempDir())
		go c.serve(id, listener)
		t.Cleanup(func() {
			c.crash(id)
			_ = listener.Close()
		})
	}
	return c
}

// flushTime is the least of a few, since a busy machine can only add to it.
func flushTime(t *testing.T) time.Duration {
	path, least := filepath.Join(t.TempDir(), "flushed"), deadline
	for range 3 {
		require.NoError(t, os.WriteFile(path, []byte("x"), 0o644))
		began := time.Now()
		require.NoError(t, datadir.FlushPath(path))
		least = min(least, time.Since(began))
	}
	return least
}

func (c *cluster) serve(id int, listener net.Listener) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		_, err = io.ReadFull(conn, make([]byte, len(wire.RaftMagic)))
		if store := c.stores[id].Load(); err == nil && store != nil {
			store.Accept(conn)
		} else {
			_ = conn.Close()
		}
	}
}

func (c *cluster) open(id int) error {
	folder, err := datadir.Open(c.paths[id], int32(id))
	require.NoError(c.t, err)
	store, err := Open(&config.Broker{NodeID: int32(id), Voters: c.voters, QuorumFetchTimeout: c.timeout}, folder, security.Dialer{})
	if err != nil {
		require.NoError(c.t, folder.Close())
	}
	c.stores[id].Store(store)
	return err
}

func (c *cluster) start(ids ...int) {
	for _, id := range ids {
		require.NoError(c.t, c.open(id))
	}
}

// crash stops voters without the leader's handover.
func (c *cluster) crash(ids ...int) {
	for _, id := range ids {
		if store := c.stores[id].Swap(nil); store != nil {
			store.stop(errClosed)
			require.NoError(c.t, store.Close())
			require.NoError(c.t, store.folder.Close())
		}
	}
}

func (c *cluster) wipe(id int) {
	c.crash(id)
	require.NoError(c.t, os.RemoveAll(c.paths[id]))
}

// lead returns the running voter that leads, and its term.
func (c *cluster) lead() (leader int, opened metadata.Term) {
	c.eventually("a leader", func() bool {
		for id := range c.stores {
			if store := c.stores[id].Load(); store != nil && store.Describe().Leader == int32(id) {
				ctx, cancel := context.WithTimeout(c.t.Context(), time.Second)
				term, err := store.Lead(ctx)
				cancel()
				if err == nil {
					leader, opened = id, term
					return true
				}
			}
		}
		return false
	})
	return leader, opened
}

// commit outlasts the elections that a slow machine may cause.
func (c *cluster) commit(records ...metadata.Record) (leader int) {
	c.eventually("a commit", func() bool {
		id, term := c.lead()
		defer term.Close()
		leader = id
		_, err := term.Commit(records)
		return err == nil
	})
	return leader
}

func (c *cluster) image() *metadata.Image {
	_, term := c.lead()
	defer term.Close()
	return term.Image()
}

func (c *cluster) voting(id int) bool { return c.stores[id].Load().raft.Load() != nil }

func (c *cluster) awaitEvent(kind string) {
	c.eventually(kind, func() bool {
		return slices.ContainsFunc(c.log.After(0), func(e events.Entry) bool { return e.Kind == kind })
	})
}

func (c *cluster) eventually(what string, condition func() bool) {
	c.t.Helper()
	for began := time.Now(); !condition(); time.Sleep(5 * time.Millisecond) {
		require.Less(c.t, time.Since(began), deadline, "waiting for %s", what)
	}
}

func topic(name string) metadata.Record {
	return metadata.Record{Topic: &metadata.TopicRecord{Name: name, ID: metadata.NewUUID()}}
}
