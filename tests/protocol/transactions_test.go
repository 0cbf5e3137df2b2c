package protocol

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/tests/harness"
)

const commit, abort = true, false

// inBothProtocols gives a test a producer and a topic on the shared broker.
func inBothProtocols(t *testing.T, test func(t *testing.T, c *harness.Conn, p *harness.Transactor, topic string)) {
	for name, newProtocol := range map[string]bool{"older": false, "KIP-890": true} {
		t.Run(name, func(t *testing.T) {
			c := connect(t)
			test(t, c, c.Transactor(harness.Name(t), newProtocol), c.Topic(1))
		})
	}
}

func stableOffset(c *harness.Conn, topic string, timestamp int64) int64 {
	request := harness.ListOffsets(topic, 0, timestamp)
	request.IsolationLevel = 1
	return harness.Ask(c, 7, request).Topics[0].Partitions[0].Offset
}

func TestReadCommittedSeesOnlyWhatWasCommitted(t *testing.T) {
	inBothProtocols(t, func(t *testing.T, c *harness.Conn, p *harness.Transactor, topic string) {
		other := c.Topic(1)
		for _, step := range []struct {
			value  string
			commit bool
		}{{"a", commit}, {"b", abort}, {"c", commit}} {
			p.Write(c, topic, harness.NewBatch(step.value))
			p.Write(c, other, harness.NewBatch(step.value, step.value))
			p.Finish(step.commit)
		}
		assert.Equal(t, []string{"a", "c"}, c.ReadCommitted(topic, 0))
		assert.Equal(t, []string{"a", "a", "c", "c"}, c.ReadCommitted(other, 0))
		assert.Equal(t, []string{"c", "c"}, c.ReadCommitted(other, 4), "from the middle of the aborted batch")
		assert.Equal(t, []string{"a", "b", "c"}, harness.Values(c.ReadAll(topic, 0)))

		fetched := c.FetchCommitted(topic, 0)
		assert.EqualValues(t, 6, fetched.LastStableOffset, "each marker takes an offset")
		require.Len(t, fetched.AbortedTransactions, 1)
		assert.Equal(t, p.ProducerID, fetched.AbortedTransactions[0].ProducerID)
		assert.EqualValues(t, 2, fetched.AbortedTransactions[0].FirstOffset)
		assert.Empty(t, c.FetchCommitted(topic, 4).AbortedTransactions)
	})
}

func TestATransactionMayBeginBeforeTheMarkersOfTheLast(t *testing.T) {
	inBothProtocols(t, func(t *testing.T, c *harness.Conn, p *harness.Transactor, topic string) {
		m := c.Member(harness.Name(t), topic)
		for i := range int64(10) {
			p.Write(c, topic, harness.NewBatch("a"))
			harness.OK(t, p.End(commit))
			harness.OK(t, p.CommitOffset(m, i))
			harness.OK(t, p.End(commit))
			harness.OK(t, p.CommitOffset(m, i))
			p.Write(c, topic, harness.NewBatch("b"))
			harness.OK(t, p.End(commit))
		}
		p.AwaitState("CompleteCommit")
		assert.Len(t, c.ReadCommitted(topic, 0), 20)
	})
}

func TestAnOpenTransactionHoldsBackWhatFollowsIt(t *testing.T) {
	inBothProtocols(t, func(t *testing.T, c *harness.Conn, p *harness.Transactor, topic string) {
		c.Append(topic, "before")
		open := harness.NewBatch("open")
		open.FirstTimestamp += 1000
		open.MaxTimestamp += 1000
		p.Write(c, topic, open)
		c.Append(topic, "after")
		assert.Equal(t, []string{"before"}, c.ReadCommitted(topic, 0))
		assert.EqualValues(t, 1, c.Fetch(topic, 0).LastStableOffset)
		assert.EqualValues(t, 3, c.Offset(topic, harness.Latest))
		assert.EqualValues(t, 1, stableOffset(c, topic, harness.Latest))
		assert.EqualValues(t, -1, stableOffset(c, topic, open.FirstTimestamp))
		harness.OK(t, c.FetchCommitted(topic, 3).ErrorCode, "above the last stable offset is not out of range")

		waiting := harness.Fetch(topic, 0, 1)
		waiting.IsolationLevel, waiting.MinBytes, waiting.MaxWaitMillis = 1, 1, harness.PatienceMillis
		await := harness.Begin(connect(t), harness.FetchVersion, waiting)
		p.Finish(commit)
		assert.Equal(t, []string{"open", "after"}, harness.Values(harness.Records(t, await().Topics[0].Partitions[0])))
	})
}

