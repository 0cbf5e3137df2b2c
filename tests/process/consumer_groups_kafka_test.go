//go:build external

package process

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker/tests/harness"
)

func TestConsumerGroupsPrintsWhatKafkasToolPrints(t *testing.T) {
	s := newGroupsScene(t)
	kafka := func(line string) string {
		arguments := append([]string{"--bootstrap-server", s.address}, strings.Fields(line)...)
		printed, err := exec.CommandContext(harness.Context(t), harness.KafkaTool(t, "consumer-groups"), arguments...).Output()
		require.NoError(t, err, line)
		return string(printed)
	}
	for _, line := range []string{
		"--describe --all-groups",
		"--describe --group billing --verbose",
		"--describe --all-groups --members",
		"--describe --group billing --members --verbose",
		"--describe --all-groups --state",
		"--describe --group nothing-like-it",
		"--list --state empty --type",
		"--reset-offsets --group " + idleGroup + " --topic orders:0 --shift-by -2 --dry-run",
		"--reset-offsets --all-groups --topic orders:0 --to-offset 99 --dry-run --export",
		"--delete-offsets --group billing --topic orders:0 --topic nothing-like-it",
		"--delete --group billing",
	} {
		assert.Equal(t, kafka(line), s.glass(line), line)
	}
}
