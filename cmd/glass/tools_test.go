package main

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker/glasstest"
	"glassbroker/internal/cli"
)

// screen is a stream that a tool's goroutines may share.
type screen struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (s *screen) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.Write(p)
}

type outcome struct {
	out, log string
	code     int
}

// typed runs a tool in this process, with one line as its input.
func typed(address, line string) outcome {
	var out, log screen
	root := newRoot()
	root.SetIn(strings.NewReader("hello\n"))
	root.SetOut(&out)
	root.SetErr(&log)
	code := cli.Run(root, append(strings.Fields(line), "--bootstrap-server", address))
	return outcome{out.text.String(), log.text.String(), code}
}

func succeeds(t *testing.T, address, line string) string {
	t.Helper()
	o := typed(address, line)
	require.Zero(t, o.code, "%s\n%s%s", line, o.out, o.log)
	return o.out
}

func refused(t *testing.T, address, line string) string {
	t.Helper()
	o := typed(address, line)
	require.Equal(t, 1, o.code, "%s\n%s%s", line, o.out, o.log)
	return o.log
}

func saved(t *testing.T, lines string) string {
	file := filepath.Join(t.TempDir(), "client.properties")
	require.NoError(t, os.WriteFile(file, []byte(strings.ReplaceAll(lines, " ", "\n")), 0o644))
	return file
}

func TestLogDirsGivesTheSizeOfEachReplica(t *testing.T) {
	t.Parallel()
	kafka := glasstest.Start(t, glasstest.Brokers(2))
	address := kafka.BootstrapServers()
	kafka.CreateTopic("orders", 1)
	kafka.CreateTopic("other", 1)
	succeeds(t, address, "console-producer --topic orders --sync")

	assert.Regexp(t, `^Querying brokers for log directories information\nReceived log directory information from brokers 2\n`+
		`{"brokers":\[{"broker":2,"logDirs":\[{"partitions":\[{"partition":"orders-0","size":73,"offsetLag":0,"isFuture":false}\],`+
		`"error":null,"logDir":"[^"]*node-2"}\]}\],"version":1}\n$`, succeeds(t, address, "log-dirs --describe --broker-list 2 --topic-list orders"))
	assert.Regexp(t, `brokers 1,2\n.*"broker":1.*orders-0.*other-0.*"broker":2`, succeeds(t, address, "log-dirs --describe"))
	assert.Contains(t, succeeds(t, address, "log-dirs --describe --topic-list none"), `"partitions":[]`)
	assert.Equal(t, "ERROR: The given brokers do not exist from --broker-list: 7. Current existent brokers: 1,2\n",
		refused(t, address, "log-dirs --describe --broker-list 7,1"))
	assert.Contains(t, refused(t, address, "log-dirs --describe --broker-list "+address), "takes brokers' ids")
	assert.Contains(t, refused(t, address, "log-dirs"), "[describe]")
}

func TestFeaturesAreDescribedAndNotChanged(t *testing.T) {
	t.Parallel()
	address := glasstest.Start(t, glasstest.Brokers(2)).BootstrapServers()
	const line = "Feature: eligible.leader.replicas.version          SupportedMinVersion: 0                " +
		"SupportedMaxVersion: 1                FinalizedVersionLevel: 1                Epoch: "
	assert.Contains(t, succeeds(t, address, "features describe"), line)
	assert.Contains(t, succeeds(t, address, "features describe --node-id 2"), line)
	assert.NotContains(t, succeeds(t, address, "broker-api-versions"), "ERROR")
	assert.Contains(t, refused(t, address, "features describe --node-id 5"), "not one of the nodes [1,2]")
	assert.Contains(t, refused(t, address, "features upgrade --feature group.version=1"), `"upgrade" is not offered`)
}

