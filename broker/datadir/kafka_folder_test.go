package datadir

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// These folders are sketches. tests/docker tries the ones that Kafka really writes.
func TestKafkasFoldersAreToldFromOurs(t *testing.T) {
	const (
		ours     = "directory.id=eFeTMopk3YrgEBMl49zmQA\nnode.id=1\nversion=1\n"
		javas    = "#\n#Thu Dec 31 16:05:50 UTC 2026\n" + ours
		records  = "orders-0/00000000000000000000.log"
		kraftLog = MetadataFolder + "/00000000000000000000.log"
		raftLog  = MetadataFolder + "/raft.db"
		seed     = MetadataFolder + "/00000000000000000000-0000000000.checkpoint"
	)
	type files map[string]string
	for name, c := range map[string]struct {
		files files
		sign  string
	}{
		"Kafka's, stopped":                {files{identityFile: javas, kraftLog: ""}, "is Kafka's metadata log"},
		"Kafka's, killed":                 {files{identityFile: javas, kraftLog: "", lockFile: ""}, "is Kafka's metadata log"},
		"Kafka's, with metadata.log.dir":  {files{identityFile: javas, records: ""}, "Java wrote"},
		"Kafka's, on ZooKeeper":           {files{identityFile: "broker.id=1\r\nversion=0\r\n", lockFile: "7"}, "on ZooKeeper"},
		"our voter's, copied without dot": {files{identityFile: ours, records: "", raftLog: ""}, ""},
		"our broker's, with a remark":     {files{identityFile: "# keep\n" + ours, records: ""}, ""},
		"formatted by Kafka":              {files{identityFile: javas, seed: ""}, ""},
		"formatted by Kafka, our voter's": {files{identityFile: javas, records: "", raftLog: ""}, ""},
		"once Kafka's, now our broker's":  {files{identityFile: javas, records: "", kraftLog: "", lockFile: "7"}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			sketch := fstest.MapFS{}
			for file, content := range c.files {
				sketch[file] = &fstest.MapFile{Data: []byte(content)}
			}
			path := filepath.Join(t.TempDir(), "data [1]")
			require.NoError(t, os.CopyFS(path, sketch))

			folder, err := Open(path, 1)
			if c.sign == "" {
				require.NoError(t, err)
				require.NoError(t, folder.Close())
				return
			}
			assert.ErrorContains(t, err, c.sign)
			_, hadLock := c.files[lockFile]
			if !hadLock {
				assert.NoFileExists(t, filepath.Join(path, lockFile))
			}
		})
	}
}
