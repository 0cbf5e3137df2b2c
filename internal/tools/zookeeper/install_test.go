package zookeeper

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// withJava gives the test a java that only exits with a status.
func withJava(t *testing.T, status string) {
	home := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(home, "bin"), 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(home, "bin", "java"), []byte("#!/bin/sh\nexit "+status+"\n"), 0o755))
	t.Setenv("JAVA_HOME", home)
}

func TestAJavaThatIsOnlyAStubGetsAdvice(t *testing.T) {
	withJava(t, "1")
	_, err := Install(t.Context(), io.Discard)
	assert.ErrorContains(t, err, "Install Java 17 or later")
}

func TestAnInstalledZooKeeperIsUsed(t *testing.T) {
	withJava(t, "0")
	home := t.TempDir()
	t.Setenv("ZOOKEEPER_HOME", home)
	_, err := Install(t.Context(), io.Discard)
	assert.ErrorContains(t, err, "has no lib/zookeeper-*.jar")

	require.NoError(t, os.Mkdir(filepath.Join(home, "lib"), 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(home, "lib", "zookeeper-3.9.0.jar"), nil, 0o644))
	installed, err := Install(t.Context(), io.Discard)
	require.NoError(t, err)
	assert.Equal(t, filepath.Join(home, "lib"), installed.jars)
}
