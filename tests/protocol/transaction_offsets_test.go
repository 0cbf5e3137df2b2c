package protocol

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/tests/harness"
)

func fetchCommit(m *harness.Member, requireStable bool) kmsg.OffsetFetchResponseTopicPartition {
	return harness.Ask(m.Conn, 7, &kmsg.OffsetFetchRequest{
		Group: m.Group, RequireStable: requireStable, Topics: []kmsg.OffsetFetchRequestTopic{{Topic: m.Subscribed, Partitions: []int32{0}}},
	}).Topics[0].Partitions[0]
}

func TestACommitInATransactionCountsOnlyWithIt(t *testing.T) {
	inBothProtocols(t, func(t *testing.T, c *harness.Conn, p *harness.Transactor, topic string) {
		m := c.Member(harness.Name(t), topic)
		harness.OK(t, m.Commit(0, 1))
		for _, outcome := range []bool{abort, commit} {
			harness.OK(t, p.CommitOffset(m, 5))
			assert.EqualValues(t, 1, fetchCommit(m, false).Offset)
			unstable := fetchCommit(m, true)
			harness.Code(t, kerr.UnstableOffsetCommit, unstable.ErrorCode)
			assert.EqualValues(t, -1, unstable.Offset)
			p.Finish(outcome)
			harness.WaitFor(t, "the commit", map[bool]int64{abort: 1, commit: 5}[outcome], func() int64 { return m.Committed(0) })
		}
	})
}

func TestTheLaterOfTwoCommitsWinsWhicheverEndsFirst(t *testing.T) {
	inBothProtocols(t, func(t *testing.T, c *harness.Conn, p *harness.Transactor, topic string) {
		m := c.Member(harness.Name(t), topic)
		harness.OK(t, p.CommitOffset(m, 1))
		harness.OK(t, m.Commit(0, 2))
		p.Finish(commit)
		harness.WaitFor(t, "the commit", 2, func() int64 { return m.Committed(0) })

		later := c.Transactor(harness.Name(t), p.NewProtocol)
		harness.OK(t, p.CommitOffset(m, 3))
		harness.OK(t, later.CommitOffset(m, 4))
		later.Finish(commit)
		p.Finish(commit)
		harness.WaitFor(t, "the commit", 4, func() int64 { return m.Committed(0) })
	})
}

func TestAMemberOfAnOldGenerationCannotCommitInATransaction(t *testing.T) {
	inBothProtocols(t, func(t *testing.T, c *harness.Conn, p *harness.Transactor, topic string) {
		m := c.Member(harness.Name(t), topic)
		m.Settle()
		stale, stranger, anonymous := *m, *m, *m
		stale.Generation--
		stranger.ID = "somebody"
		anonymous.ID, anonymous.Generation = "", -1
		harness.Code(t, kerr.IllegalGeneration, p.CommitOffset(&stale, 1))
		harness.Code(t, kerr.UnknownMemberID, p.CommitOffset(&stranger, 1))
		harness.OK(t, p.CommitOffset(&anonymous, 1))
		harness.OK(t, p.CommitOffset(m, 2))
		p.Finish(commit)
		harness.WaitFor(t, "the commit", 2, func() int64 { return m.Committed(0) })
	})
}

func TestAFencedProducerCannotCommitOffsets(t *testing.T) {
	c := connect(t)
	zombie := c.Transactor(harness.Name(t), true)
	m := c.Member(harness.Name(t), c.Topic(1))
	harness.OK(t, zombie.CommitOffset(m, 1))
	c.Transactor(zombie.ID, true)
	harness.Code(t, kerr.InvalidProducerEpoch, zombie.CommitOffset(m, 2))
	harness.WaitFor(t, "the code", 0, func() int16 { return fetchCommit(m, true).ErrorCode })
	assert.EqualValues(t, -1, m.Committed(0))
}
