//go:build external

package docker

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

// The guide's own mistake: a container comes in through the laptop's listener.
func TestTheDoctorNamesTheListenerThatWorksFromHere(t *testing.T) {
	t.Parallel()
	free := harness.New(t, cluster.Spec{Brokers: 2, Controllers: 1}).Addresses()
	forTheHost, closed := free[0], free[1]
	c := harness.New(t, cluster.Spec{})
	node := c.Node(1)
	node.Settings["listeners"] += ",HOST://" + forTheHost
	node.Settings["advertised.listeners"] = "PLAINTEXT://" + node.Address + ",HOST://" + closed
	node.Settings["listener.security.protocol.map"] = "PLAINTEXT:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT"
	require.NoError(t, c.Start(harness.Context(t)))

	output, err := exec.Command(harness.Glass(t), "doctor", "--bootstrap-server", forTheHost, "--timeout-ms", "60000").CombinedOutput()
	require.Error(t, err)
	assert.Contains(t, string(output), "The listener PLAINTEXT works from here, so give this client "+node.Address)
	assert.NotContains(t, string(output), "Set advertised.listeners")
}
