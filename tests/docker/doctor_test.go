//go:build external

package docker

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker/tests/harness"
)

// The guide's own mistake: a container comes in through the laptop's listener.
func TestTheDoctorNamesTheListenerThatWorksFromHere(t *testing.T) {
	t.Parallel()
	forTheHost, forContainers := withTheHostsListener(t)
	output, err := exec.Command(harness.Glass(t), "doctor", "--bootstrap-server", forTheHost, "--timeout-ms", "60000").CombinedOutput()
	require.Error(t, err)
	assert.Contains(t, string(output), "The listener PLAINTEXT works from here, so give this client "+forContainers)
	assert.NotContains(t, string(output), "Set advertised.listeners")
}
