package process

import (
	"archive/zip"
	"bytes"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

// The archives in testdata are data folders that earlier versions wrote. Every later
// version must open them, so none is ever replaced. When a stored format changes,
// add some:
//
//	go test ./tests/process -run OldDataFolder -save-folder testdata/NAME.zip
//
// The name says what to write. One that starts with "three-nodes" is three combined
// nodes, one that starts with "zookeeper" is three brokers and their ZooKeeper (add
// -tags external), and any other is a single node. With "killed" in it, the nodes
// end by kill -9. The number is that of the metadata format.
var (
	saveFolder = flag.String("save-folder", "", "write new data folders to this archive")
	savedBy    = flag.String("saved-by", "", "the glass binary that writes them, if not this version's")
)

// oldCluster lays out the cluster of an archive, to be run by a binary or by this
// version. If it is given files, they are its data.
type oldCluster func(t *testing.T, glass string, files fs.FS) (c *cluster.Cluster, folders map[string]string)

func TestOldDataFoldersOpenWhole(t *testing.T) {
	testOldFolders(t, func(name string) oldCluster {
		switch {
		case strings.HasPrefix(name, "zookeeper"):
			return nil
		case strings.HasPrefix(name, "three-nodes"):
			return oldThreeNodes
		}
		return oldSingleNode
	})
}

// testOldFolders opens the archives for whose names there is a kind of cluster.
func testOldFolders(t *testing.T, kindOf func(name string) oldCluster) {
	harness.GlassOnly(t, "the metadata log is not Kafka's")
	t.Parallel()
	if kind := kindOf(filepath.Base(*saveFolder)); kind != nil && *saveFolder != "" {
		writeArchive(t, kind, *saveFolder)
	}
	archives, err := filepath.Glob("testdata/*.zip")
	require.NoError(t, err)
	opened := 0
	for _, archive := range archives {
		if kind := kindOf(filepath.Base(archive)); kind != nil {
			opened++
			t.Run(filepath.Base(archive), func(t *testing.T) {
				t.Parallel()
				requireOpensWhole(t, kind, archive)
			})
		}
	}
	require.NotZero(t, opened)
}

func oldSingleNode(t *testing.T, glass string, files fs.FS) (*cluster.Cluster, map[string]string) {
	c := harness.New(t, cluster.Spec{Glass: glass})
	node := c.Node(1)
	node.Settings = map[string]string{"listeners": "PLAINTEXT://" + node.Address, "log.dirs": node.DataDir()}
	unpack(t, files, ".", node.DataDir())
	return c, map[string]string{".": node.DataDir()}
}

func oldThreeNodes(t *testing.T, glass string, files fs.FS) (*cluster.Cluster, map[string]string) {
	return oldBrokers(t, cluster.Spec{Glass: glass}, files)
}

func oldBrokers(t *testing.T, spec cluster.Spec, files fs.FS) (*cluster.Cluster, map[string]string) {
	spec.Brokers = 3
	spec.Settings = map[string]string{
		"zookeeper.session.timeout.ms":          "4000",
		"zookeeper.connection.timeout.ms":       fmt.Sprint(harness.PatienceMillis),
		"controller.quorum.fetch.timeout.ms":    "1000",
		"controller.quorum.election.timeout.ms": "500",
	}
	c := harness.New(t, spec)
	folders := map[string]string{}
	for _, node := range c.Brokers {
		name := fmt.Sprint("node-", node.ID)
		folders[name] = node.DataDir()
		unpack(t, files, name, node.DataDir())
	}
	return c, folders
}

func unpack(t *testing.T, files fs.FS, name, folder string) {
	if files == nil {
		return
	}
	part, err := fs.Sub(files, name)
	require.NoError(t, err)
	require.NoError(t, os.CopyFS(folder, part))
}

func writeArchive(t *testing.T, kind oldCluster, archive string) {
	old, folders := kind(t, *savedBy, nil)
	for _, node := range old.Brokers {
		node.Settings["offsets.topic.num.partitions"] = "2"
	}
	require.NoError(t, old.Start(harness.Context(t)))
	c := dial(t, old.Node(1))
	replicas := int16(len(old.Brokers))
	c.CreateTopics(harness.NewTopic("orders", 2, replicas, "retention.ms=-1", "max.message.bytes=500"), harness.NewTopic("empty", 1, 1))
	awaitTopics(c, []string{"orders", "empty"})
	c = makeLeader(t, old.Node(1), "orders")
	c.Append("orders", "deleted", "a")
	harness.OK(t, c.Produce("orders", harness.NewBatch("b").From(c.ProducerID(), 0, 0)).ErrorCode)
	harness.OK(t, c.DeleteRecords("orders", 1).ErrorCode)
	harness.OK(t, c.Member("billing", "orders").Commit(0, 2))
	for _, node := range old.Brokers {
		if strings.Contains(filepath.Base(archive), "killed") {
			node.Kill()
		} else {
			stop(t, node)
		}
	}
	pack(t, folders, archive)
}

// pack writes an archive that has each folder under its name.
func pack(t *testing.T, folders map[string]string, archive string) {
	staged := t.TempDir()
	for name, folder := range folders {
		require.NoError(t, os.CopyFS(filepath.Join(staged, name), os.DirFS(folder)))
	}
	// ZooKeeper pads its log with 64 MB of zeros, and reads it as well without them.
	padded, err := filepath.Glob(filepath.Join(staged, "zookeeper", "log.*"))
	require.NoError(t, err)
	for _, file := range padded {
		data, err := os.ReadFile(file)
		require.NoError(t, err)
		require.NoError(t, os.Truncate(file, int64(len(bytes.TrimRight(data, "\x00")))))
	}

	var packed bytes.Buffer
	writer := zip.NewWriter(&packed)
	require.NoError(t, writer.AddFS(os.DirFS(staged)))
	require.NoError(t, writer.Close())
	require.NoError(t, os.WriteFile(archive, packed.Bytes(), 0o644))
}

func requireOpensWhole(t *testing.T, kind oldCluster, archive string) {
	files, err := zip.OpenReader(archive)
	require.NoError(t, err)
	defer files.Close()
	old, _ := kind(t, "", files)
	for _, node := range old.Brokers {
		node.Settings["offsets.retention.minutes"] = "50000000" // the commit gets no younger
	}
	require.NoError(t, old.Start(harness.Context(t)))
	c := requireEveryCopy(t, old, "a", "b")
	assert.Len(t, c.Metadata("orders").Topics[0].Partitions, 2)
	harness.Code(t, kerr.MessageTooLarge, c.Produce("orders", harness.NewBatch(strings.Repeat("a", 500))).ErrorCode, "the topic's setting")
	assert.Greater(t, c.ProducerID(), c.ReadAll("orders", 0)[1].ProducerID)
	assert.EqualValues(t, 3, c.Append("orders", "c"))

	// The first start may have rewritten the metadata, and the second must read that.
	for _, node := range old.Brokers {
		node.Kill()
	}
	require.NoError(t, old.Start(harness.Context(t)))
	requireEveryCopy(t, old, "a", "b", "c")
}

// requireEveryCopy reads the commit, and the records from each broker in turn. It
// returns a connection to the last, which leads.
func requireEveryCopy(t *testing.T, old *cluster.Cluster, values ...string) (c *harness.Conn) {
	for _, node := range old.Brokers {
		awaitInSync(dial(t, node))
	}
	for _, node := range old.Brokers {
		c = makeLeader(t, node, "orders")
		harness.WaitFor(t, fmt.Sprint("the log of broker ", node.ID), values, func() []string { return harness.Values(c.ReadAll("orders", 0)) })
	}
	c.AwaitLeaders("empty")
	assert.EqualValues(t, 2, c.Member("billing", "orders").Committed(0))
	return c
}
