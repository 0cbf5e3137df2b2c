//go:build external

package recovery

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

func onZooKeeper(t *testing.T, brokers int) cluster.Spec {
	return cluster.Spec{Brokers: brokers, ZooKeeper: harness.ZooKeeper(t)}
}

func keptByZooKeeper(t *testing.T) (*scene, keeper) {
	dir := t.TempDir()
	server, err := cluster.StartZooKeeper(harness.Context(t), dir, 1)
	require.NoError(t, err)
	t.Cleanup(server.Close)
	s := emptyScene(t, withClusterID(t, cluster.Spec{ZooKeeper: server.Connect()}))
	return s, keeper{
		folder: s.glob(filepath.Join(dir, "*", "version-2"))[0],
		stop:   func() { server.Kill(0) },
		start:  func() { require.NoError(t, server.Start(harness.Context(t))) },
	}
}

func TestAHarmedCopyErasesNoGoodOneOnZooKeeper(t *testing.T) { testHarmedCopies(t, onZooKeeper) }

func TestElectionsAfterEveryBrokerWasDownOnZooKeeper(t *testing.T) { testElections(t, onZooKeeper) }

func TestMetadataIsLostAndRestoredOnZooKeeper(t *testing.T) { testLostMetadata(t, keptByZooKeeper) }
