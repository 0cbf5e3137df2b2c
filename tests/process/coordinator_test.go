package process

import (
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/metadata"
	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

func TestAStableGroupSurvivesARestartWithoutARebalance(t *testing.T) {
	node := harness.Start(t, cluster.Spec{Brokers: 1}).Node(1)
	c := harness.Dial(t, node.Address)
	topic := c.Topic(2)
	member, deleted := c.Member("stable", topic), c.Member("deleted", topic)
	member.Settle()
	harness.OK(t, member.Commit(0, 7))
	harness.OK(t, deleted.Commit(0, 1))
	harness.OK(t, harness.Ask(c, 2, &kmsg.DeleteGroupsRequest{Groups: []string{deleted.Group}}).Groups[0].ErrorCode)
	before := member.Describe()

	node.Kill()
	require.NoError(t, node.Start(harness.Context(t)))
	c = harness.Dial(t, node.Address)
	member.FindCoordinator(c)
	deleted.FindCoordinator(c)

	require.Equal(t, before, member.Describe())
	harness.OK(t, member.Heartbeat())
	require.EqualValues(t, 7, member.Committed(0))
	harness.OK(t, member.Commit(0, 8))
	require.Equal(t, "Dead", deleted.Describe().State)
}

func TestAGroupFailsOverWithItsPartition(t *testing.T) {
	brokers := harness.Start(t, cluster.Spec{Brokers: 3, Controllers: 1})
	c := harness.Dial(t, brokers.Node(1).Address)
	member := c.Member("g", c.ReplicatedTopic(1, 3))
	harness.Wait(t, func() error {
		if slices.ContainsFunc(c.Metadata(metadata.OffsetsTopic).Topics[0].Partitions,
			func(p kmsg.MetadataResponseTopicPartition) bool { return len(p.ISR) < 3 }) {
			return errors.New("the offsets topic is not fully replicated")
		}
		return nil
	})
	member.Settle()
	harness.OK(t, member.Commit(0, 7))

	// A join that is waiting when the coordinator moves is sent to look for the next.
	awaitJoin := member.Twin().BeginJoin()
	harness.WaitFor(t, "the call to rebalance", kerr.RebalanceInProgress.Code, member.Heartbeat)
	first := member.Coordinator
	require.NoError(t, brokers.Node(first).Stop(harness.Context(t)))
	harness.Code(t, kerr.NotCoordinator, awaitJoin().ErrorCode)

	c = harness.Dial(t, brokers.Node(first%3+1).Address)
	harness.Wait(t, func() error {
		if found := harness.Ask(c, 3, &kmsg.FindCoordinatorRequest{CoordinatorKey: member.Group}); found.NodeID == first {
			return errors.New("the old coordinator is still named")
		}
		return nil
	})
	member.FindCoordinator(c)
	harness.OK(t, member.Heartbeat())
	require.EqualValues(t, 7, member.Committed(0))
	harness.OK(t, member.Commit(0, 8))
}

func TestCommitsAndTheLastGoodbyeWaitForReplication(t *testing.T) {
	brokers := harness.Start(t, cluster.Spec{Brokers: 2, Controllers: 1, Settings: map[string]string{
		"offsets.topic.replication.factor": "2", "offsets.commit.timeout.ms": "300",
		"replica.lag.time.max.ms": "300000", "broker.session.timeout.ms": "300000",
	}})
	c := harness.Dial(t, brokers.Node(1).Address)
	member := c.Member("g", c.Topic(1))
	harness.WaitFor(t, "the first commit", 0, func() int16 { return member.Commit(0, 1) })
	visible := func() int64 {
		return harness.Ask(member.Conn, 6, &kmsg.OffsetFetchRequest{Group: member.Group}).Topics[0].Partitions[0].Offset
	}

	follower := brokers.Node(3 - member.Coordinator)
	require.NoError(t, follower.Freeze(harness.Context(t)))
	harness.Code(t, kerr.CoordinatorNotAvailable, member.Commit(0, 2))
	require.EqualValues(t, 1, visible())

	require.NoError(t, follower.Thaw())
	harness.WaitFor(t, "the commit that timed out", 2, visible)

	harness.OK(t, member.BeginJoin()().ErrorCode)
	require.NoError(t, follower.Freeze(harness.Context(t)))
	left := harness.Ask(member.Conn, 2, &kmsg.LeaveGroupRequest{Group: member.Group, MemberID: member.ID})
	harness.Code(t, kerr.CoordinatorNotAvailable, left.ErrorCode)
}

func TestCommitsAndThenTheirGroupExpire(t *testing.T) {
	node := harness.Start(t, cluster.Spec{Settings: map[string]string{"offsets.retention.check.interval.ms": "50"}}).Node(1)
	c := harness.Dial(t, node.Address)
	topic := c.Topic(1)
	kept, brief := c.Member("kept", topic), c.Member("brief", topic)
	harness.OK(t, kept.Commit(0, 1))
	// Only an old client can ask for less than the broker's minimum of a minute.
	request := brief.CommitRequest(0, 1)
	request.RetentionTimeMillis = 1
	harness.OK(t, harness.Ask(brief.Conn, 4, request).Topics[0].Partitions[0].ErrorCode)

	harness.WaitFor(t, "the group's state", "Dead", func() string { return brief.Describe().State })
	require.EqualValues(t, -1, brief.Committed(0))
	require.EqualValues(t, 1, kept.Committed(0))
}

func TestASessionRunsOnTheNextCoordinator(t *testing.T) {
	node := harness.Start(t, cluster.Spec{}).Node(1)
	c := harness.Dial(t, node.Address)
	member := c.Member("g", c.Topic(1))
	member.SessionMillis = 1000
	harness.Wait(t, func() error {
		member.ID = ""
		harness.OK(t, member.BeginJoin()().ErrorCode)
		return kerr.ErrorForCode(harness.Ask(member.Conn, 5, member.SyncRequest(member)).ErrorCode)
	})
	node.Kill()
	require.NoError(t, node.Start(harness.Context(t)))
	member.FindCoordinator(harness.Dial(t, node.Address))
	harness.WaitFor(t, "the group's state", "Empty", func() string { return member.Describe().State })
}
