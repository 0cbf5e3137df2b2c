//go:build external

package docker

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

// Whoever changes the image in a Compose file keeps the volume, and Apache Kafka's data in it.
func TestAFolderThatKafkaWroteIsRefusedUntouched(t *testing.T) {
	t.Parallel()
	kafka3 := cmp.Or(os.Getenv("KAFKA3_HOME"), filepath.Join(harness.Root(), ".kafka3"))
	require.FileExists(t, filepath.Join(kafka3, "bin", "kafka-server-start.sh"), "run `make kafka3`, or set KAFKA3_HOME")

	// Node 1 is combined, 2 is only a broker, and 3 is one with metadata.log.dir.
	t.Run("on KRaft", func(t *testing.T) {
		c := kafkaCluster(t, cluster.Spec{KafkaHome: harness.KafkaHome(t), Brokers: 3})
		c.Node(1).Settings["controller.quorum.voters"] = "1@" + c.Node(1).ControllerAddress
		for _, broker := range c.Brokers[1:] {
			broker.Settings["controller.quorum.voters"] = "1@" + c.Node(1).ControllerAddress
			broker.Settings["process.roles"] = "broker"
			broker.Settings["listeners"] = "PLAINTEXT://" + broker.Address
		}
		c.Node(3).Settings["metadata.log.dir"] = filepath.Join(c.Node(3).Dir, "metadata")
		requireEveryFolderRefused(t, c)
	})
	t.Run("on ZooKeeper", func(t *testing.T) {
		requireEveryFolderRefused(t, kafkaCluster(t, cluster.Spec{KafkaHome: kafka3, ZooKeeper: harness.ZooKeeper(t)}))
	})
}

func kafkaCluster(t *testing.T, spec cluster.Spec) *cluster.Cluster {
	spec.Dir = t.TempDir()
	// The path holds the test's name. Kafka would take what follows a comma for a second folder, in the source tree.
	require.NotContains(t, spec.Dir, ",")
	// Small indexes are quick to compare, and a short session lets a killed broker back in.
	spec.Settings = map[string]string{"log.index.size.max.bytes": "4096", "zookeeper.session.timeout.ms": "4000",
		"broker.session.timeout.ms": "4000", "broker.heartbeat.interval.ms": "500"}
	c, err := cluster.New(spec)
	require.NoError(t, err)
	t.Cleanup(c.Close)
	return c
}

func requireEveryFolderRefused(t *testing.T, c *cluster.Cluster) {
	require.NoError(t, c.Start(harness.Context(t)))
	conn := harness.Dial(t, c.Node(1).Address)
	conn.CreateTopics(harness.NewTopic("orders", 1, int16(len(c.Brokers))))
	harness.Run(t, "hello\n", harness.Glass(t), "console-producer", "--bootstrap-server", c.Node(1).Address, "--topic", "orders")

	// A frozen node's folder is what kill -9 would leave, and copying it saves a second start.
	killed := map[*cluster.Node]string{}
	for _, node := range c.Brokers {
		killed[node] = filepath.Join(t.TempDir(), "data")
		require.NoError(t, node.Freeze(harness.Context(t)))
		require.NoError(t, os.CopyFS(killed[node], os.DirFS(node.DataDir())))
		require.NoError(t, node.Thaw())
	}
	for id := len(c.Brokers); id > 1; id-- {
		require.NoError(t, c.Node(int32(id)).Stop(harness.Context(t)))
	}
	require.NoError(t, c.Node(1).Stop(harness.Context(t)))
	for _, node := range c.Brokers {
		require.FileExists(t, filepath.Join(node.DataDir(), ".kafka_cleanshutdown"))
		requireRefused(t, node, node.DataDir())
		require.NoFileExists(t, filepath.Join(killed[node], ".kafka_cleanshutdown"))
		requireRefused(t, node, killed[node])
	}

	// Kafka can go on with its folder. This time it is really killed.
	require.NoError(t, c.Node(1).Start(harness.Context(t)))
	harness.Dial(t, c.Node(1).Address).AwaitLeaders("orders")
	assert.Equal(t, []string{"hello"}, harness.Values(harness.Dial(t, c.Node(1).Address).ReadAll("orders", 0)))
	c.Node(1).Kill()
	requireRefused(t, c.Node(1), c.Node(1).DataDir())
}

// requireRefused starts this broker with the settings that Kafka had.
func requireRefused(t *testing.T, node *cluster.Node, folder string) {
	t.Helper()
	before := fingerprints(t, folder)
	require.Contains(t, before, "orders-0/00000000000000000000.log")
	settings := maps.Clone(node.Settings)
	delete(settings, "metadata.log.dir")
	settings["log.dirs"] = folder
	command := exec.CommandContext(harness.Context(t), harness.Glass(t), "server-start")
	for name, value := range settings {
		command.Args = append(command.Args, "--override", name+"="+value)
	}
	command.Env = []string{"LOG_DIR=" + t.TempDir()}
	output, err := command.CombinedOutput()
	require.Error(t, err)
	assert.Contains(t, string(output), folder+" holds Apache Kafka's own data")
	assert.Equal(t, before, fingerprints(t, folder))
}

// fingerprints has the time of every file and folder, and the hash of every file.
func fingerprints(t *testing.T, folder string) map[string]string {
	all := map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		require.NoError(t, err)
		info, err := entry.Info()
		require.NoError(t, err)
		var content []byte
		if !entry.IsDir() {
			content, err = os.ReadFile(filepath.Join(folder, path))
		}
		all[path] = fmt.Sprintf("%v %x", info.ModTime(), sha256.Sum256(content))
		return err
	}))
	return all
}
