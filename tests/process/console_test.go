package process

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

type consoleResult struct {
	stdout, stderr string
	code           int
}

// console runs one of the two tools on the rig's topic, whatever its exit code.
func (r *pollRig) console(input, tool string, arguments ...string) consoleResult {
	command := exec.CommandContext(harness.Context(r), harness.Glass(r),
		append([]string{"console-" + tool, "--bootstrap-server", r.address, "--topic", r.topic}, arguments...)...)
	var stdout, stderr bytes.Buffer
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(input), &stdout, &stderr
	require.NoError(r, command.Start())
	_ = command.Wait() // the exit code says it all
	return consoleResult{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

func TestTheConsoleConsumerCommitsOnlyWhatItPrinted(t *testing.T) {
	r := newPollRig(t, 1, "a", "b", "c", "d")
	arguments := []string{"--group", r.group, "--from-beginning", "--max-messages", "2"}
	assert.Equal(t, consoleResult{"a\nb\n", "Processed a total of 2 messages\n", 0}, r.console("", "consumer", arguments...))
	assert.Equal(t, "c\nd\n", r.console("", "consumer", arguments...).stdout)
}

func TestARecordThatCannotBePrintedIsNotCommitted(t *testing.T) {
	r := newPollRig(t, 1, "\x00\x00\x00\x07", "odd", "\x00\x00\x00\x08")
	arguments := []string{"--group", r.group, "--from-beginning", "--value-deserializer", "org.apache.kafka.common.serialization.IntegerDeserializer"}
	result := r.console("", "consumer", arguments...)
	assert.Equal(t, "7\n", result.stdout)
	assert.Equal(t, 1, result.code)
	assert.EqualValues(t, 1, r.committed())
	assert.Equal(t, "8\n", r.console("", "consumer", append(arguments, "--skip-message-on-error", "--max-messages", "2")...).stdout)
}

func TestTheConsoleConsumerReadsOnePartitionFromAnOffset(t *testing.T) {
	r := newPollRig(t, 2, "a", "b", "c")
	result := r.console("", "consumer", "--partition", "0", "--offset", "1", "--max-messages", "2", "--property", "print.offset=true")
	assert.Equal(t, "Offset:1\tb\nOffset:2\tc\n", result.stdout)

	result = r.console("", "consumer", "--partition", "0", "--timeout-ms", "200")
	assert.Equal(t, 0, result.code)
	assert.Contains(t, result.stderr, "org.apache.kafka.common.errors.TimeoutException\nProcessed a total of 0 messages\n")
}

func TestTheConsoleProducersPartitioners(t *testing.T) {
	sizes := func(r *pollRig) (counts []int) {
		for partition := range int32(4) {
			counts = append(counts, len(r.conn.ReadAll(r.topic, partition)))
		}
		return counts
	}
	t.Run("sticky", func(t *testing.T) {
		r := newPollRig(t, 4)
		r.console(strings.Repeat("x\n", 8), "producer")
		assert.ElementsMatch(t, []int{8, 0, 0, 0}, sizes(r))
	})
	t.Run("round robin", func(t *testing.T) {
		r := newPollRig(t, 4)
		r.console(strings.Repeat("x\n", 8), "producer", "--command-property", "partitioner.class=org.apache.kafka.clients.producer.RoundRobinPartitioner")
		assert.Equal(t, []int{2, 2, 2, 2}, sizes(r))
	})
}

func TestTheConsoleProducerKeepsToBatchSizeAndOrder(t *testing.T) {
	r := newPollRig(t, 1)
	r.topic = r.conn.Topic(1, "max.message.bytes=17000")
	var lines []string
	for i := range 10_000 {
		lines = append(lines, strconv.Itoa(i))
	}
	assert.Equal(t, consoleResult{}, r.console(strings.Join(lines, "\n"), "producer"))
	assert.True(t, slices.Equal(lines, harness.Values(r.conn.ReadAll(r.topic, 0))))
}

func TestOnlySyncStopsTheConsoleProducerAtAFailure(t *testing.T) {
	r := newPollRig(t, 1)
	input := "a\n" + strings.Repeat("x", 2000) + "\nb\n"
	result := r.console(input, "producer", "--command-property", "max.request.size=1000")
	assert.Contains(t, result.stderr, "RecordTooLargeException: The message is 2088 bytes")
	assert.Equal(t, 0, result.code)
	assert.Equal(t, 1, r.console(input, "producer", "--command-property", "max.request.size=1000", "--sync").code)
	assert.Equal(t, []string{"a", "b", "a"}, harness.Values(r.conn.ReadAll(r.topic, 0)))
}

func TestLinesBeforeABadOneAreStillSent(t *testing.T) {
	r := newPollRig(t, 1)
	result := r.console("k\tv\nno key\n", "producer", "--reader-property", "parse.key=true", "--compression-codec", "zstd")
	assert.Equal(t, consoleResult{"", "org.apache.kafka.common.KafkaException: No key separator found on line number 2: 'no key'\n", 1}, result)
	records := r.conn.ReadAll(r.topic, 0)
	require.Equal(t, []string{"v"}, harness.Values(records))
}

func TestTheConsoleToolsNameTheTopicThatWasMeant(t *testing.T) {
	r := newPollRig(t, 1)
	meant := r.topic
	quiet := []string{"--timeout-ms", "0", "--command-property", "allow.auto.create.topics=false"}
	r.topic = "__consumer_offset"
	assert.Contains(t, r.console("", "consumer", quiet...).stderr, "Did you mean __consumer_offsets?")
	r.topic = "x" + meant
	assert.Contains(t, r.console("", "producer").stderr, "Did you mean "+meant+"?")
}

// twoTerminals is a producer and a consumer that stay open, as in a tutorial.
type twoTerminals struct {
	*pollRig
	keyboard  io.Writer
	screen    string
	processes []*cluster.Process
}

func openTerminals(r *pollRig) *twoTerminals {
	common := []string{"--bootstrap-server", r.address, "--topic", r.topic}
	producing := exec.Command(harness.Glass(r), append([]string{"console-producer", "--timeout", "0"}, common...)...)
	keyboard, err := producing.StdinPipe()
	require.NoError(r, err)
	screen, err := os.Create(filepath.Join(r.TempDir(), "screen"))
	require.NoError(r, err)
	defer screen.Close()
	consuming := exec.Command(harness.Glass(r), append([]string{"console-consumer", "--from-beginning"}, common...)...)
	consuming.Stdout = screen

	terminals := &twoTerminals{pollRig: r, keyboard: keyboard, screen: screen.Name()}
	for _, command := range []*exec.Cmd{producing, consuming} {
		process, err := cluster.StartProcess(command)
		require.NoError(r, err)
		r.Cleanup(process.Kill)
		terminals.processes = append(terminals.processes, process)
	}
	return terminals
}

func (t *twoTerminals) enter(text string) {
	_, err := io.WriteString(t.keyboard, text)
	require.NoError(t, err)
}

func (t *twoTerminals) await(want string) {
	harness.WaitFor(t, "the screen", want, func() string {
		text, err := os.ReadFile(t.screen)
		require.NoError(t, err)
		return string(text)
	})
}

func TestTheConsoleToolsOutliveARestartOfTheBroker(t *testing.T) {
	t.Parallel()
	node := harness.Start(t, cluster.Spec{}).Node(1)
	terminals := openTerminals(&pollRig{T: t, address: node.Address, topic: harness.Dial(t, node.Address).Topic(1)})
	terminals.enter("before\n")
	terminals.await("before\n")
	require.NoError(t, node.Stop(harness.Context(t)))
	terminals.enter("meanwhile\n")
	require.NoError(t, node.Start(harness.Context(t)))
	terminals.enter("after\n")
	terminals.await("before\nmeanwhile\nafter\n")

	for _, process := range terminals.processes {
		require.NoError(t, process.Signal(syscall.SIGINT))
		assert.EqualError(t, process.Wait(harness.Context(t)), "exit status 130")
	}
}

func TestTheConsoleToolsOutliveTheirTopic(t *testing.T) {
	terminals := openTerminals(newPollRig(t, 1))
	terminals.enter("a\nb\nc\n")
	terminals.await("a\nb\nc\n")
	_, err := terminals.admin.DeleteTopic(harness.Context(t), terminals.topic)
	require.NoError(t, err)
	terminals.conn.CreateTopics(harness.NewTopic(terminals.topic, 1, 1)) // unless a tool has just done so
	terminals.conn.AwaitLeaders(terminals.topic)
	harness.WaitFor(t, "the new log's end", int64(0), func() int64 { return terminals.conn.Offset(terminals.topic, harness.Latest) })
	terminals.enter("d\n")
	terminals.await("a\nb\nc\nd\n")
}

func TestAnUnreachableLeaderUsesUpTimeAndNotRetries(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, cluster.Spec{Brokers: 2, Controllers: 1, Settings: map[string]string{"broker.session.timeout.ms": "600000"}})
	r := &pollRig{T: t, conn: harness.Dial(t, c.Node(1).Address), address: c.Node(1).Address}
	r.topic = r.conn.PlacedTopic([][]int32{{2}})
	c.Node(2).Kill()
	result := r.console("a\n", "producer", "--sync", "--timeout", "0", "--message-send-max-retries", "0", "--command-property", "delivery.timeout.ms=2000")
	assert.Contains(t, result.stderr, "Connection to node 2 ("+c.Node(2).Address+") could not be established")
	assert.Contains(t, result.stderr, "TimeoutException: Expiring 1 record(s)")
}
