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

func TestTheEntryPointBindsWhatIsAdvertised(t *testing.T) {
	path := pathWith(t, "glass", `echo "$*"; env`)
	for _, c := range []struct {
		given             []string
		bound, advertised string
	}{
		{nil, "0.0.0.0:9092", "localhost:9092"},
		{[]string{"KAFKA_LISTENERS=", "KAFKA_ADVERTISED_LISTENERS=PLAINTEXT://kafka:19092"}, "0.0.0.0:19092", "kafka:19092"},
		{[]string{"KAFKA_LISTENERS=PLAINTEXT://10.0.0.1:9093"}, "10.0.0.1:9093", "10.0.0.1:9093"},
		{[]string{"KAFKA_ADVERTISED_LISTENERS=PLAINTEXT://kafka:29092, PLAINTEXT_HOST://[::1]:9092",
			"KAFKA_LISTENER_SECURITY_PROTOCOL_MAP=PLAINTEXT:PLAINTEXT,PLAINTEXT_HOST:PLAINTEXT"},
			"0.0.0.0:29092 0.0.0.0:9092", "kafka:29092 [::1]:9092"},
	} {
		words := slices.Concat([]string{"-i", path}, c.given, []string{"sh", inDocker("image", "entrypoint.sh"), "--override", "num.partitions=2"})
		lines := strings.Split(harness.Run(t, "", "env", words...), "\n")
		assert.Equal(t, "server-start --override num.partitions=2", lines[0])
		cfg := settings(t, lines[1:])
		var bound, advertised []string
		for i, endpoint := range cfg.Advertised {
			bound, advertised = append(bound, cfg.Listeners[i].Address()), append(advertised, endpoint.Address())
		}
		assert.Equal(t, c.bound, strings.Join(bound, " "))
		assert.Equal(t, c.advertised, strings.Join(advertised, " "))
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
		assert.Contains(t, output, "compose --file docker/cluster/compose.yaml "+want)
	}
}
