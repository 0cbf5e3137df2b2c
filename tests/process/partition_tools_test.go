package process

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

// The texts are those that Apache Kafka's own two tools print, less their stack traces.
func TestReassignPartitionsAndLeaderElection(t *testing.T) {
	nodes := harness.Start(t, cluster.Spec{Brokers: 3, Controllers: 1, Racks: []string{"a", "a", "b"},
		Settings: map[string]string{"broker.session.timeout.ms": "120000"}})
	c := harness.Dial(t, nodes.Node(1).Address)
	topic := c.PlacedTopic([][]int32{{1, 2}})
	file := filepath.Join(t.TempDir(), "input.json")
	folders := regexp.MustCompile(`"/[^"]*"`)
	// glass runs a command on a file, where T stands for the topic. It returns the output, and the status if not 0.
	glass := func(line, input string) string {
		require.NoError(t, os.WriteFile(file, []byte(strings.ReplaceAll(input, `"T"`, `"`+topic+`"`)), 0o644))
		words := strings.Fields(strings.NewReplacer("FILE", file, " T ", " "+topic+" ").Replace(line))
		output, err := exec.CommandContext(harness.Context(t), harness.Glass(t), append(words, "--bootstrap-server", nodes.Node(1).Address)...).CombinedOutput()
		if err != nil {
			output = append(output, err.Error()...)
		}
		return strings.NewReplacer(topic, "T", file, "FILE").Replace(folders.ReplaceAllString(string(output), "DIR"))
	}
	reassign := func(action, replicas string) string {
		return glass("reassign-partitions --reassignment-json-file FILE "+action, `{"version":1,"partitions":[{"topic":"T","partition":0,"replicas":[`+replicas+`]}]}`)
	}
	awaitReplicas := func(want ...int32) {
		for _, id := range []int32{1, 2} {
			broker := harness.Dial(t, nodes.Node(id).Address)
			harness.WaitFor(t, "the replicas", want, func() []int32 { return broker.Partition(topic, 0).Replicas })
		}
	}
	const clearing = "Clearing broker-level throttles on brokers 1,2,3\nClearing topic-level throttles on topic T\n"

	generated := glass("reassign-partitions --generate --topics-to-move-json-file FILE --broker-list 1,2,3", "\ufeff"+`{"topics":[{"topic":"T"}]}`+"\r\n")
	assert.Equal(t, "Current partition replica assignment\n"+
		`{"version":1,"partitions":[{"topic":"T","partition":0,"replicas":[1,2],"log_dirs":[DIR,DIR]}]}`+
		"\n\nProposed partition reassignment configuration\n"+
		`{"version":1,"partitions":[{"topic":"T","partition":0,"replicas":[1,3],"log_dirs":["any","any"]}]}`+"\n", generated)

	assert.Contains(t, reassign("--execute", "2,1"), "during rollback\nSuccessfully started partition reassignment for T-0\n")
	awaitReplicas(2, 1)
	assert.Equal(t, "Status of partition reassignment:\nReassignment of partition T-0 is completed.\n\n"+clearing, reassign("--verify", "2,1"))
	assert.Equal(t, "Status of partition reassignment:\nThere is no active reassignment of partition T-0, but replica set is 2,1 rather than 3,1.\n\n",
		reassign("--verify --preserve-throttles", "3,1"))

	const elect = "leader-election --election-type preferred "
	assert.Equal(t, "Successfully completed leader election (PREFERRED) for partitions T-0\n", glass(elect+"--all-topic-partitions", ""))
	assert.Equal(t, "Valid replica already elected for partitions T-0\n", glass(elect+"--path-to-json-file FILE", `{"partitions":[{"topic":"T","partition":0}]}`))
	assert.Equal(t, "Error completing leader election (PREFERRED) for partition: T-9: org.apache.kafka.common.errors.UnknownTopicOrPartitionException: "+
		"No such partition as T-9\n1 replica(s) could not be elected\nexit status 1", glass(elect+"--topic T --partition 9", ""))

	const execute = "reassign-partitions --execute --reassignment-json-file FILE"
	for want, got := range map[string]string{
		"Error reassigning partition(s):\nT-0: The replication factor is changed from 2 to 3": reassign("--execute --disallow-replication-factor-change", "1,2,3"),
		"Error: Unknown broker id 9":                    reassign("--execute", "1,9"),
		"T-0 contains multiple entries for 1":           reassign("--execute", "1,1"),
		"Partition replica list cannot be empty":        reassign("--execute", ""),
		"must include exactly one action":               reassign("--execute --verify", "1"),
		`"[additional]" can't be used with action`:      reassign("--verify --additional", "1"),
		`"[throttle]" can't be used with action`:        reassign("--verify --throttle 5", "1"),
		"FILE, line 2, is not valid JSON":               glass(execute, "{\n\"partitions\":[,]}"),
		`needs both "topic" and "partition"`:            glass(execute, `{"partitions":[{"topic":"T","replicas":[3]}]}`),
		"Unable to find partition: T-7":                 glass(execute, `{"partitions":[{"topic":"T","partition":7,"replicas":[3]}]}`),
		"this tool cannot choose a folder":              glass(execute, `{"partitions":[{"topic":"T","partition":0,"replicas":[3],"log_dirs":["/x"]}]}`),
		`is missing "partitions" field, or it is empty`: glass(elect+"--path-to-json-file FILE", `{"partitions":[]}`),
		"One and only one of the following options":     glass(elect, ""),
		"Missing required option(s): partition":         glass(elect+"--topic x", ""),
	} {
		assert.Contains(t, got, want)
		assert.Contains(t, got, "exit status 1", want)
	}
	awaitReplicas(2, 1)

	// A broker that is dead, and still within its session, never catches up.
	nodes.Node(3).Kill()
	assert.Contains(t, reassign("--execute", "3,1"), "Successfully started")
	assert.Equal(t, "Current partition reassignments:\nT-0: replicas: 3,1,2. adding: 3. removing: 2.\n", glass("reassign-partitions --list", ""))
	assert.Equal(t, "Status of partition reassignment:\nReassignment of partition T-0 is still in progress.\n\n", reassign("--verify", "3,1"))
	assert.Contains(t, reassign("--execute", "1,2"), "Cannot execute because there is an existing partition assignment.")
	assert.Contains(t, reassign("--cancel --preserve-throttles", "3,1"), "Successfully cancelled partition reassignment for: T-0\n")
	assert.Equal(t, "No partition reassignments found.\n", glass("reassign-partitions --list", ""))
}
