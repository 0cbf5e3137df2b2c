package process

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"

	"glassbroker/tests/harness"
)

func TestAThrottledMoveAndItsRollback(t *testing.T) {
	moveWithAThrottleAndRollBack(t, harness.Glass(t), "reassign-partitions")
}

// moveWithAThrottleAndRollBack expects the same output of our tool and of Kafka's.
func moveWithAThrottleAndRollBack(t *testing.T, tool ...string) {
	nodes := harness.Three(t)
	c := harness.Dial(t, nodes.Node(1).Address)
	topic := c.PlacedTopic([][]int32{{1, 2}})
	for range 16 {
		c.Append(topic, strings.Repeat("x", 600_000))
	}
	file := filepath.Join(t.TempDir(), "plan.json")
	reassign := func(options string) string {
		arguments := append(strings.Fields(options), "--bootstrap-server", nodes.Node(1).Address, "--reassignment-json-file", file)
		return harness.Run(t, "", tool[0], append(tool[1:], arguments...)...)
	}
	folder := regexp.MustCompile(`/[^" ]*`)
	plain := func(output string) string {
		return strings.ReplaceAll(folder.ReplaceAllString(strings.ReplaceAll(output, "B/s", "Bps"), "DIR"), topic, "T")
	}
	awaitReplicas := func(want ...int32) {
		for id := range int32(3) {
			broker := harness.Dial(t, nodes.Node(id+1).Address)
			harness.WaitFor(t, "the replicas", want, func() []int32 { return broker.Partition(topic, 0).Replicas })
		}
	}
	admin := kadm.NewClient(harness.Client(t, []string{nodes.Node(1).Address}))
	throttles := func() (set []string) {
		ofTopic, err := admin.DescribeTopicConfigs(harness.Context(t), topic)
		require.NoError(t, err)
		ofBroker, err := admin.DescribeBrokerConfigs(harness.Context(t), 3)
		require.NoError(t, err)
		for _, side := range []string{"leader", "follower"} {
			for _, entry := range append(ofTopic[0].Configs, ofBroker[0].Configs...) {
				if strings.HasPrefix(entry.Key, side+".replication.throttled.") && strings.HasPrefix(entry.Source.String(), "DYNAMIC") {
					set = append(set, entry.MaybeValue())
				}
			}
		}
		return set
	}

	require.NoError(t, os.WriteFile(file, fmt.Appendf(nil, `{"version":1,"partitions":[{"topic":%q,"partition":0,"replicas":[1,3]}]}`, topic), 0o644))
	started := reassign("--execute --throttle 1")
	require.Equal(t, "Current partition replica assignment\n\n"+
		`{"version":1,"partitions":[{"topic":"T","partition":0,"replicas":[1,2],"log_dirs":["DIR","DIR"]}]}`+
		"\n\nSave this to use as the --reassignment-json-file option during rollback\n"+
		"Warning: You must run --verify periodically, until the reassignment completes, to ensure the throttle is removed.\n"+
		"The inter-broker throttle limit was set to 1 Bps\nSuccessfully started partition reassignment for T-0\n", plain(started))
	harness.WaitFor(t, "the throttles", []string{"0:1,0:2", "1", "0:3", "1"}, throttles)
	assert.Len(t, c.Reassignments(topic), 1)

	assert.Contains(t, reassign("--execute --additional --throttle 1000000000"), "limit was set to 1000000000 B/s")
	awaitReplicas(1, 3)
	const clearing = "Clearing broker-level throttles on brokers 1,2,3\nClearing topic-level throttles on topic T\n"
	assert.Equal(t, "Status of partition reassignment:\nReassignment of partition T-0 is completed.\n\n"+clearing, plain(reassign("--verify")))
	harness.WaitFor(t, "the throttles", nil, throttles)

	require.NoError(t, os.WriteFile(file, []byte(strings.Split(started, "\n")[2]), 0o644))
	assert.Contains(t, plain(reassign("--execute")), "Successfully started partition reassignment for T-0\n"+
		"Successfully started moving log directory to DIR for replica T-0 with broker 1 \n"+
		"Successfully started moving log directory to DIR for replica T-0 with broker 2 \n")
	awaitReplicas(1, 2)
	assert.Equal(t, "Status of partition reassignment:\nReassignment of partition T-0 is completed.\n"+
		"Reassignment of replica T-0-1 completed successfully.\nReassignment of replica T-0-2 completed successfully.\n"+clearing,
		plain(reassign("--verify")))
}

func TestTheConsoleConsumerReadsFromItsOwnRack(t *testing.T) {
	harness.GlassOnly(t, "Kafka logs nothing when it selects a replica")
	nodes := harness.Three(t)
	c := harness.Dial(t, nodes.Node(1).Address)
	topic := c.PlacedTopic([][]int32{{1, 2}})
	c.Append(topic, "near")
	assert.Equal(t, "near\n", harness.Run(t, "", harness.Glass(t), "console-consumer", "--bootstrap-server", nodes.Node(1).Address,
		"--topic", topic, "--partition", "0", "--from-beginning", "--max-messages", "1", "--command-property", "client.rack=b"))
	harness.EventsOf(t, nodes.Node(1)).Await("read-replica-selected", harness.Is("partition", topic+"-0"), harness.Is("follower", 2))
}
