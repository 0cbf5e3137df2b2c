package process

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

// transactionsScene is a node whose partition holds every kind of transaction:
//
//	offset  0     1       2        3      4     5
//	        paid  commit  dropped  abort  open  hangs
//
// The id billing wrote the first four, and a commit of a group with each transaction.
// The id shipping has offset 4 open. The id stray never told its coordinator about offset 5.
type transactionsScene struct {
	*harness.Conn
	node                     *cluster.Node
	topic                    string
	billing, shipping, stray *harness.Transactor
	writtenAt                int64
}

func newTransactionsScene(t *testing.T) *transactionsScene {
	node := harness.Start(t, cluster.Spec{Brokers: 1, Settings: map[string]string{
		"offsets.topic.num.partitions": "1", "transaction.state.log.num.partitions": "1",
		"transaction.state.log.replication.factor": "1", "transaction.state.log.min.isr": "1",
		"transaction.partition.verification.enable": "false", // or nothing could hang
	}}).Node(1)
	c := harness.Dial(t, node.Address)
	s := &transactionsScene{Conn: c, node: node, topic: c.Topic(1), writtenAt: time.Now().Add(-time.Hour).UnixMilli()}
	batch := func(value string) harness.Batch {
		return harness.BatchOf(s.writtenAt, kmsg.Record{Value: []byte(value)})
	}
	s.billing, s.shipping, s.stray = c.Transactor("billing", true), c.Transactor("shipping", false), c.Transactor("stray", false)
	member := c.Member("readers", s.topic)
	member.Generation = -1
	for _, value := range []string{"paid", "dropped"} {
		s.billing.Write(c, s.topic, batch(value))
		harness.OK(t, s.billing.CommitOffset(member, 1))
		s.billing.Finish(value == "paid")
	}
	s.shipping.Write(c, s.topic, batch("open"))
	harness.OK(t, s.stray.Send(c, s.topic, batch("hangs")))
	return s
}

// arguments reads TOPIC in a line as the scene's topic.
func (s *transactionsScene) arguments(line string) []string {
	return append([]string{"--bootstrap-server", s.node.Address}, strings.Fields(strings.ReplaceAll(line, "TOPIC", s.topic))...)
}

func (s *transactionsScene) ours(line string) string {
	s.T.Helper()
	return harness.Run(s.T, "", harness.Glass(s.T), append([]string{"transactions"}, s.arguments(line)...)...)
}

// try returns both streams of a tool that may fail.
func (s *transactionsScene) try(tool, line string) (string, error) {
	said, err := exec.CommandContext(harness.Context(s.T), harness.Glass(s.T), append([]string{tool}, s.arguments(line)...)...).CombinedOutput()
	return string(said), err
}

// rows is what our tool prints below its heading, with one space between the cells.
func (s *transactionsScene) rows(line string) (rows []string) {
	s.T.Helper()
	for row := range strings.Lines(s.ours(line)) {
		rows = append(rows, strings.Join(strings.Fields(row), " "))
	}
	return rows[1:]
}

func (s *transactionsScene) files(topic, pattern string) string {
	found, _ := filepath.Glob(filepath.Join(s.node.DataDir(), topic+"-0", pattern))
	require.NotEmpty(s.T, found, "%s has no %s", topic, pattern)
	return strings.Join(found, ",")
}

func (s *transactionsScene) awaitStableOffset(offset int64) {
	s.T.Helper()
	harness.WaitFor(s.T, "the last stable offset", offset, func() int64 { return s.FetchCommitted(s.topic, 0).LastStableOffset })
}

