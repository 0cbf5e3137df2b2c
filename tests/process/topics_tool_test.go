package process

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

func TestTopicsAndConfigsPrintWhatKafkasToolsPrint(t *testing.T) {
	harness.GlassOnly(t, "each step counts on the broker having applied the one before")
	address := harness.Start(t, cluster.Spec{}).Node(1).Address
	const partition = "\tLeader: 1\tReplicas: 1\tIsr: 1\tElr: \tLastKnownElr: \n"
	const failed = "Error while executing topic command : "
	for _, step := range []struct {
		command string
		status  int
		prints  string
	}{
		{"topics --create --topic a --config retention.ms=90000 --config cleanup.policy=compact,delete --config min.insync.replicas=1", 0, "Created topic a.\n"},
		{"topics --create --topic ab --replica-assignment 1,1", 0, "Created topic ab.\n"},
		{"topics --create --topic a", 1, failed + "Topic 'a' already exists.\n"},
		{"topics --create --topic a --if-not-exists", 0, ""},
		{"topics --create --topic c --partitions 0", 1, failed + "The partitions must be greater than 0\n"},
		{"topics --list --describe", 1, ""},
		{"topics --alter --topic a --partitions 2", 0, ""},
		{"topics --describe --topic a", 0, "Topic: a\tTopicId: ID\tPartitionCount: 2\tReplicationFactor: 1\t" +
			"Configs: min.insync.replicas=1,cleanup.policy=compact,delete,retention.ms=90000\n" +
			"\tTopic: a\tPartition: 0" + partition + "\tTopic: a\tPartition: 1" + partition},
		{"topics --describe --under-replicated-partitions --unavailable-partitions", 0, ""},
		{"topics --describe --topic nope", 1, failed + "Topic 'nope' does not exist as expected\n"},
		{"topics --delete --topic=", 1, failed + "Topic '' does not exist as expected\n"},
		{"topics --list --topic a.*", 0, "a\nab\n"},

		{"configs --alter --topic ab --add-config cleanup.policy=[compact,delete],segment.ms=5000", 0, "Completed updating config for topic ab.\n"},
		{"configs --alter --entity-type topics --entity-name ab --delete-config segment.ms", 0, "Completed updating config for topic ab.\n"},
		{"configs --describe --topic ab", 0, "Dynamic configs for topic ab are:\n  cleanup.policy=compact,delete sensitive=false " +
			"synonyms={DYNAMIC_TOPIC_CONFIG:cleanup.policy=compact,delete, DEFAULT_CONFIG:log.cleanup.policy=delete}\n"},
		{"configs --alter --topic ab --add-config segment.ms=soon", 1, ""},
		{"configs --alter --broker-defaults --add-config compression.type=gzip", 0, "Completed updating default config for brokers in the cluster.\n"},
		{"configs --describe --entity-type brokers", 0, "Dynamic configs for broker 1 are:\nDefault configs for brokers in the cluster are:\n" +
			"  compression.type=gzip sensitive=false synonyms={DYNAMIC_DEFAULT_BROKER_CONFIG:compression.type=gzip}\n" +
			"  min.insync.replicas=1 sensitive=false synonyms={DYNAMIC_DEFAULT_BROKER_CONFIG:min.insync.replicas=1}\n"},
		{"configs --alter --client c --add-config consumer_byte_rate=1024,producer_byte_rate=20000000", 0, "Completed updating config for client c.\n"},
		{"configs --describe --entity-type clients", 0, "Quota configs for client-id 'c' are consumer_byte_rate=1024.0, producer_byte_rate=2.0E7\n"},

		{"topics --delete --topic a", 0, ""},
		{"topics --list", 0, "ab\n"},
	} {
		arguments := append(strings.Fields(step.command), "--bootstrap-server", address)
		command := exec.CommandContext(harness.Context(t), harness.Glass(t), arguments...)
		printed, _ := command.Output()
		assert.Equal(t, step.prints, regexp.MustCompile(`TopicId: \S{22}`).ReplaceAllString(string(printed), "TopicId: ID"), step.command)
		assert.Equal(t, step.status, command.ProcessState.ExitCode(), step.command)
	}
}

func TestTopicsPrintsTheEligibleLeaderReplicas(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, cluster.Spec{Brokers: 3, Controllers: 1})
	witness := harness.Dial(t, c.Node(3).Address)
	topic := witness.PlacedTopic([][]int32{{1, 2}}, "min.insync.replicas=2")
	describe := func() string {
		return harness.Run(t, "", harness.Glass(t), "topics", "--bootstrap-server", c.Node(3).Address, "--describe", "--under-min-isr-partitions")
	}
	row := "\tTopic: " + topic + "\tPartition: 0\t"

	require.NoError(t, c.Node(2).Stop(harness.Context(t)))
	harness.WaitFor(t, "the description", row+"Leader: 1\tReplicas: 1,2\tIsr: 1\tElr: 2\tLastKnownElr: \n", describe)
	require.NoError(t, c.Node(1).Stop(harness.Context(t)))
	harness.WaitFor(t, "the description", row+"Leader: none\tReplicas: 1,2\tIsr: \tElr: 1,2\tLastKnownElr: 1\n", describe)
}
