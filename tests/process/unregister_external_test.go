//go:build external

package process

import (
	"testing"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

func TestKafkasClusterToolUnregistersOnZooKeeper(t *testing.T) {
	harness.GlassOnly(t, "Kafka 4 has no ZooKeeper")
	unregisterAndRestart(t, cluster.Spec{Brokers: 2, ZooKeeper: harness.ZooKeeper(t)}, harness.KafkaTool(t, "cluster"))
}
