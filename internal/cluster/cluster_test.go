package cluster

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestANodeThatExitsIsNotWaitedFor(t *testing.T) {
	c, err := New(Spec{Dir: t.TempDir(), Glass: "false"})
	require.NoError(t, err)
	defer c.Close()
	err = c.Start(t.Context())
	assert.ErrorContains(t, err, "exit status 1")
	assert.ErrorContains(t, err, filepath.Join("node-1", "output.log"))
}

func TestTheCallersSettingsDoNotReachANode(t *testing.T) {
	t.Setenv("KAFKA_LISTENERS", "PLAINTEXT://127.0.0.1:9092")
	t.Setenv("KAFKA_HEAP_OPTS", "-Xmx2G")
	environment := new(Node).environment()
	assert.NotContains(t, environment, "KAFKA_LISTENERS=PLAINTEXT://127.0.0.1:9092")
	assert.Contains(t, environment, "KAFKA_HEAP_OPTS=-Xmx2G")
}
