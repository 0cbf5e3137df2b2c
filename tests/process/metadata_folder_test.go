package process

import (
	"archive/zip"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker/broker/datadir"
	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

func TestTheMetadataLogGoesToMetadataLogDir(t *testing.T) {
	t.Parallel()
	c := harness.New(t, cluster.Spec{})
	node := c.Node(1)
	folder := filepath.Join(node.Dir, "metadata")
	node.Settings["metadata.log.dir"] = folder
	start(t, node)
	topic := dial(t, node).Topic(1)
	dial(t, node).Append(topic, "a")
	stop(t, node)
	assert.DirExists(t, filepath.Join(folder, datadir.MetadataFolder))
	assert.FileExists(t, filepath.Join(folder, "meta.properties"))
	assert.NoDirExists(t, filepath.Join(node.DataDir(), datadir.MetadataFolder))

	if !harness.OnKafka() { // as if its disk were not mounted
		require.NoError(t, os.Rename(folder, folder+"-away"))
		require.Error(t, node.Start(harness.Context(t)))
		assert.Contains(t, node.Output(), "but no voter has the metadata that describes them: put "+folder)
		require.NoError(t, os.RemoveAll(folder))
		require.NoError(t, os.Rename(folder+"-away", folder))
	}
	start(t, node)
	assert.Equal(t, []string{"a"}, harness.Values(read(t, c, topic, 1)))
}

// The first release ignored the setting, so its folders are the same with it as without.
func TestAnOldFolderOpensWholeWithMetadataLogDirAndAfterTheMove(t *testing.T) {
	harness.GlassOnly(t, "the metadata log is not Kafka's")
	t.Parallel()
	files, err := zip.OpenReader("testdata/single-node-1-killed.zip")
	require.NoError(t, err)
	defer files.Close()
	old, _ := oldSingleNode(t, "", files)
	node := old.Node(1)
	folder := filepath.Join(node.Dir, "metadata")
	node.Settings["metadata.log.dir"] = folder
	node.Settings["offsets.retention.minutes"] = "50000000" // the commit gets no younger
	start(t, node)
	requireEveryCopy(t, old, "a", "b").Append("orders", "c")
	said := harness.EventsOf(t, node)
	said.Await("metadata-kept-in-place", harness.Is("named", folder))
	stop(t, node)

	require.NoError(t, os.Mkdir(folder, 0o755))
	require.NoError(t, os.Rename(filepath.Join(node.DataDir(), datadir.MetadataFolder), filepath.Join(folder, datadir.MetadataFolder)))
	start(t, node)
	requireEveryCopy(t, old, "a", "b", "c")
	assert.Equal(t, 1, said.Count("metadata-kept-in-place"))
}
