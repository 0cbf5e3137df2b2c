//go:build external

package process

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

func TestJavaResumesFromItsCommit(t *testing.T) {
	t.Parallel()
	requireResumes(t, client{
		produce: func(address, topic string, values ...string) {
			harness.Run(t, strings.Join(values, "\n")+"\n", harness.KafkaTool(t, "console-producer"), "--bootstrap-server", address, "--topic", topic)
		},
		consume: func(address, topic, group string, count int) []string {
			return strings.Fields(harness.Run(t, "", harness.KafkaTool(t, "console-consumer"),
				"--bootstrap-server", address, "--topic", topic, "--group", group, "--from-beginning", "--max-messages", strconv.Itoa(count)))
		},
	})
}

func TestKcatResumesFromItsCommit(t *testing.T) {
	t.Parallel()
	requireResumes(t, client{
		produce: func(address, topic string, values ...string) {
			harness.Run(t, strings.Join(values, "\n")+"\n", "kcat", "-P", "-b", address, "-t", topic)
		},
		consume: func(address, topic, group string, count int) []string {
			return strings.Fields(harness.Run(t, "", "kcat", "-b", address, "-X", "auto.offset.reset=earliest", "-c", strconv.Itoa(count), "-G", group, topic))
		},
	})
}

func TestKillingEachBrokerUnderAJavaProducerLosesNothing(t *testing.T) {
	t.Parallel()
	c := layout(onRaft).start(t, cluster.Spec{Brokers: 3})
	topic := dial(t, c.Node(1)).ReplicatedTopic(3, 3, "min.insync.replicas=2")

	// The tool switches retries off. This gives the producer its defaults back.
	settings := filepath.Join(t.TempDir(), "producer.properties")
	require.NoError(t, os.WriteFile(settings, []byte("enable.idempotence=true\nretries=2147483647\nbatch.size=100\n"), 0o644))
	command := exec.Command(harness.KafkaTool(t, "verifiable-producer"), "--bootstrap-server", strings.Join(c.Addresses(), ","),
		"--topic", topic, "--throughput", "300", "--max-messages", "100000", "--command-config", settings)
	report, err := os.Create(filepath.Join(t.TempDir(), "report.json"))
	require.NoError(t, err)
	defer report.Close()
	command.Stdout = report
	producer, err := cluster.StartProcess(command)
	require.NoError(t, err)
	defer producer.Kill()

	acknowledged := func() map[place]string { return readReport(t, report.Name()) }
	consumed := killEachInTurn(t, c, topic, func() {
		awaitCount(t, len(acknowledged())+300, func() int { return len(acknowledged()) })
	})
	require.NoError(t, producer.Signal(syscall.SIGTERM)) // it waits for what is on its way
	require.ErrorAs(t, producer.Wait(harness.Context(t)), new(*exec.ExitError))
	requireExactly(t, c, topic, acknowledged())
	requireGroupGoesOn(t, c, topic, consumed, acknowledged())
}

// readReport returns what kafka-verifiable-producer.sh has had acknowledged so far.
func readReport(t *testing.T, file string) map[place]string {
	t.Helper()
	report, err := os.ReadFile(file)
	require.NoError(t, err)
	acknowledged := map[place]string{}
	for line := range bytes.Lines(report[:bytes.LastIndexByte(report, '\n')+1]) {
		var event struct {
			Name, Value, Message string
			Partition            int32
			Offset               int64
		}
		require.NoError(t, json.Unmarshal(line, &event), "%s", line)
		// SIGTERM closes the producer from another thread, and the tool's main loop
		// may try one more record. That one never leaves the process.
		if event.Message == "Cannot perform operation after producer has been closed" {
			continue
		}
		require.NotEqual(t, "producer_send_error", event.Name, "%s", line)
		if at := (place{event.Partition, event.Offset}); event.Name == "producer_send_success" {
			require.Empty(t, acknowledged[at], "two records were acknowledged at %v", at)
			acknowledged[at] = event.Value
		}
	}
	return acknowledged
}
