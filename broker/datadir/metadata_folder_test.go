package datadir

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker/broker/config"
)

func voter(id int32, logDir, metadataLogDir string) *config.Broker {
	return &config.Broker{NodeID: id, IsController: true, LogDir: logDir, MetadataLogDir: metadataLogDir}
}

func touch(t *testing.T, path ...string) {
	file := filepath.Join(path...)
	require.NoError(t, os.MkdirAll(filepath.Dir(file), 0o755))
	require.NoError(t, os.WriteFile(file, nil, 0o644))
}

// runVoter leaves what a voter of this cluster does, and says where its log is.
func runVoter(t *testing.T, cfg *config.Broker, clusterID string) string {
	folder, err := OpenNode(cfg)
	require.NoError(t, err)
	require.NoError(t, folder.JoinCluster(clusterID, "the test"))
	touch(t, folder.MetadataPath(), MetadataFolder, "raft.db")
	require.NoError(t, folder.Close())
	return folder.MetadataPath()
}

func refusal(t *testing.T, cfg *config.Broker) string {
	_, err := OpenNode(cfg)
	require.Error(t, err)
	return err.Error()
}

func TestTheMetadataFolderBelongsToOneProcessNodeAndCluster(t *testing.T) {
	t.Chdir(t.TempDir())
	runVoter(t, voter(1, "data", "meta"), "ours")
	assert.Contains(t, refusal(t, voter(2, "second", "meta")), "belongs to node 1")

	theirs, err := Open("theirs", 1)
	require.NoError(t, err)
	require.NoError(t, theirs.JoinCluster("theirs", "the test"))
	require.NoError(t, theirs.Close())
	assert.Regexp(t, "belongs to cluster ours .*/meta/.*/theirs/.* is theirs.*empty metadata.log.dir", refusal(t, voter(1, "theirs", "meta")))

	running, err := OpenNode(voter(1, "data", "meta"))
	require.NoError(t, err, "a refusal changes nothing, and lets go of both locks")
	assert.Contains(t, refusal(t, voter(1, "third", "meta")), "a metadata.log.dir of its own")
	require.NoError(t, running.Close())
}

func TestANewDiskLearnsItsClusterFromTheOther(t *testing.T) {
	t.Chdir(t.TempDir())
	runVoter(t, voter(1, "data", "meta"), "ours")
	for _, lost := range []string{"data", "meta"} {
		require.NoError(t, os.RemoveAll(lost))
		folder, err := OpenNode(voter(1, "data", "meta"))
		require.NoError(t, err)
		assert.Equal(t, []string{"ours", "ours"}, []string{folder.ClusterID(), folder.forMetadata.ClusterID()})
		require.NoError(t, folder.Close())
	}
}

func TestAVoterNeverOverlooksItsMetadataLog(t *testing.T) {
	root := t.TempDir()
	data, first, second := filepath.Join(root, "data"), filepath.Join(root, "first"), filepath.Join(root, "second")
	move := func(from, to string) {
		require.NoError(t, os.MkdirAll(to, 0o755))
		require.NoError(t, os.Rename(filepath.Join(from, MetadataFolder), filepath.Join(to, MetadataFolder)))
	}
	assert.Equal(t, data, runVoter(t, voter(1, data, ""), "ours"))
	assert.Equal(t, data, runVoter(t, voter(1, data, first), "ours"))
	assert.NoDirExists(t, first)

	move(data, first)
	assert.Equal(t, first, runVoter(t, voter(1, data, first), "ours"))
	for _, elsewhere := range []string{"", second} {
		assert.Contains(t, refusal(t, voter(1, data, elsewhere)), "Set metadata.log.dir="+first+" again")
	}
	assert.NoDirExists(t, second)

	touch(t, second, MetadataFolder, "raft.db")
	assert.Contains(t, refusal(t, voter(1, data, second)), second+" and "+first+" each hold a metadata log")
	require.NoError(t, os.Remove(filepath.Join(data, locationFile)), "the cure that the error names")
	assert.Equal(t, second, runVoter(t, voter(1, data, second), "ours"))

	touch(t, data, MetadataFolder, "snapshots", "1-2-3")
	assert.Contains(t, refusal(t, voter(1, data, second)), second+" and "+data+" each hold a metadata log")
	require.NoError(t, os.RemoveAll(filepath.Join(data, MetadataFolder)))
	move(second, data)
	assert.Equal(t, data, runVoter(t, voter(1, data, ""), "ours"))
	assert.NoFileExists(t, filepath.Join(data, locationFile))
}

func TestWhereAMetadataFolderMayBe(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.Symlink("same", "link"))
	assert.Equal(t, "same", filepath.Base(runVoter(t, voter(1, "same", "./same/"), "ours")))
	assert.Equal(t, "same", filepath.Base(runVoter(t, voter(1, "same", "link"), "ours")))
	for range 2 {
		assert.Equal(t, "meta", filepath.Base(runVoter(t, voter(1, "outer", "outer/meta"), "ours")))
		assert.Equal(t, "around", filepath.Base(runVoter(t, voter(1, "around/data", "around"), "ours")))
	}
	assert.Contains(t, refusal(t, voter(1, "data", "data/meta-1/log")), "meta-1 would be taken for a partition")

	touch(t, "same", "orders-0", "partition.metadata")
	assert.Contains(t, refusal(t, voter(1, "data", "same")), "holds partitions, such as orders-0")

	touch(t, "kafkas", MetadataFolder, "00000000000000000000.log")
	assert.Contains(t, refusal(t, voter(1, "data", "kafkas")), "Apache Kafka's own data")
	assert.NoFileExists(t, filepath.Join("kafkas", lockFile))
}
