package process

import (
	"archive/zip"
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/tests/harness"
)

// The archives in testdata are data folders that a single node wrote. Every later
// version must open them, so none is ever replaced. When a stored format changes,
// add one:
//
//	go test ./tests/process -run OldDataFolder -save-folder testdata/NAME.zip
var saveFolder = flag.String("save-folder", "", "write a new data folder to this archive")

func TestOldDataFoldersOpenWhole(t *testing.T) {
	harness.GlassOnly(t, "the metadata log is not Kafka's")
	t.Parallel()
	if *saveFolder != "" {
		writeFolder(t, *saveFolder)
	}
	archives, err := filepath.Glob("testdata/*.zip")
	require.NoError(t, err)
	require.NotEmpty(t, archives)
	for _, archive := range archives {
		t.Run(filepath.Base(archive), func(t *testing.T) { requireOpensWhole(t, archive) })
	}
}

func writeFolder(t *testing.T, archive string) {
	node := newSingle(t)
	node.Settings["offsets.topic.num.partitions"] = "2"
	start(t, node)
	c := dial(t, node)
	c.CreateTopics(harness.NewTopic("orders", 2, 1, "retention.ms=-1", "max.message.bytes=500"), harness.NewTopic("empty", 1, 1))
	c.AwaitLeaders("orders")
	c.Append("orders", "deleted", "a")
	harness.OK(t, c.Produce("orders", harness.NewBatch("b").From(c.ProducerID(), 0, 0)).ErrorCode)
	harness.OK(t, c.DeleteRecords("orders", 1).ErrorCode)
	harness.OK(t, c.Member("billing", "orders").Commit(0, 2))
	stop(t, node)

	var packed bytes.Buffer
	writer := zip.NewWriter(&packed)
	require.NoError(t, writer.AddFS(os.DirFS(node.DataDir())))
	require.NoError(t, writer.Close())
	require.NoError(t, os.WriteFile(archive, packed.Bytes(), 0o644))
}

func requireOpensWhole(t *testing.T, archive string) {
	node := newSingle(t)
	node.Settings["offsets.retention.minutes"] = "50000000" // the commit gets no younger
	folder, err := zip.OpenReader(archive)
	require.NoError(t, err)
	defer folder.Close()
	require.NoError(t, os.CopyFS(node.DataDir(), folder))
	start(t, node)

	c := dial(t, node)
	c.AwaitLeaders("orders")
	c.AwaitLeaders("empty")
	assert.Len(t, c.Metadata("orders").Topics[0].Partitions, 2)
	records := c.ReadAll("orders", 0)
	require.Equal(t, []string{"a", "b"}, harness.Values(records))
	assert.EqualValues(t, 2, c.Member("billing", "orders").Committed(0))
	harness.Code(t, kerr.MessageTooLarge, c.Produce("orders", harness.NewBatch(strings.Repeat("a", 500))).ErrorCode, "the topic's setting")
	assert.Greater(t, c.ProducerID(), records[1].ProducerID)
	assert.EqualValues(t, 3, c.Append("orders", "c"))
}
