//go:build external

package process

import (
	"testing"

	"glassbroker/tests/harness"
)

func TestAThrottledMoveAndItsRollbackWithKafkasTool(t *testing.T) {
	moveWithAThrottleAndRollBack(t, harness.KafkaTool(t, "reassign-partitions"))
}
