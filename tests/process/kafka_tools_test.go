//go:build external

package process

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

func TestKafkasToolsManageACluster(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, cluster.Spec{Brokers: 3, Settings: map[string]string{"auto.leader.rebalance.enable": "false"}})
	conn := dial(t, c.Node(1))
	run := func(tool string, arguments ...string) string {
		t.Helper()
		return harness.Run(t, "", harness.KafkaTool(t, tool), append([]string{"--bootstrap-server", c.Node(1).Address}, arguments...)...)
	}
	file := func(content string) string {
		path := filepath.Join(t.TempDir(), "input.json")
		require.NoError(t, os.WriteFile(path, []byte(content), 0o644))
		return path
	}

	assert.Equal(t, "Created topic orders.\n", run("topics", "--create", "--topic", "orders", "--replica-assignment", "3:2", "--config", "retention.ms=3600000"))
	conn.AwaitLeaders("orders")
	write(t, c, "orders", "a", "b")
	assert.Equal(t, "orders\n", run("topics", "--list"))
	assert.Regexp(t, `ReplicationFactor: 2\tConfigs: .*retention.ms=3600000\n.*Leader: 3\tReplicas: 3,2\tIsr: 3,2`, run("topics", "--describe"))
	assert.Equal(t, "orders:0:2\n", run("get-offsets", "--topic", "orders"))
	assert.Contains(t, run("log-dirs", "--describe", "--broker-list", "2"), `"partition":"orders-0"`)

	status := run("metadata-quorum", "describe", "--status")
	assert.Regexp(t, `ClusterId: +`+*conn.Metadata().ClusterID+`\nLeaderId: +[123]\n`, status)
	assert.Regexp(t, `CurrentVoters: .*"id": \d.*"id": \d.*"id": \d`, status)
	replication := run("metadata-quorum", "describe", "--replication")
	assert.Equal(t, []int{1, 2}, []int{strings.Count(replication, "Leader"), strings.Count(replication, "Follower")}, replication)

	stop(t, c.Node(3))
	conn.AwaitISR("orders", 2)
	assert.Contains(t, run("topics", "--describe", "--under-replicated-partitions"), "Leader: 2\tReplicas: 3,2\tIsr: 2")
	start(t, c.Node(3))
	conn.AwaitISR("orders", 2, 3)
	assert.Contains(t, run("leader-election", "--election-type", "preferred", "--all-topic-partitions"),
		"Successfully completed leader election (PREFERRED) for partitions orders-0")
	conn.AwaitLeader("orders", 3)

	proposal := run("reassign-partitions", "--generate", "--broker-list", "1,2",
		"--topics-to-move-json-file", file(`{"version": 1, "topics": [{"topic": "orders"}]}`))
	_, plan, found := strings.Cut(proposal, "Proposed partition reassignment configuration\n")
	require.True(t, found, proposal)
	assert.Contains(t, run("reassign-partitions", "--execute", "--reassignment-json-file", file(plan)), "Successfully started")
	conn.AwaitISR("orders", 1, 2)
	assert.Contains(t, run("reassign-partitions", "--verify", "--reassignment-json-file", file(plan)), "orders-0 is completed")
	assert.Equal(t, "No partition reassignments found.\n", run("reassign-partitions", "--list"))
	assert.Equal(t, []string{"a", "b"}, harness.Values(read(t, c, "orders", 2)))

	run("topics", "--alter", "--topic", "orders", "--partitions", "3")
	harness.WaitFor(t, "the partitions", 3, func() int { return len(conn.Metadata("orders").Topics[0].Partitions) })
	run("topics", "--delete", "--topic", "orders")
	harness.WaitFor(t, "the partitions", 0, func() int { return len(conn.Metadata("orders").Topics[0].Partitions) })
}
