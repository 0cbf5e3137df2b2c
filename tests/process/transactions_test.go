package process

import (
	"archive/zip"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

func TestTransactionsAreAsTheyWereAfterAKill(t *testing.T) {
	t.Parallel()
	node := harness.Start(t, cluster.Spec{}).Node(1)
	c := dial(t, node)
	topic := c.Topic(1)
	p, m := c.Transactor("payments", true), c.Member("billing", topic)
	for offset, value := range []string{"committed", "aborted", "open"} {
		p.Write(c, topic, harness.NewBatch(value))
		harness.OK(t, p.CommitOffset(m, int64(offset)))
		if value != "open" {
			p.Finish(value == "committed")
		}
	}
	restart := func() {
		node.Kill()
		require.NoError(t, node.Start(harness.Context(t)))
		c = dial(t, node)
		c.AwaitLeaders(topic)
		p.FindCoordinator(c)
		m.FindCoordinator(c)
	}

	restart()
	harness.WaitFor(t, "the last stable offset", 4, func() int64 { return c.Fetch(topic, 0).LastStableOffset })
	assert.Equal(t, []string{"committed"}, c.ReadCommitted(topic, 0))
	assert.EqualValues(t, -1, m.Committed(0), "the commit is unstable")
	p.Finish(true)
	restart()
	harness.WaitFor(t, "the last stable offset", 6, func() int64 { return c.Fetch(topic, 0).LastStableOffset })
	assert.Equal(t, []string{"committed", "open"}, c.ReadCommitted(topic, 0))
	assert.EqualValues(t, 2, m.Committed(0))
}

func TestACommitOutlivesItsCoordinator(t *testing.T) {
	t.Parallel()
	three := harness.Start(t, cluster.Spec{Brokers: 3, Controllers: 1})
	p := dial(t, three.Node(1)).Transactor("payments", true)
	first, second := three.Node(p.Coordinator%3+1), three.Node((p.Coordinator+1)%3+1)
	debits := dial(t, first).PlacedTopic([][]int32{{first.ID}})
	credits := dial(t, second).PlacedTopic([][]int32{{second.ID}})
	p.AwaitLeaders(debits)
	p.AwaitLeaders(credits)
	p.Write(dial(t, first), debits, harness.NewBatch("take 10"))
	p.Write(dial(t, second), credits, harness.NewBatch("give 10"))

	// One partition is away, so the commit is decided and stops half way.
	stop(t, second)
	harness.OK(t, p.End(true))
	harness.WaitFor(t, "the last stable offset", 2, func() int64 { return dial(t, first).Fetch(debits, 0).LastStableOffset })
	assert.Equal(t, "PrepareCommit", p.Describe().State)
	stop(t, three.Node(p.Coordinator))

	require.NoError(t, second.Start(harness.Context(t)))
	p.FindCoordinator(dial(t, first))
	p.AwaitState("CompleteCommit")
	assert.Equal(t, []string{"give 10"}, dial(t, second).ReadCommitted(credits, 0))
}

func TestOneNodeHasTransactionsWithNoSettingsAndNotBecauseSomeoneAsked(t *testing.T) {
	harness.GlassOnly(t, "Kafka makes the topic for a client that asks about it")
	t.Parallel()
	c := dial(t, harness.Start(t, cluster.Spec{}).Node(1))
	ask := func(topic string) int16 {
		return harness.Ask(c, 3, &kmsg.MetadataRequest{Topics: []kmsg.MetadataRequestTopic{{Topic: &topic}}}).Topics[0].ErrorCode
	}
	harness.Code(t, kerr.UnknownTopicOrPartition, ask("__transaction_state"))
	harness.WaitFor(t, "a topic that was asked about later", 0, func() int16 { return ask("orders") })
	harness.Code(t, kerr.UnknownTopicOrPartition, ask("__transaction_state"))

	c.Transactor("payments", true)
	harness.OK(t, ask("__transaction_state"))
}

// The archive is a folder of format 1, in which a console producer wrote a and b to a topic of that name.
func TestAUsersTopicNamedTransactionStateStaysTheirs(t *testing.T) {
	harness.GlassOnly(t, "the metadata log is not Kafka's")
	t.Parallel()
	const theirs, ours = "__transaction_state", "__glassbroker_transaction_state"
	files, err := zip.OpenReader("testdata/named/transaction-state-1.zip")
	require.NoError(t, err)
	defer files.Close()
	old, _ := oldSingleNode(t, "", files)
	old.Node(1).Settings["log.retention.ms"] = "-1" // the records get no younger
	require.NoError(t, old.Start(harness.Context(t)))
	c := dial(t, old.Node(1))
	c.AwaitLeaders(theirs)

	p := c.Transactor("payments", true)
	p.Write(c, theirs, harness.NewBatch("c"))
	p.Finish(true)
	c.Append(theirs, "d")
	assert.Equal(t, []string{"a", "b", "c", "d"}, c.ReadCommitted(theirs, 0))
	assert.False(t, c.Metadata(theirs).Topics[0].IsInternal)
	assert.True(t, c.Metadata(ours).Topics[0].IsInternal)
}