func TestTheTransactionsToolShowsAndEndsTransactions(t *testing.T) {
	t.Parallel()
	s := newTransactionsScene(t)
	billing, shipping, stray := s.billing.ProducerID, s.shipping.ProducerID, s.stray.ProducerID
	row := func(cells ...any) string { return strings.TrimSpace(fmt.Sprintln(cells...)) }

	assert.Equal(t, []string{row("billing 1", billing, "CompleteAbort"), row("shipping 1", shipping, "Ongoing"), row("stray 1", stray, "Empty")}, s.rows("list"))
	assert.Equal(t, "TransactionalId\tCoordinator\tProducerId\tTransactionState\t\n"+
		fmt.Sprintf("shipping       \t1          \t%-10d\tOngoing         \t\n", shipping), s.ours("list --transactional-id-pattern sh.*"))
	assert.Empty(t, s.rows("list --transactional-id-pattern sh.* --duration-filter 3600000"))
	assert.Regexp(t, fmt.Sprintf(`^1 shipping %d 0 Ongoing 600000 \d{13} \d{1,6} %s-0$`, shipping, s.topic), s.rows("describe --transactional-id shipping")[0])
	assert.Equal(t, []string{row("1 stray", stray, "0 Empty 600000 None None")}, s.rows("describe --transactional-id stray"))
	producers := s.rows("describe-producers --topic TOPIC --partition 0")
	require.Len(t, producers, 3)
	assert.Regexp(t, fmt.Sprintf(`^%d 2 0 -1 \d+ None$`, billing), producers[0])
	assert.Equal(t, []string{row(shipping, "0 -1 0", s.writtenAt, 4), row(stray, "0 -1 0", s.writtenAt, 5)}, producers[1:])

	for _, scope := range []string{"--broker-id 1", "--topic TOPIC", "--topic TOPIC --partition 0 --broker-id 1"} {
		hanging := s.rows("find-hanging " + scope)
		require.Len(t, hanging, 1, "shipping is as old, but its coordinator knows the partition")
		assert.Regexp(t, "^"+row(s.topic, 0, stray, "0 -1 5", s.writtenAt, `6\d$`), hanging[0])
	}
	assert.Empty(t, s.rows("find-hanging --broker-id 1 --max-transaction-timeout 120"))

	for line, want := range map[string]string{
		"":                                     "the sub-command is missing",
		"descibe --transactional-id a":         "Did you mean describe?",
		"list --transactional-id-pattern (":    "Failed to list transactions: ",
		"describe":                             "argument --transactional-id is required",
		"describe --transactional-id shippiny": "the ID could not be found. Did you mean shipping?",
		"describe-producers --topic TOPICs --partition 0":              "does not exist. Did you mean " + s.topic,
		"describe-producers --topic __transaction-state --partition 0": "Did you mean __transaction_state?",
		"describe-producers --topic TOPIC --partition 1":               "has only partitions 0 to 0",
		"find-hanging": "requires either --topic or --broker-id",
		"find-hanging --broker-id 1 --partition 0":                                                               "requires --topic",
		"find-hanging --broker-id 7":                                                                             "not one of the live brokers [1]",
		"abort --topic TOPIC --partition 0":                                                                      "must be identified",
		"abort --topic TOPIC --start-offset 5":                                                                   "argument --partition is required",
		"abort --topic TOPIC --partition 0 --start-offset 2":                                                     "Could not find any open transactions starting at offset 2",
		"abort --topic TOPIC --partition 0 --start-offset -1":                                                    "Could not find any open transactions starting at offset -1",
		"abort --topic TOPIC --partition 0 --producer-id 1":                                                      "argument --producer-epoch is required",
		row("abort --topic TOPIC --partition 0 --producer-epoch 0 --coordinator-epoch 0 --producer-id", billing): "Failed to abort",
	} {
		said, err := s.try("transactions", line)
		assert.EqualError(t, err, "exit status 1", line)
		assert.Contains(t, said, want, line)
	}

	s.awaitStableOffset(4)
	assert.Empty(t, s.ours("forceTerminateTransaction --transactionalId shipping"))
	s.awaitStableOffset(5)
	assert.NotZero(t, s.shipping.End(true), "its producer is fenced")
	assert.Empty(t, s.ours("abort --topic TOPIC --partition 0 --start-offset 5"))
	s.awaitStableOffset(8)
	harness.OK(t, s.stray.Send(s.Conn, s.topic, harness.NewBatch("hangs again")))
	assert.Empty(t, s.ours(row("abort --topic TOPIC --partition 0 --producer-epoch 0 --coordinator-epoch -1 --producer-id", stray)))
	s.awaitStableOffset(10)
	assert.Equal(t, []string{"paid"}, s.ReadCommitted(s.topic, 0))
	assert.Empty(t, s.rows("find-hanging --broker-id 1 --max-transaction-timeout 0"))
}

const transactionFormatter = "--topic __transaction_state --partition 0 --offset earliest --max-messages 6 " +
	"--formatter org.apache.kafka.tools.consumer.TransactionLogMessageFormatter"

