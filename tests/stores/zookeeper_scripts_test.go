//go:build external

package stores

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker"
	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

func TestZooKeepersScriptsWorkOutsideACheckout(t *testing.T) {
	harness.GlassOnly(t, "Kafka 4 has no ZooKeeper")
	// A broker that is never started lends its reserved port.
	address := harness.New(t, cluster.Spec{}).Node(1).Address
	folder := filepath.Join(t.TempDir(), "내 폴더")
	harness.Run(t, "", harness.Glass(t), "link", folder)
	settings := strings.Replace(glassbroker.ZooKeeperProperties, "clientPort=2181", "clientPort="+address[strings.Index(address, ":")+1:], 1)
	require.NoError(t, os.WriteFile(filepath.Join(folder, "zookeeper.properties"), []byte(strings.ReplaceAll(settings, "\n", "\r\n")), 0o644))
	locale := "C.UTF-8"
	run := func(dir, name string, arguments ...string) (string, error) {
		command := exec.Command(filepath.Join(folder, name), arguments...)
		command.Dir = dir
		command.Env = append(command.Environ(), "LOG_DIR=", "LC_ALL="+locale)
		output, err := command.CombinedOutput()
		return string(output), err
	}
	script := func(dir, name string, arguments ...string) (string, error) {
		return run(dir, "zookeeper-"+name+".sh", arguments...)
	}
	startAndStopAKRaftNode := func() string {
		output, err := run(folder, "kafka-server-start.sh", "-daemon", "--override", "listeners=PLAINTEXT://127.0.0.1:0")
		require.NoError(t, err, output)
		stopped, err := run(folder, "kafka-server-stop.sh")
		require.NoError(t, err, stopped)
		return output
	}
	t.Cleanup(func() { _, _ = script(folder, "server-stop") })

	output, err := script(folder, "server-start", "-daemon", "zookeeper.properties")
	require.NoError(t, err, output)
	output, err = script(folder, "server-start", "-daemon", "zookeeper.properties")
	assert.Error(t, err)
	assert.Contains(t, output, "Address already in use")

	output, err = script(t.TempDir(), "server-stop")
	assert.Error(t, err, "it was not started from there")
	assert.Contains(t, output, "No zookeeper server to stop")
	output, err = script(folder, "shell", address, "ls", "-R", "/")
	require.NoError(t, err, output)
	assert.Contains(t, output, "/zookeeper/config")

	locale = "C" // in which ps cannot print the folder's name
	assert.Contains(t, startAndStopAKRaftNode(), "config/zookeeper-broker.properties", "the old quickstart gets a hint")
	output, err = script(folder, "server-stop", "zookeeper.properties")
	require.NoError(t, err, output)
	assert.NotContains(t, startAndStopAKRaftNode(), "ZooKeeper")
	_, err = script(folder, "server-stop")
	assert.Error(t, err)
}
