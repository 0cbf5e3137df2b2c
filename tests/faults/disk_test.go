package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker/internal/cluster"
)

func TestAPowerCutTakesWhatWasNotSynced(t *testing.T) {
	node := &cluster.Node{Dir: t.TempDir()}
	path := func(name string) string { return filepath.Join(node.DataDir(), name) }
	require.NoError(t, os.MkdirAll(path("unlisted-0"), 0o755))
	for _, name := range []string{"half.log", "unlisted.log", "failed.log"} {
		require.NoError(t, os.WriteFile(path(name), []byte("12345678"), 0o644))
	}
	inode := func(name string) string {
		info, err := os.Stat(path(name))
		require.NoError(t, err)
		return inodeOf(info)
	}
	journal := fmt.Sprintf("listed %s half.log failed.log\nsynced %s 4\nsynced %s 8\nsynced %[4]s 2\nfailed %[4]s 5\nsynced %[4]s 8\n",
		inode(""), inode("half.log"), inode("unlisted.log"), inode("failed.log"))
	require.NoError(t, os.WriteFile(journalFile(node), []byte(strings.ReplaceAll(journal, " ", "\t")), 0o644))

	_, err := cutPower(node, gone, nil)
	require.NoError(t, err)
	left := map[string]string{}
	entries, err := os.ReadDir(node.DataDir())
	require.NoError(t, err)
	for _, entry := range entries {
		data, _ := os.ReadFile(path(entry.Name())) // a folder shows as empty
		left[entry.Name()] = string(data)
	}
	assert.Equal(t, map[string]string{"half.log": "1234", "failed.log": "12"}, left)
}
