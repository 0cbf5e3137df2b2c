//go:build external

package process

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker/tests/harness"
)

func TestKafkasToolsPrintTheSameOfTheConsumerProtocol(t *testing.T) {
	node := newMigratingScene(t)
	for _, line := range []string{
		"configs --alter --group moving --add-config consumer.session.timeout.ms=50000",
		"consumer-groups --describe --all-groups --members --verbose",
		"consumer-groups --describe --all-groups --state --verbose",
		"configs --describe --entity-type groups",
	} {
		tool, rest, _ := strings.Cut(line, " ")
		arguments := append([]string{"--bootstrap-server", node.Address}, strings.Fields(rest)...)
		kafkas, err := exec.CommandContext(harness.Context(t), harness.KafkaTool(t, tool), arguments...).Output()
		require.NoError(t, err, line)
		ours, err := exec.CommandContext(harness.Context(t), harness.Glass(t), append([]string{tool}, arguments...)...).Output()
		require.NoError(t, err, line)
		// Kafka lists members and groups in the order of a hash.
		assert.ElementsMatch(t, strings.Split(string(kafkas), "\n"), strings.Split(string(ours), "\n"), line)
	}

	require.NoError(t, node.Stop(harness.Context(t)))
	segment := filepath.Join(node.DataDir(), "__consumer_offsets-0", "00000000000000000000.log")
	out, complaints := dumpWithBoth(t, "--offsets-decoder", "--files", segment)
	assert.Empty(t, complaints)
	for _, kind := range []string{"3", "5", "6", "7", "8", "16"} {
		assert.Contains(t, out, `{"type":"`+kind+`"`)
	}
}