func TestANewProducerFencesTheOldOne(t *testing.T) {
	inBothProtocols(t, func(t *testing.T, c *harness.Conn, zombie *harness.Transactor, topic string) {
		zombie.Write(c, topic, harness.NewBatch("zombie"))
		successor := c.Transactor(zombie.ID, zombie.NewProtocol)
		assert.Equal(t, zombie.ProducerID, successor.ProducerID)
		assert.Equal(t, zombie.Epoch+2, successor.Epoch, "one for the abort, and one for the start")

		harness.Code(t, kerr.InvalidProducerEpoch, zombie.Send(c, topic, harness.NewBatch("late")))
		harness.Code(t, kerr.InvalidProducerEpoch, zombie.Send(c, c.Topic(1), harness.NewBatch("where no marker has been")))
		harness.Code(t, kerr.ProducerFenced, zombie.Add(topic))
		harness.Code(t, kerr.ProducerFenced, zombie.End(commit))
		harness.Code(t, kerr.ProducerFenced, zombie.InitAs(zombie.ProducerID, zombie.Epoch))
		old := harness.Ask(zombie.Conn, 1, &kmsg.EndTxnRequest{TransactionalID: zombie.ID, ProducerID: zombie.ProducerID, ProducerEpoch: zombie.Epoch})
		harness.Code(t, kerr.InvalidProducerEpoch, old.ErrorCode)

		successor.Write(c, topic, harness.NewBatch("successor"))
		successor.Finish(commit)
		assert.Equal(t, []string{"successor"}, c.ReadCommitted(topic, 0))
	})
}

func TestATransactionThatTimesOutIsAborted(t *testing.T) {
	inBothProtocols(t, func(t *testing.T, c *harness.Conn, p *harness.Transactor, topic string) {
		p.TimeoutMillis = 1000
		p.Init()
		if !p.NewProtocol {
			harness.OK(t, p.Add(topic))
		}
		p.Send(c, topic, harness.NewBatch("abandoned")) // on a very slow machine it is too late already
		c.Append(topic, "plain")
		p.AwaitState("CompleteAbort")
		assert.Equal(t, p.Epoch+1, p.Describe().ProducerEpoch)
		assert.Equal(t, []string{"plain"}, c.ReadCommitted(topic, 0))
		harness.Code(t, kerr.InvalidProducerEpoch, p.Send(c, topic, harness.NewBatch("late")))
		harness.Code(t, map[bool]*kerr.Error{false: kerr.ProducerFenced, true: kerr.InvalidTxnState}[p.NewProtocol], p.End(commit))

		timedOut := p.Epoch
		p.TimeoutMillis = 600_000
		harness.OK(t, p.InitAs(p.ProducerID, p.Epoch), "nobody else has the id, so it may go on")
		assert.Equal(t, timedOut+1, p.Epoch)
	})
}

func TestAnEndMayBeRepeatedButNotChanged(t *testing.T) {
	inBothProtocols(t, func(t *testing.T, c *harness.Conn, p *harness.Transactor, topic string) {
		harness.Code(t, kerr.InvalidTxnState, p.End(commit), "nothing has begun")
		for _, outcome := range []bool{commit, abort} {
			p.Write(c, topic, harness.NewBatch("a"))
			unanswered := *p
			p.Finish(outcome)
			assert.Equal(t, p.NewProtocol, p.Epoch == unanswered.Epoch+1)
			harness.Code(t, kerr.InvalidTxnState, unanswered.End(!outcome))
			harness.OK(t, unanswered.End(outcome))
			assert.Equal(t, p.Epoch, unanswered.Epoch)
		}
		assert.EqualValues(t, 4, c.Offset(topic, harness.Latest), "no second marker")
	})
}

func TestUnderKIP890AnAbortNeedsNoTransaction(t *testing.T) {
	p := connect(t).Transactor(harness.Name(t), true)
	p.Finish(abort)
	p.Finish(abort)
	assert.EqualValues(t, 2, p.Epoch)
	harness.Code(t, kerr.InvalidTxnState, p.End(commit))
}

func TestALeaderRefusesWhatTheCoordinatorDoesNotKnowOf(t *testing.T) {
	c := connect(t)
	p, topic := c.Transactor(harness.Name(t), false), c.Topic(1)
	harness.Code(t, kerr.TransactionAbortable, p.Send(c, topic, harness.NewBatch("never added")))
	older := harness.Ask(c, 9, p.ProduceRequest(topic, harness.NewBatch("never added")))
	harness.Code(t, kerr.InvalidTxnState, older.Topics[0].Partitions[0].ErrorCode)

	p.Write(c, topic, harness.NewBatch("in time"))
	plain := c.Produce(topic, harness.NewBatch("outside").From(p.ProducerID, p.Epoch, 1))
	harness.Code(t, kerr.InvalidTxnState, plain.ErrorCode)
	nameless := p.ProduceRequest(topic, harness.NewBatch("nameless"))
	nameless.TransactionID = nil
	harness.Code(t, kerr.TransactionalIDAuthorizationFailed, harness.Ask(c, 11, nameless).Topics[0].Partitions[0].ErrorCode)
	p.Finish(abort)
	harness.Code(t, kerr.TransactionAbortable, p.Send(c, topic, harness.NewBatch("delayed")))
	assert.EqualValues(t, 2, stableOffset(c, topic, harness.Latest), "nothing hangs")
}