func TestConsumerPerfTestReadsAsAGroupThatGroupsLists(t *testing.T) {
	t.Parallel()
	kafka := glasstest.Start(t)
	address := kafka.BootstrapServers()
	kafka.CreateTopic("orders", 2)
	succeeds(t, address, "producer-perf-test --topic orders --num-records 1024 --record-size 1024 --throughput -1")

	const date, rate = `\d{4}-\d\d-\d\d \d\d:\d\d:\d\d:\d{3}`, `\d+\.\d{4}`
	assert.Regexp(t, fmt.Sprintf(`^start.time, end.time, .*, fetch.nMsg.sec\n%[1]s, %[1]s, 1.0000, %[2]s, 1024, %[2]s, \d+, \d+, %[2]s, %[2]s\n$`, date, rate),
		succeeds(t, address, "consumer-perf-test --topic orders --num-records 1024 --group billing --timeout 60000"))
	assert.Regexp(t, `^WARNING: Exiting before .* timeout \(200 ms\) exceeded.*\n.*, 0.0000, 0.0000, 0, `,
		succeeds(t, address, "consumer-perf-test --include ord.* --num-records 1 --group billing --timeout 200 --hide-header"), "it has committed")
	assert.Contains(t, refused(t, address, "consumer-perf-test --topic orders"), "[num-records]")

	succeeds(t, address, "consumer-groups --reset-offsets --group only-commits --topic orders --to-earliest --execute")
	const (
		heading = "GROUP                TYPE                 PROTOCOL            \n"
		billing = "billing              Classic              consumer             \n"
		simple  = "only-commits         Classic                                   \n"
	)
	for flags, want := range map[string]string{
		"": billing + simple, "--consumer": billing + simple, "--group-type CLASSIC --protocol consumer": billing,
		"--protocol=": simple, "--group-type consumer": "", "--share": "", "--streams": "",
	} {
		assert.Equal(t, heading+want, succeeds(t, address, "groups --list "+flags), flags)
	}
	assert.Contains(t, refused(t, address, "groups --list --group-type odd"), "must be a valid group type")
	assert.Contains(t, refused(t, address, "groups --list --streams --share"), `"[share]" can't be used with option "[streams]"`)

	// An application's file must not lend the tool its group.
	o := typed(address, "consumer-perf-test --topic orders --num-records 1 --timeout 60000 --command-config "+saved(t, "group.id=shipping"))
	assert.Contains(t, o.log, "only --group changes it")
	assert.NotContains(t, succeeds(t, address, "groups --list"), "shipping")
}

func TestToolsTakeEveryValueThatJavaTakes(t *testing.T) {
	t.Parallel()
	kafka := glasstest.Start(t)
	address := kafka.BootstrapServers()
	kafka.CreateTopic("orders", 1)
	succeeds(t, address, "console-producer --topic orders --sync")

	// The largest of each type, and then the smallest values with which Java's clients still work.
	largest := func(value int, names string) string {
		return strings.Join(strings.Fields(names), fmt.Sprintf("=%d ", value)) + fmt.Sprintf("=%d ", value)
	}
	common := largest(math.MaxInt32, "request.timeout.ms default.api.timeout.ms") +
		largest(math.MaxInt64, "retry.backoff.ms retry.backoff.max.ms metadata.max.age.ms socket.connection.setup.timeout.ms") +
		"client.id=" + strings.Repeat("가", 100) + " "
	const least = "retry.backoff.ms=0 retry.backoff.max.ms=0 metadata.max.age.ms=0 client.id= "
	producer := []string{
		common + largest(math.MaxInt32, "batch.size max.request.size retries delivery.timeout.ms") +
			largest(math.MaxInt64, "linger.ms max.block.ms buffer.memory"),
		least + "batch.size=0 max.request.size=100 retries=0 linger.ms=0",
	}
	consumer := []string{
		common + largest(math.MaxInt32, "fetch.max.bytes max.partition.fetch.bytes max.poll.records max.poll.interval.ms auto.commit.interval.ms"),
		least + "fetch.max.bytes=0 max.partition.fetch.bytes=0 fetch.min.bytes=0 fetch.max.wait.ms=0 max.poll.records=1 auto.commit.interval.ms=0",
	}
	forever := fmt.Sprint(math.MaxInt64)
	for _, c := range []struct {
		line, want string
		files      []string
	}{
		{"topics --list", "orders", []string{common, least}},
		{"consumer-groups --list --state --timeout " + forever, "GROUP", []string{common, least}},
		{"console-producer --topic orders --sync", "", producer},
		{"producer-perf-test --topic orders --num-records 010 --record-size 5 --throughput -1", "10 records sent", producer},
		{"console-consumer --topic orders --partition 00 --from-beginning --max-messages 01 --timeout-ms " + forever, "hello", consumer},
		{"consumer-perf-test --topic orders --num-records 1 --timeout " + forever, "start.time", consumer},
	} {
		for _, properties := range c.files {
			assert.Contains(t, succeeds(t, address, c.line+" --command-config "+saved(t, properties)), c.want, properties)
		}
	}

	// So short a time may well run out. It must not be refused.
	brief := typed(address, "producer-perf-test --topic orders --num-records 1 --record-size 5 --throughput -1 "+
		"--command-property delivery.timeout.ms=500 request.timeout.ms=400")
	assert.NotContains(t, brief.log, "than allowed")
	assert.Contains(t, refused(t, address, "topics --list --command-config "+saved(t, "request.timeout.ms=2147483648")), "Not a number of type INT")
	assert.Contains(t, refused(t, address, "producer-perf-test --topic orders --num-records 1 --record-size 200 --throughput -1 "+
		"--command-property max.request.size=100"), "does not fit")
}

