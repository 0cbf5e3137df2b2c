package logs

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker/broker/datadir"
	"glassbroker/broker/metadata"
)

func TestADataFolderBelongsToOneProcessNodeAndCluster(t *testing.T) {
	useFakeDisk(t)
	path := filepath.Join(t.TempDir(), "내 데이터")
	first, err := datadir.Open(path, 1)
	require.NoError(t, err)
	assert.Empty(t, first.ClusterID())
	require.NoError(t, first.JoinCluster(`one ${x}\`, "CLUSTER_ID"))
	_, err = datadir.Open(path, 1)
	assert.ErrorContains(t, err, fmt.Sprintf("in use by another broker (process %d", os.Getpid()))
	require.NoError(t, first.Close())

	_, err = datadir.Open(path, 2)
	assert.ErrorContains(t, err, "belongs to node 1 (says "+filepath.Join(path, "meta.properties")+"), but node.id or broker.id is 2")

	again, err := datadir.Open(path, 1)
	require.NoError(t, err)
	assert.Equal(t, first.DirectoryID, again.DirectoryID)
	assert.NoError(t, again.JoinCluster(`one ${x}\`, "the controller"))
	assert.ErrorContains(t, again.JoinCluster("two", "the controller"), "but the cluster id from the controller is two")
	require.NoError(t, again.Close())

	require.NoError(t, os.Mkdir(filepath.Join(path, "orders-0"), 0o755))
	require.NoError(t, os.Remove(filepath.Join(path, "meta.properties")))
	_, err = datadir.Open(path, 1)
	assert.ErrorContains(t, err, "has partition folders, such as orders-0, but no meta.properties")
}

func TestMakingPartitionsWaitsForNoSync(t *testing.T) {
	f := newFixture(t)
	before := f.disk.syncs
	for partition := range int32(50) {
		log, err := f.manager.Open(metadata.TopicPartition{Topic: metadata.OffsetsTopic, Partition: partition}, metadata.UUID{2}, f.settings)
		require.NoError(t, err)
		require.NoError(t, log.BeginEpoch(0))
	}
	assert.Equal(t, before, f.disk.syncs)
	f.restartAfter(f.kill)
	assert.Len(t, f.manager.Logs(), 51)
}

func TestANewTopicOfTheSameNameInheritsNothing(t *testing.T) {
	f := newFixture(t)
	f.put(sixPairs...)
	require.NoError(t, f.AdvanceStartOffset(4))
	require.NoError(t, f.KeepOffsets())
	require.NoError(t, f.manager.Delete(f.Log))
	var err error
	f.Log, err = f.manager.Open(orders, ordersID, f.settings)
	require.NoError(t, err)
	f.put("new=1")
	f.restartAfter(f.kill)
	assert.Equal(t, []string{"new=1"}, f.pairs())

	other, err := f.manager.Open(orders, metadata.UUID{2}, f.settings)
	require.NoError(t, err)
	assert.Zero(t, other.LogEndOffset())
	f.manager.removeDeleted()
	left, _ := filepath.Glob(filepath.Join(f.path, "orders-0.*", "*.log"))
	require.Len(t, left, 1, "the deleted folder goes, and the unknown one stays")
	assert.Contains(t, left[0], "-stray")
}

func TestOnlyPartitionFoldersAreLoaded(t *testing.T) {
	f := newFixture(t)
	for _, name := range []string{datadir.MetadataFolder, "lost+found", "orders-0 copy", "orders-01", "-1", "backup"} {
		require.NoError(t, os.Mkdir(filepath.Join(f.path, name), 0o755))
	}
	long, err := f.manager.Open(metadata.TopicPartition{Topic: strings.Repeat("t", 249), Partition: 12345}, metadata.UUID{2}, f.settings)
	require.NoError(t, err)
	require.NoError(t, f.manager.SetAside(long))
	f.restartAfter(f.stop)
	assert.Equal(t, []*Log{f.Log}, f.manager.Logs())
}