func TestDumpLogAndTheConsoleConsumerDecodeTransactions(t *testing.T) {
	t.Parallel()
	s := newTransactionsScene(t)
	// Apache Kafka stores this field even where it is the same as the producer's id.
	same := fmt.Sprintf(`"previousProducerId":%d,`, s.billing.ProducerID)
	glass := func(arguments ...string) string {
		return strings.ReplaceAll(harness.Run(t, "", harness.Glass(t), arguments...), same, "")
	}
	ongoing := fmt.Sprintf(`"data":{"producerId":%d,"producerEpoch":0,"transactionTimeoutMs":600000,"transactionStatus":"Ongoing",`+
		`"transactionPartitions":[{"topic":%q,"partitionIds":[0]}],"transactionLastUpdateTimestampMs":`, s.billing.ProducerID, s.topic)
	assert.Contains(t, glass(append([]string{"console-consumer"}, s.arguments(transactionFormatter)...)...),
		`{"key":{"type":0,"data":{"transactionalId":"billing"}},"value":{"version":1,`+ongoing)
	assert.Equal(t, s.topic+"\n", glass(append([]string{"topics"}, s.arguments("--list --exclude-internal")...)...))
	said, _ := s.try("console-consumer", "--topic _transaction_state --timeout-ms 1")
	assert.Contains(t, said, "is not the topic of the transaction coordinators. Did you mean __transaction_state?")
	require.NoError(t, s.node.Stop(harness.Context(t)))

	const markers = `(?s)endTxnMarker: COMMIT coordinatorEpoch: 0\n.*endTxnMarker: ABORT coordinatorEpoch: 0\n`
	assert.Regexp(t, markers, glass("dump-log", "--print-data-log", "--files", s.files(s.topic, "*.log")))
	assert.Regexp(t, `(?s)"group":"readers".*`+markers, glass("dump-log", "--offsets-decoder", "--files", s.files("__consumer_offsets", "*.log")))
	assert.Contains(t, glass("dump-log", "--files", s.files(s.topic, "*.txnindex")),
		fmt.Sprintf("\nversion: 0 producerId: %d firstOffset: 2 lastOffset: 3 lastStableOffset: 4\n", s.billing.ProducerID))
	assert.Regexp(t, `(?s)coordinatorEpoch: -1 currentTxnFirstOffset: OptionalLong\[4\] lastTimestamp: \d+ firstSequence: 0 .*`+
		`coordinatorEpoch: 0 currentTxnFirstOffset: OptionalLong.empty lastTimestamp: \d+\n`,
		glass("dump-log", "--files", s.files(s.topic, "*.snapshot")+","+s.files("__consumer_offsets", "*.snapshot")))
	assert.Contains(t, glass("dump-log", "--transaction-log-decoder", "--files", s.files("__transaction_state", "*.log")),
		`key: {"type":"0","data":{"transactionalId":"billing"}} payload: {"version":"1",`+ongoing)
	assert.Contains(t, glass("dump-log", "--transaction-log-decoder", "--files", s.files(s.topic, "*.log")), "Error at offset 0, skipping.")
}

func TestTheTransactionsToolAsksEachBrokerForItsPart(t *testing.T) {
	t.Parallel()
	node := harness.Start(t, cluster.Spec{Brokers: 2, Settings: map[string]string{
		"transaction.state.log.num.partitions": "2", "transaction.state.log.replication.factor": "1", "transaction.state.log.min.isr": "1",
	}}).Node(1)
	c := harness.Dial(t, node.Address)
	s := &transactionsScene{Conn: c, node: node, topic: c.PlacedTopic([][]int32{{1, 2}})}
	assert.Empty(t, s.rows("list"), "there is no coordinator yet")
	said, err := s.try("transactions", "forceTerminateTransaction --transactionalId a")
	require.NoError(t, err, said)
	assert.Contains(t, said, `WARN No producer has used the transactional id "a"`)

	b := c.Transactor("b", true)
	b.Write(c, s.topic, harness.NewBatch("open"))
	listed := s.rows("list")
	require.Len(t, listed, 2)
	assert.Regexp(t, `^[ab] 1 .*\n[ab] 2 `, strings.Join(listed, "\n"))

	onLeader := s.rows("describe-producers --topic TOPIC --partition 0")
	require.Len(t, onLeader, 1)
	assert.Equal(t, onLeader, s.rows("describe-producers --topic TOPIC --partition 0 --broker-id 2"))
	assert.Empty(t, s.rows("find-hanging --broker-id 2 --max-transaction-timeout 0"))
	said, _ = s.try("transactions", "describe-producers --partition 0 --broker-id 2 --topic "+c.PlacedTopic([][]int32{{1}}))
	assert.Contains(t, said, "are on brokers [1]")
}
