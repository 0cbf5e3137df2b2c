package limits

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"glassbroker/tests/harness"
)

const (
	raftAppend        = "d.BoltStore.StoreLogs(entries)"
	chargedRaftAppend = "func() error { if err := datadir.ChargeRaftAppend(); err != nil { return err }; return " + raftAppend + " }()"
)

// buildWithSmallDisk returns a glass whose data folders hold 8 MiB. The compiler
// reads the changed files from elsewhere, and the checkout stays as it is.
func buildWithSmallDisk(t *testing.T) (binary string) {
	root, dir := harness.Root(), t.TempDir()
	quorumDisk := filepath.Join(root, "broker/quorum/disk.go")
	source, err := os.ReadFile(quorumDisk)
	require.NoError(t, err)
	require.Equal(t, 1, strings.Count(string(source), raftAppend), "bring raftAppend up to date with %s", quorumDisk)
	edited := filepath.Join(dir, "disk.go")
	require.NoError(t, os.WriteFile(edited, []byte(strings.Replace(string(source), raftAppend, chargedRaftAppend, 1)), 0o644))

	replacements := map[string]string{quorumDisk: edited}
	replacements[filepath.Join(root, "broker/datadir/small_disk.go")] = filepath.Join(root, "tests/limits/testdata/small_disk.go")
	list, err := json.Marshal(map[string]any{"Replace": replacements})
	require.NoError(t, err)
	overlay := filepath.Join(dir, "overlay.json")
	require.NoError(t, os.WriteFile(overlay, list, 0o644))

	binary = filepath.Join(dir, "glass")
	build := exec.CommandContext(t.Context(), "go", "build", "-trimpath", "-ldflags=-w", "-overlay", overlay, "-o", binary, "./cmd/glass")
	build.Dir = root
	output, err := build.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return binary
}
