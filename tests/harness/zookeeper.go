package harness

import (
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"glassbroker/internal/cluster"
)

var sharedZooKeeper struct {
	once   sync.Once
	server *cluster.ZooKeeper
	err    error
}

// ZooKeeper returns a zookeeper.connect for one cluster: a new chroot on the
// server that a package's tests share. It needs Java.
func ZooKeeper(t testing.TB) string {
	t.Helper()
	shared := &sharedZooKeeper
	shared.once.Do(func() {
		if shared.server, shared.err = cluster.StartZooKeeper(Context(t), filepath.Join(scratch, "zookeeper"), 1); shared.err == nil {
			onExit(shared.server.Close)
		}
	})
	require.NoError(t, shared.err)
	return shared.server.Connect() + "/" + Name(t)
}
