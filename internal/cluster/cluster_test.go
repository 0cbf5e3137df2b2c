package cluster

import (
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAPortStaysReservedWhileNothingListensOnIt(t *testing.T) {
	var first, second ports
	defer first.release()
	address, err := first.reserve()
	require.NoError(t, err)
	assert.NoError(t, probe(address), "a node can bind it")
	assert.ErrorIs(t, second.lock(address), syscall.EADDRINUSE, "another cluster cannot have it")
}

func TestANodeThatExitsIsNotWaitedFor(t *testing.T) {
	_, err := Start(t.Context(), Spec{Dir: t.TempDir(), Glass: "false"})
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
