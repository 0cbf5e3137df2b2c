package security

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"glassbroker/internal/cluster"
	"glassbroker/internal/inspect"
	"glassbroker/tests/harness"
)

func inspectState(t *testing.T, node *cluster.Node) (string, error) {
	state, err := inspect.Process(node.PID()).State(t.Context())
	if err != nil {
		return "", err
	}
	text, err := json.Marshal(state)
	return string(text), err
}

// amongNodes has the nodes log in to each other with SCRAM over TLS, and again every second.
var amongNodes = map[string]string{
	"inter.broker.listener.name":           "SASL_SSL",
	"sasl.mechanism.inter.broker.protocol": "SCRAM-SHA-256", "sasl.mechanism.controller.protocol": "SCRAM-SHA-256",
	"listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,SSL:SSL,SASL_PLAINTEXT:SASL_PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:SASL_SSL",
	"connections.max.reauth.ms":      "1000", "broker.session.timeout.ms": "3000",
}

func TestNodesLogInToEachOtherAndKeepTheirUsersAndACLs(t *testing.T) {
	harness.GlassOnly(t, "its voters cannot use SCRAM")
	t.Parallel()
	survivesItsNodes(t, newStage(t, cluster.Spec{Brokers: 3, Settings: amongNodes}))
}

func survivesItsNodes(t *testing.T, s *stage) {
	for _, node := range s.Brokers {
		var file strings.Builder
		for name, value := range node.Settings {
			fmt.Fprintf(&file, "%s=%s\n", name, value)
		}
		harness.Run(t, "", harness.Glass(t), "storage", "format", "-t", "secured", "-c", save(t, t.TempDir(), "node.properties", []byte(file.String())),
			"--add-scram", fmt.Sprintf("SCRAM-SHA-256=[name=admin,password=%q]", passwordOf("admin")))
	}
	admin := s.start(t).admin(t)
	topic := admin.PlacedTopic([][]int32{{2, 3, 1}}, "min.insync.replicas=2")
	setPassword(admin, t, "alice")
	addACLs(admin, acl("alice", "Write topic "+topic))
	write := func(value string) {
		alice := harness.Client(t, s.addresses["SASL_SSL"], kgo.DialTLSConfig(s.tls()), kgo.SASL(withSCRAM("alice", passwordOf("alice"))))
		defer alice.Close()
		harness.Wait(t, func() error { // a broker may not have heard of her yet
			return alice.ProduceSync(harness.Context(t), &kgo.Record{Topic: topic, Value: []byte(value)}).FirstErr()
		})
	}
	write("before")
	s.Brokers[1].Kill()
	admin.AwaitLeader(topic, 3)
	write("without its leader")

	for _, node := range s.Brokers {
		node.Kill()
	}
	admin = s.start(t).admin(t)
	admin.AwaitLeaders(topic)
	write("after a restart")
	assert.Equal(t, 1, countACLs(admin, anyACL()))
	admin.AwaitISR(topic, 1, 2, 3)
	leader := harness.Dial(t, s.Node(admin.Partition(topic, 0).Leader).Address)
	require.Equal(t, []string{"before", "without its leader", "after a restart"}, harness.Values(leader.ReadAll(topic, 0)))
}
