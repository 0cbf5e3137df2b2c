package process

import (
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

// newSingle lays out one node as a learner has it: with no word about roles or a
// quorum. Apache Kafka needs those.
func newSingle(t *testing.T) *cluster.Node {
	t.Helper()
	node := harness.New(t, cluster.Spec{Settings: map[string]string{"broker.session.timeout.ms": "3000"}}).Node(1)
	if !harness.OnKafka() {
		node.Settings = map[string]string{"listeners": "PLAINTEXT://" + node.Address, "log.dirs": node.DataDir()}
	}
	return node
}

func TestSIGTERMStopsABrokerThatHasClients(t *testing.T) {
	t.Parallel()
	node := newSingle(t)
	start(t, node)
	c := dial(t, node)
	topic := c.Topic(1)
	c.Append(topic, "a")
	waiting := harness.Fetch(topic, 0, 1)
	waiting.MinBytes, waiting.MaxWaitMillis = 1, 2*harness.PatienceMillis
	dial(t, node).Post(harness.FetchVersion, waiting)
	_, err := dial(t, node).Write([]byte{0, 0, 1, 0, 0}) // the start of a request
	require.NoError(t, err)

	stop(t, node)
	c.RequireClosed()
	assert.FileExists(t, filepath.Join(node.DataDir(), ".kafka_cleanshutdown"))

	start(t, node)
	c = dial(t, node)
	c.AwaitLeaders(topic)
	assert.Equal(t, []string{"a"}, harness.Values(c.ReadAll(topic, 0)))
}

func TestASecondBrokerOnOneFolderIsRefused(t *testing.T) {
	t.Parallel()
	first, second := newSingle(t), newSingle(t)
	start(t, first)
	c := dial(t, first)
	topic := c.Topic(1)
	c.Append(topic, "a")

	require.NoError(t, os.MkdirAll(second.Dir, 0o755))
	require.NoError(t, os.Symlink(first.DataDir(), second.DataDir()))
	requireRefusal(t, second, `(?i)(lock|another).*`+regexp.QuoteMeta(second.DataDir())+`|`+regexp.QuoteMeta(second.DataDir())+`.*(lock|another)`)
	assert.EqualValues(t, 1, c.Append(topic, "b"))
}

func TestAPortInUseIsRefused(t *testing.T) {
	t.Parallel()
	node := newSingle(t)
	squatter, err := net.Listen("tcp", node.Address)
	require.NoError(t, err)
	defer squatter.Close()
	requireRefusal(t, node, regexp.QuoteMeta(node.Address)+`.*(?i:in use)`)
}

// requireRefusal checks that a node does not start, and says why.
func requireRefusal(t *testing.T, node *cluster.Node, cause string) {
	t.Helper()
	exit, ok := errors.AsType[*exec.ExitError](node.Start(harness.Context(t)))
	require.True(t, ok, "the node should have failed:\n%s", node.Output())
	assert.Equal(t, 1, exit.ExitCode())
	assert.Regexp(t, cause, node.Output())
}
