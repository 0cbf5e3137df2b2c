//go:build external

package recovery

import (
	"net"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"glassbroker/internal/cluster"
	"glassbroker/internal/proxy"
	"glassbroker/tests/harness"
)

func onZooKeeper(t *testing.T, brokers int) cluster.Spec {
	return cluster.Spec{Brokers: brokers, ZooKeeper: harness.ZooKeeper(t)}
}

// keptByZooKeeper has a proxy give the server one address over all of its starts.
func keptByZooKeeper(t *testing.T, brokers int) (*scene, keeper) {
	dir := t.TempDir()
	var current atomic.Pointer[cluster.ZooKeeper]
	start := func() {
		server, err := cluster.StartZooKeeper(harness.Context(t), dir, 1)
		require.NoError(t, err)
		t.Cleanup(server.Close)
		current.Store(server)
	}
	start()
	unhindered := proxy.Bytes(func() bool { return true })
	front := harness.Proxy(t, func(caller net.Conn) {
		proxy.Relay(caller, current.Load().Connect(), unhindered, unhindered)
	})
	s := emptyScene(t, withClusterID(t, cluster.Spec{Brokers: brokers, ZooKeeper: front.Address}))
	return s, keeper{
		folder: s.glob(filepath.Join(dir, "*", "version-2"))[0],
		stop: func() {
			front.SetCut(true)
			current.Load().Close()
		},
		start: func() {
			start()
			front.SetCut(false)
		},
	}
}

func TestAHarmedCopyErasesNoGoodOneOnZooKeeper(t *testing.T) { testHarmedCopies(t, onZooKeeper) }

func TestElectionsAfterEveryBrokerWasDownOnZooKeeper(t *testing.T) { testElections(t, onZooKeeper) }

func TestMetadataIsLostAndRestoredOnZooKeeper(t *testing.T) { testLostMetadata(t, keptByZooKeeper) }
