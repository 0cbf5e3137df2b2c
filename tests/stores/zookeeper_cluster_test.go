//go:build external

package stores

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

// cluster lays out broker processes on an ensemble's chroot.
func (e *ensemble) cluster(brokers int) *cluster.Cluster {
	harness.GlassOnly(e.t, "Kafka 4 has no ZooKeeper")
	return harness.New(e.t, cluster.Spec{Brokers: brokers, ZooKeeper: e.address + e.root, Settings: map[string]string{
		"zookeeper.session.timeout.ms": "3000", "zookeeper.connection.timeout.ms": "60000", "auto.leader.rebalance.enable": "false",
	}})
}

// number reads one from a znode's JSON, and is -1 if there is none.
func (e *ensemble) number(path, name string) int32 {
	var fields map[string]any
	if json.Unmarshal([]byte(e.get(path)), &fields) != nil {
		return -1
	}
	return int32(fields[name].(float64))
}

func TestAControllerFrozenPastItsSessionChangesNothing(t *testing.T) {
	e := newEnsemble(t)
	c := e.cluster(3)
	require.NoError(t, c.Start(harness.Context(t)))
	old := c.Node(e.number("/controller", "brokerid"))
	other := c.Node(old.ID%3 + 1)
	create := func(conn *harness.Conn, name string) func() *kmsg.CreateTopicsResponse {
		return harness.Begin(conn, 7, &kmsg.CreateTopicsRequest{TimeoutMillis: harness.PatienceMillis, Topics: []kmsg.CreateTopicsRequestTopic{
			harness.NewPlacedTopic(name, [][]int32{{old.ID, other.ID}}),
		}})
	}
	waiting := harness.Dial(t, old.Address)
	harness.OK(t, create(waiting, "before")().Topics[0].ErrorCode)
	oldEpoch := e.number("/brokers/topics/before/partitions/0/state", "controller_epoch")

	// The request waits in the frozen controller's socket, while its successor makes the same topic.
	require.NoError(t, old.Freeze(harness.Context(t)))
	late := create(waiting, "contested")
	harness.WaitFor(t, "the leader", other.ID, func() int32 { return e.number("/brokers/topics/before/partitions/0/state", "leader") })
	harness.OK(t, create(harness.Dial(t, other.Address), "contested")().Topics[0].ErrorCode)
	assignment := e.get("/brokers/topics/contested")

	require.NoError(t, old.Thaw())
	assert.NotZero(t, late().Topics[0].ErrorCode, "the topic exists, whatever the old controller remembers")
	for _, topic := range []string{"before", "contested"} {
		state := "/brokers/topics/" + topic + "/partitions/0/state"
		harness.WaitFor(t, "the old controller to follow", true, func() bool {
			return regexp.MustCompile(`"isr":\[\d,\d]`).MatchString(e.get(state))
		})
		assert.Equal(t, other.ID, e.number(state, "leader"))
		assert.Greater(t, e.number(state, "controller_epoch"), oldEpoch)
	}
	assert.Equal(t, assignment, e.get("/brokers/topics/contested"))
	assert.NotZero(t, harness.EventsOf(t, old).Count("zookeeper-session-expired"))
}

func TestAWholeClusterRestartsFromTheZnodes(t *testing.T) {
	e := newEnsemble(t)
	c := e.cluster(2)
	require.NoError(t, c.Start(harness.Context(t)))
	glass, servers := harness.Glass(t), strings.Join(c.Addresses(), ",")
	harness.Run(t, "", glass, "topics", "--bootstrap-server", servers, "--create", "--topic", "kept", "--replication-factor", "2", "--config", "retention.ms=987654321")
	harness.Run(t, "hello\n", glass, "console-producer", "--bootstrap-server", servers, "--topic", "kept", "--sync", "--message-send-max-retries", "100")
	for _, node := range c.Nodes() {
		node.Kill()
	}
	require.NoError(t, c.Start(harness.Context(t)))
	assert.Contains(t, harness.Run(t, "", glass, "topics", "--bootstrap-server", servers, "--describe", "--topic", "kept"), "retention.ms=987654321")
	assert.Equal(t, "hello\n", harness.Run(t, "", glass, "console-consumer", "--bootstrap-server", servers, "--topic", "kept",
		"--partition", "0", "--offset", "earliest", "--max-messages", "1"))
}

// These are the variables that tutorials give for Confluent's image, on loopback.
func TestTheEnvironmentOfTutorialsStartsABroker(t *testing.T) {
	c := newEnsemble(t).cluster(1)
	node, glass := c.Node(1), harness.Glass(t)
	_, port, err := net.SplitHostPort(node.Address)
	require.NoError(t, err)
	server := exec.Command(glass, "server-start")
	server.Dir = t.TempDir()
	server.Env = append(os.Environ(), "KAFKA_ZOOKEEPER_CONNECT="+c.Spec.ZooKeeper, "KAFKA_BROKER_ID=1", "KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR=1",
		"KAFKA_LISTENERS=PLAINTEXT://"+node.Address, "KAFKA_ADVERTISED_LISTENERS=PLAINTEXT://localhost:"+port)
	process, err := cluster.StartProcess(server)
	require.NoError(t, err)
	defer process.Kill()
	harness.Wait(t, func() error {
		return exec.Command(glass, "topics", "--bootstrap-server", node.Address, "--create", "--if-not-exists", "--topic", "test").Run()
	})
	harness.Run(t, "hello\n", glass, "console-producer", "--bootstrap-server", node.Address, "--topic", "test", "--sync", "--message-send-max-retries", "100")
	assert.Equal(t, "hello\n", harness.Run(t, "", glass, "console-consumer", "--bootstrap-server", node.Address, "--topic", "test", "--from-beginning", "--max-messages", "1"))

	dump := harness.Run(t, "", glass, "jstack", fmt.Sprint(server.Process.Pid))
	for name, want := range map[string]int{"socket-acceptor": 1, "network-thread": 3, "request-handler": 8} {
		assert.Equal(t, want, strings.Count(dump, `"data-plane-kafka-`+name), name)
	}
}
