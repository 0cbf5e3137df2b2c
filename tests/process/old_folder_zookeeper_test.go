//go:build external

package process

import (
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-zookeeper/zk"
	"github.com/stretchr/testify/require"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

func TestOldDataFoldersOpenWholeOnZooKeeper(t *testing.T) {
	testOldFolders(t, func(name string) oldCluster {
		if strings.HasPrefix(name, "zookeeper") {
			return oldZooKeeperCluster
		}
		return nil
	})
}

func oldZooKeeperCluster(t *testing.T, glass string, files fs.FS) (*cluster.Cluster, map[string]string) {
	dir := t.TempDir()
	data := filepath.Join(dir, "zookeeper-1", "version-2")
	unpack(t, files, "zookeeper", data)
	server, err := cluster.StartZooKeeper(harness.Context(t), dir, 1)
	require.NoError(t, err)
	t.Cleanup(server.Close)
	if files != nil {
		awaitOldSessions(t, server)
	}

	c, folders := oldBrokers(t, cluster.Spec{Glass: glass, ZooKeeper: server.Connect()}, files)
	folders["zookeeper"] = data
	return c, folders
}

// awaitOldSessions waits until the sessions of killed brokers have expired. A broker
// waits for its own by itself, but only if it has the same address as before.
func awaitOldSessions(t *testing.T, server *cluster.ZooKeeper) {
	conn, _, err := zk.Connect(server.Addresses, harness.Patience, zk.WithLogInfo(false))
	require.NoError(t, err)
	defer conn.Close()
	harness.WaitFor(t, "the number of live brokers", 0, func() int {
		ids, _, err := conn.Children("/brokers/ids")
		require.NoError(t, err)
		return len(ids)
	})
}
