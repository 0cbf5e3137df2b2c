package container

import (
	"archive/zip"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker/broker"
	"glassbroker/broker/config"
)

// runNode leaves in a folder what a node of today does.
func (i *image) runNode(folder string, environment ...string) {
	cfg, _, err := config.Load("", environment, []string{"log.dirs=" + i.path(folder), "listeners=PLAINTEXT://127.0.0.1:0"})
	require.NoError(i.t, err)
	node, err := broker.Start(i.t.Context(), cfg)
	require.NoError(i.t, err)
	require.NoError(i.t, node.Close())
}

// unpack leaves in a folder what a node of the first release did.
func (i *image) unpack(saved, folder string) {
	archive, err := zip.OpenReader(filepath.Join("..", "..", "tests", "process", "testdata", saved))
	require.NoError(i.t, err)
	defer archive.Close()
	for _, file := range archive.File {
		if path.Base(file.Name) == "meta.properties" {
			data, err := fs.Sub(archive, path.Dir(file.Name))
			require.NoError(i.t, err)
			require.NoError(i.t, os.CopyFS(i.path(folder), data))
			return
		}
	}
	require.Fail(i.t, saved+" has no data folder")
}

func TestDataGoesToTheVolumeThatIsMounted(t *testing.T) {
	for point, folder := range map[string]string{
		"/bitnami":                 "/bitnami/kafka/data",
		"/bitnami/kafka":           "/bitnami/kafka/data",
		"/bitnami/kafka/data":      "/bitnami/kafka/data",
		"/var/lib/kafka":           "/var/lib/kafka/glassbroker",
		"/kafka":                   "/kafka/kafka-logs",
		"/tmp/kafka-logs":          "/tmp/kafka-logs",
		"/tmp/kraft-combined-logs": "/tmp/kraft-combined-logs",
	} {
		i := newImage(t)
		i.mountNamed(point)
		s := i.load()
		assert.Equal(t, i.path(folder), s.LogDir)
		assert.Contains(t, s.kinds, "data-on-volume", point)
		assert.Empty(t, s.warnings, point)
	}
}

func TestDataStaysInTheImagesFolderWithoutABetterVolume(t *testing.T) {
	for name, mount := range map[string]func(*image){
		"nothing":      func(*image) {},
		"a tmpfs":      func(i *image) { i.mount("/", "/tmp/kafka-logs", "rw", "tmpfs") },
		"read-only":    func(i *image) { i.mount("/home/me/scripts", "/kafka", "ro", "ext4") },
		"a file in it": func(i *image) { i.mountNamed("/bitnami/kafka/config/log4j.properties") },
		"its own too":  func(i *image) { i.mountNamed("/kafka"); i.mountNamed(ownFolder) },
	} {
		i := newImage(t)
		mount(i)
		s := i.load()
		assert.Equal(t, i.path(ownFolder), s.LogDir, name)
		assert.Empty(t, s.warnings, name)
	}
}

func TestWhatTheFirstReleaseStoredIsNotHidden(t *testing.T) {
	for _, saved := range []string{"single-node-1-stopped.zip", "single-node-1-killed.zip", "zookeeper-1-killed.zip"} {
		i := newImage(t)
		i.mountNamed("/bitnami/kafka")
		i.unpack(saved, ownFolder)
		s := i.load()
		assert.Equal(t, i.path(ownFolder), s.LogDir, saved)
		assert.Equal(t, []string{"data-outside-volume"}, s.warnings, saved)

		// That release did not read these two.
		named := i.path("/bitnami/kafka/data")
		assert.Equal(t, i.path(ownFolder), i.load("KAFKA_CFG_LOG_DIRS="+named).LogDir, saved)
		i.write("/mnt/shared/config/server.properties", "log.dirs="+named)
		s = i.load()
		assert.Equal(t, i.path(ownFolder), s.LogDir, saved)
		assert.Contains(t, s.warnings, "data-kept-in-place", saved)
	}
}

func TestAFolderWithDataWinsAndTwoAreRefused(t *testing.T) {
	i := newImage(t)
	i.mountNamed(ownFolder)
	i.mountNamed("/kafka")
	i.runNode("/kafka/kafka-logs")
	assert.Equal(t, i.path("/kafka/kafka-logs"), i.load().LogDir)

	i.runNode(ownFolder)
	_, err := i.prepare()
	require.ErrorContains(t, err, i.path(ownFolder)+" and "+i.path("/kafka/kafka-logs"))
	assert.Equal(t, i.path(ownFolder), i.load("KAFKA_LOG_DIRS="+i.path(ownFolder)).LogDir, "the cure that the error names")
}

func TestAMetadataFolderIsNotTakenForASecondNodesAndNeedsAVolume(t *testing.T) {
	i := newImage(t)
	i.mountNamed(ownFolder)
	variable := "KAFKA_METADATA_LOG_DIR=" + i.path("/tmp/kraft-combined-logs")
	i.runNode(ownFolder, variable)
	s := i.load(variable)
	assert.Equal(t, i.path(ownFolder), s.LogDir)
	assert.Equal(t, []string{"metadata-outside-volume"}, s.warnings)
	i.mountNamed("/tmp/kraft-combined-logs")
	assert.Empty(t, i.load(variable).warnings)
}

func TestANamedFolderIsUsedAndSaidToBeOffTheVolume(t *testing.T) {
	for _, variable := range []string{"KAFKA_LOG_DIRS", "KAFKA_LOG_DIR", "KAFKA_CFG_LOG_DIRS"} {
		i := newImage(t)
		folder := i.path("/tmp/kraft-combined-logs")
		assert.Empty(t, i.load(variable+"="+folder).warnings, "with no volume, nobody expects the data to last")
		i.mountNamed(ownFolder)
		s := i.load(variable + "=" + folder)
		assert.Equal(t, folder, s.LogDir)
		assert.Equal(t, []string{"data-outside-volume"}, s.warnings)
	}
}

func TestAnotherImagesDataInTheVolumeIsMentioned(t *testing.T) {
	i := newImage(t)
	i.mountNamed("/kafka")
	i.write("/kafka/kafka-logs-3f2a/meta.properties", "#\nversion=0\nbroker.id=1001\n")
	s := i.load()
	assert.Equal(t, i.path("/kafka/kafka-logs"), s.LogDir)
	assert.Equal(t, []string{"other-data-on-volume"}, s.warnings)
}