// meanwhile starts the commands, lets them find something missing, and then supplies it.
// A machine too slow for that only makes the test an easier one.
func meanwhile(address string, lines []string, supply func()) []outcome {
	outcomes := make([]outcome, len(lines))
	var running sync.WaitGroup
	for i, line := range lines {
		running.Go(func() { outcomes[i] = typed(address, line) })
	}
	time.Sleep(time.Second)
	supply()
	running.Wait()
	return outcomes
}

func TestConsumerGroupsWaitsForACoordinator(t *testing.T) {
	t.Parallel()
	kafka := glasstest.Start(t, glasstest.Brokers(2))
	address := kafka.Broker(1).Address()
	succeeds(t, address, "topics --create --topic orders --replica-assignment 1")
	succeeds(t, address, "topics --create --topic __consumer_offsets --replica-assignment 2 --config cleanup.policy=compact")
	const reset = "consumer-groups --reset-offsets --topic orders --to-earliest --execute --group "
	for _, group := range []string{"described", "deleted", "emptied"} {
		succeeds(t, address, reset+group)
	}
	kafka.Broker(2).Stop()
	assert.Contains(t, succeeds(t, address, reset+"impatient --timeout 300"), "Error: ")

	lines := []string{
		reset + "new",
		"consumer-groups --describe --group described",
		"consumer-groups --delete --group deleted",
		"consumer-groups --delete-offsets --group emptied --topic orders",
	}
	wants := []string{"NEW-OFFSET", "CURRENT-OFFSET", "was successful", "Request succeeded"}
	for i, o := range meanwhile(address, lines, kafka.Broker(2).Start) {
		assert.Contains(t, o.out, wants[i], lines[i])
	}
}

func TestProducerPerfTestWaitsForItsTopic(t *testing.T) {
	t.Parallel()
	kafka := glasstest.Start(t, glasstest.Setting("auto.create.topics.enable", "false"))
	address := kafka.BootstrapServers()
	const line = "producer-perf-test --topic late --num-records 1 --record-size 1 --throughput -1"
	assert.Contains(t, refused(t, address, line+" --command-property max.block.ms=50"), "TimeoutException: Topic late not present in metadata after 50 ms.")
	o := meanwhile(address, []string{line}, func() { kafka.CreateTopic("late", 1) })[0]
	assert.Contains(t, o.out, "1 records sent", o.log)
}
