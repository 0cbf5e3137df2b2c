//go:build external

package process

import (
	"testing"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

func TestFailoverOnZooKeeper(t *testing.T) {
	harness.GlassOnly(t, "Kafka 4 does not run on ZooKeeper")
	testFailover(t, func(t *testing.T, spec cluster.Spec) cluster.Spec {
		spec.Controllers, spec.ZooKeeper = 0, harness.ZooKeeper(t)
		return spec
	})
}