func TestARetryInsideATransactionIsWrittenOnce(t *testing.T) {
	inBothProtocols(t, func(t *testing.T, c *harness.Conn, p *harness.Transactor, topic string) {
		first := p.ProduceRequest(topic, harness.NewBatch("a"))
		p.Write(c, topic, harness.NewBatch("a"))
		harness.OK(t, harness.Ask(c, 11, first).Topics[0].Partitions[0].ErrorCode)
		p.Finish(commit)
		assert.Equal(t, []string{"a"}, c.ReadCommitted(topic, 0))
	})
}

func TestBadRequestsToACoordinator(t *testing.T) {
	c := connect(t)
	p, topic := c.Transactor(harness.Name(t), false), c.Topic(1)
	for _, timeout := range []int32{0, 900_001} {
		wrong := *p
		wrong.TimeoutMillis = timeout
		harness.Code(t, kerr.InvalidTransactionTimeout, wrong.InitAs(-1, -1))
	}
	stranger, unknown := *p, *p
	stranger.ProducerID++
	unknown.ID = harness.Name(t)
	unknown.FindCoordinator(c)
	for _, wrong := range []harness.Transactor{stranger, unknown} {
		harness.Code(t, kerr.InvalidProducerIDMapping, wrong.Add(topic))
		harness.Code(t, kerr.InvalidProducerIDMapping, wrong.End(commit))
	}
	harness.Code(t, kerr.TransactionalIDNotFound, unknown.Describe().ErrorCode)

	added := harness.Ask(c, 3, &kmsg.AddPartitionsToTxnRequest{
		TransactionalID: p.ID, ProducerID: p.ProducerID, Topics: []kmsg.AddPartitionsToTxnRequestTopic{{Topic: topic, Partitions: []int32{0, 7}}},
	})
	require.Len(t, added.Topics[0].Partitions, 2)
	for _, result := range added.Topics[0].Partitions {
		harness.Code(t, map[int32]*kerr.Error{0: kerr.OperationNotAttempted, 7: kerr.UnknownTopicOrPartition}[result.Partition], result.ErrorCode)
	}
	assert.Equal(t, "Empty", p.Describe().State)
}

func TestARunningProducerMayAskForANewEpochAndAskAgain(t *testing.T) {
	p := connect(t).Transactor(harness.Name(t), false)
	for range 2 {
		harness.OK(t, p.InitAs(p.ProducerID, 0))
		assert.EqualValues(t, 1, p.Epoch)
	}
	harness.OK(t, p.InitAs(p.ProducerID, 1))
	harness.Code(t, kerr.ProducerFenced, p.InitAs(p.ProducerID, 0))
}

func TestTheTransactionLogIsInternal(t *testing.T) {
	const name = "__transaction_state"
	c := connect(t)
	c.Transactor(harness.Name(t), true)
	assert.True(t, c.Metadata(name).Topics[0].IsInternal)
	harness.Code(t, kerr.InvalidTopicException, c.Produce(name, harness.NewBatch("a")).ErrorCode)
	harness.Code(t, kerr.InvalidTopicException, c.DeleteRecords(name, 0).ErrorCode)
}

func TestADeletedTopicDoesNotKeepATransactionOpen(t *testing.T) {
	inBothProtocols(t, func(t *testing.T, c *harness.Conn, p *harness.Transactor, topic string) {
		doomed := c.Topic(1)
		p.Write(c, topic, harness.NewBatch("a"))
		p.Write(c, doomed, harness.NewBatch("a"))
		deleted := harness.Ask(c, 4, &kmsg.DeleteTopicsRequest{TopicNames: []string{doomed}, TimeoutMillis: harness.PatienceMillis})
		harness.OK(t, deleted.Topics[0].ErrorCode)
		p.Finish(commit)
		assert.Equal(t, []string{"a"}, c.ReadCommitted(topic, 0))
	})
}

func TestATransactionSpansBrokers(t *testing.T) {
	three := harness.Three(t)
	for _, newProtocol := range []bool{false, true} {
		p := harness.Dial(t, three.Brokers[0].Address).Transactor(harness.Name(t), newProtocol)
		topics := map[string]*harness.Conn{}
		for i, broker := range three.Brokers {
			leader := harness.Dial(t, broker.Address)
			topic := leader.PlacedTopic([][]int32{{broker.ID, three.Brokers[(i+1)%3].ID}})
			p.AwaitLeaders(topic)
			topics[topic] = leader
		}
		for _, outcome := range []bool{abort, commit} {
			for topic, leader := range topics {
				p.Write(leader, topic, harness.NewBatch(map[bool]string{abort: "aborted", commit: "committed"}[outcome]))
			}
			p.Finish(outcome)
		}
		for topic, leader := range topics {
			assert.Equal(t, []string{"committed"}, leader.ReadCommitted(topic, 0))
		}
	}
}
