//go:build external

package process

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker/tests/harness"
)

// With BROKER=kafka the same test shows that our tools print the same from Kafka and its files.
func TestKafkasToolsPrintTheSameAboutTransactions(t *testing.T) {
	t.Parallel()
	s := newTransactionsScene(t)
	kafkas := func(line string) string {
		return harness.Run(t, "", harness.KafkaTool(t, "transactions"), s.arguments(line)...)
	}
	// Durations grow from one run to the next. Kafka's tool lists rows in any order.
	durations := regexp.MustCompile(`(\t\d{13} *\t)\d\d+ *`)
	lines := func(table string) []string { return strings.Split(durations.ReplaceAllString(table, "${1}N"), "\n") }
	for line, rows := range map[string]int{
		"list --duration-filter 0 --transactional-id-pattern .*ing": 2,
		"describe --transactional-id shipping":                      1,
		"describe-producers --topic TOPIC --partition 0":            3,
		"find-hanging --broker-id 1":                                1,
	} {
		ours := s.ours(line)
		assert.Equal(t, 1+rows, strings.Count(ours, "\n"), line)
		assert.ElementsMatch(t, lines(kafkas(line)), lines(ours), line)
	}

	assert.Empty(t, kafkas("abort --topic TOPIC --partition 0 --start-offset 5"))
	assert.Empty(t, kafkas("forceTerminateTransaction --transactionalId shipping"))
	s.awaitStableOffset(8)
	assert.Equal(t, []string{"paid"}, s.ReadCommitted(s.topic, 0))

	formatted := harness.Run(t, "", harness.KafkaTool(t, "console-consumer"), s.arguments(transactionFormatter)...)
	assert.Contains(t, formatted, `"transactionStatus":"PrepareCommit"`)
	assert.Equal(t, formatted, harness.Run(t, "", harness.Glass(t), append([]string{"console-consumer"}, s.arguments(transactionFormatter)...)...))

	s.billing.Write(s.Conn, s.topic, harness.NewBatch("left open"))
	require.NoError(t, s.node.Stop(harness.Context(t)))
	for _, c := range []struct{ flag, files, shows string }{
		{"--print-data-log", s.files(s.topic, "*.log") + "," + s.files(s.topic, "*.txnindex"), "firstOffset: 5 lastOffset: 6 lastStableOffset: 4"},
		{"--offsets-decoder", s.files("__consumer_offsets", "*.log"), "endTxnMarker: ABORT"},
		{"--transaction-log-decoder", s.files("__transaction_state", "*.log"), `"transactionStatus":"CompleteAbort"`},
		{"--deep-iteration", s.files(s.topic, "*.snapshot") + "," + s.files("__consumer_offsets", "*.snapshot"), "currentTxnFirstOffset: OptionalLong[8]"},
	} {
		out, complaints := dumpWithBoth(t, c.flag, "--files", c.files)
		assert.Empty(t, complaints)
		assert.Contains(t, out, c.shows)
		assert.NotContains(t, out, "isvalid: false")
	}
}
