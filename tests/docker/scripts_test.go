//go:build external

package docker

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker/tests/harness"
)

// pathWith returns a PATH on which a program is a script. Another process writes
// it, because a file that a fork of this one still has open cannot be run.
func pathWith(t *testing.T, program, script string) string {
	folder := t.TempDir()
	harness.Run(t, "#!/bin/sh\n"+script+"\n", "sh", "-c", `cat >"$0" && chmod +x "$0"`, filepath.Join(folder, program))
	return "PATH=" + folder + ":" + os.Getenv("PATH")
}

func TestTheEntryPointStartsANodeUnlessGivenACommand(t *testing.T) {
	path := pathWith(t, "glass", `echo "$*"`)
	for given, want := range map[string]string{
		"":                            "server-start",
		"--override num.partitions=2": "server-start --override num.partitions=2",
		"/etc/my.properties":          "server-start /etc/my.properties",
		"glass topics --list":         "topics --list",
	} {
		words := slices.Concat([]string{"-i", path, "sh", inDocker("image", "entrypoint.sh")}, strings.Fields(given))
		assert.Equal(t, want+"\n", harness.Run(t, "", "env", words...))
	}
}

func TestWithoutAnEngineTheScriptsFailPlainly(t *testing.T) {
	path := pathWith(t, "docker", "echo Cannot connect to the Docker daemon >&2; exit 1")
	const noEngine = "This needs a Docker engine, and none answers:\nCannot connect"
	for words, want := range map[string]string{
		"test.sh": noEngine, "bundle.sh": noEngine, "images.sh": noEngine, "environment.sh up single": noEngine,
		"environment.sh down singel": "Choose from: cluster networks single workshop zookeeper",
	} {
		script := strings.Fields(words)
		command := exec.Command(inDocker(script[0]), script[1:]...)
		command.Env = []string{path}
		output, err := command.CombinedOutput()
		require.Error(t, err, words)
		assert.Contains(t, string(output), want)
	}
}

func TestDownDeletesDataOnlyWhenAsked(t *testing.T) {
	path := pathWith(t, "docker", `echo "$*"`)
	for wipe, want := range map[string]string{"": "down\n", "0": "down\n", "1": "down --volumes\n"} {
		output := harness.Run(t, "", "env", path, "WIPE="+wipe, inDocker("environment.sh"), "down", "cluster")
		assert.Contains(t, output, "compose --file docker/cluster/compose.yaml --profile monitoring "+want)
	}
}
