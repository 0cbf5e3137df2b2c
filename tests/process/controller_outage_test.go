package process

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

func TestABrokerSaysWhenItLosesTheControllerAndFindsItAgain(t *testing.T) {
	harness.GlassOnly(t, "events are not Kafka's")
	t.Parallel()
	c := harness.Start(t, cluster.Spec{Controllers: 1})
	said := harness.EventsOf(t, c.Node(1))
	controller := c.Controllers[0]

	controller.Kill()
	said.Await("controller-unreachable", harness.Mentions("cause", "connection refused"))
	assert.Zero(t, said.Count("controller-reachable"))
	start(t, controller)
	said.Await("controller-reachable", harness.Is("node", 1))
	assert.Equal(t, said.Count("controller-reachable"), said.Count("controller-unreachable"), "an outage is told once")
}
