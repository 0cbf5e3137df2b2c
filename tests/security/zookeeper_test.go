//go:build external

package security

import (
	"maps"
	"testing"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

func TestOnZooKeeperToo(t *testing.T) {
	harness.GlassOnly(t, "it has no ZooKeeper")
	t.Parallel()
	settings := maps.Clone(amongNodes)
	settings["zookeeper.session.timeout.ms"] = "4000"
	survivesItsNodes(t, newStage(t, cluster.Spec{Brokers: 3, ZooKeeper: harness.ZooKeeper(t), Settings: settings}))
}
