package protocol

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

func configureGroup(c *harness.Conn, group string, settings ...string) int16 {
	resource := kmsg.IncrementalAlterConfigsRequestResource{ResourceType: kmsg.ConfigResourceTypeGroupConfig, ResourceName: group}
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		resource.Configs = append(resource.Configs, kmsg.IncrementalAlterConfigsRequestResourceConfig{Name: name, Value: &value})
	}
	request := &kmsg.IncrementalAlterConfigsRequest{Resources: []kmsg.IncrementalAlterConfigsRequestResource{resource}}
	return harness.Ask(c, 1, request).Resources[0].ErrorCode
}

// firstConsumer returns the only member of a new group, which reads all of a new topic. The group assigns with no delay.
func firstConsumer(c *harness.Conn, topic string, partitions int) *harness.Consumer {
	first := c.Consumer(harness.Name(c.T), topic, "first")
	harness.OK(c.T, configureGroup(c, first.Group, "consumer.assignment.interval.ms=0"))
	first.AwaitPartitions(partitions)
	first.Follow()
	return first
}

// beginHandOver adds a second member, and returns once the first has been told to keep so many partitions.
func beginHandOver(first *harness.Consumer, kept int) (second *harness.Consumer) {
	second = first.Consumer(first.Group, first.Subscribed, "second")
	harness.OK(first.T, second.Heartbeat())
	harness.WaitFor(first.T, "what the first member keeps", kept, func() int {
		harness.OK(first.T, first.Heartbeat())
		return len(first.Partitions())
	})
	return second
}

func TestAPartitionChangesHandsOnlyWhenItsOwnerHasLetGo(t *testing.T) {
	t.Parallel()
	c := connect(t)
	first := firstConsumer(c, c.Topic(4), 4)
	epoch := first.Epoch
	second := beginHandOver(first, 2)

	harness.OK(t, first.Heartbeat())
	harness.OK(t, second.Heartbeat())
	assert.Equal(t, epoch, first.Epoch, "it has not let go")
	assert.Equal(t, epoch+1, second.Epoch)
	assert.Empty(t, second.Partitions())
	assert.Equal(t, "Reconciling", first.Describe().State)

	first.Follow()
	second.Follow()
	assert.Equal(t, epoch+1, first.Epoch)
	assert.ElementsMatch(t, []int32{0, 1, 2, 3}, slices.Concat(first.Partitions(), second.Partitions()))
	assert.Equal(t, "Stable", first.Describe().State)

	second.Leave()
	first.AwaitPartitions(4)
}

func TestACommitOfAnOldEpochIsGoodOnlyForWhatTheMemberHasHadSince(t *testing.T) {
	t.Parallel()
	c := connect(t)
	first := firstConsumer(c, c.Topic(2), 2)
	old := first.Epoch
	second := beginHandOver(first, 1)
	kept := first.Partitions()[0]
	harness.OK(t, first.CommitAt(old, 1-kept, 5), "it commits what it is giving up")
	first.Follow()
	second.AwaitPartitions(1)

	harness.OK(t, first.CommitAt(old, kept, 6))
	harness.Code(t, kerr.StaleMemberEpoch, first.CommitAt(old, 1-kept, 7))
	harness.Code(t, kerr.StaleMemberEpoch, second.CommitAt(old, 1-kept, 8))
	harness.Code(t, kerr.StaleMemberEpoch, first.CommitAt(old+2, kept, 9))
	assert.EqualValues(t, 6, first.Committed(kept))
	assert.EqualValues(t, 5, first.Committed(1-kept))
}

func TestAMemberEpochFencesACommitInATransaction(t *testing.T) {
	inBothProtocols(t, func(t *testing.T, c *harness.Conn, p *harness.Transactor, topic string) {
		m := firstConsumer(c, topic, 1)
		stale, stranger := *m.Member, *m.Member
		stale.Generation--
		stranger.ID = "somebody"
		harness.Code(t, kerr.IllegalGeneration, p.CommitOffset(&stale, 1))
		harness.Code(t, kerr.UnknownMemberID, p.CommitOffset(&stranger, 1))
		harness.OK(t, p.CommitOffset(m.Member, 2))
		p.Finish(commit)
		harness.WaitFor(t, "the commit", 2, func() int64 { return m.Committed(0) })
	})
}

func TestAMemberThatDoesNotLetGoIsRemoved(t *testing.T) {
	t.Parallel()
	c := connect(t)
	first := firstConsumer(c, c.Topic(2), 2)
	first.RebalanceMillis = 200
	second := beginHandOver(first, 1)
	second.AwaitPartitions(2)
	harness.Code(t, kerr.UnknownMemberID, first.Heartbeat())
}

func TestAStaticConsumerRestartsWithoutARebalance(t *testing.T) {
	t.Parallel()
	c := connect(t)
	first := c.Consumer(harness.Name(t), c.Topic(2), "first")
	next := c.Consumer(first.Group, first.Subscribed, "next")
	first.InstanceID, next.InstanceID = new("pod-0"), new("pod-0")
	first.AwaitPartitions(2)
	epoch := first.Epoch
	harness.Code(t, kerr.UnreleasedInstanceID, next.Heartbeat())
	first.Leave()
	harness.OK(t, next.Heartbeat())
	assert.Equal(t, []int32{0, 1}, next.Partitions())
	assert.Equal(t, epoch, next.Epoch)
	first.Epoch = epoch
	harness.Code(t, kerr.FencedInstanceID, first.Heartbeat())
}

func TestAGroupFollowsTopicsThatGrowAndGo(t *testing.T) {
	t.Parallel()
	c := connect(t)
	m := firstConsumer(c, c.Topic(1), 1)
	grow := &kmsg.CreatePartitionsRequest{
		TimeoutMillis: harness.PatienceMillis, Topics: []kmsg.CreatePartitionsRequestTopic{{Topic: m.Subscribed, Count: 3}},
	}
	harness.OK(t, harness.Ask(c, 3, grow).Topics[0].ErrorCode)
	m.AwaitPartitions(3)
	remove := &kmsg.DeleteTopicsRequest{TimeoutMillis: harness.PatienceMillis, TopicNames: []string{m.Subscribed}}
	harness.OK(t, harness.Ask(c, 5, remove).Topics[0].ErrorCode)
	m.AwaitPartitions(0)
	c.Create(harness.NewTopic(m.Subscribed, 2, 1))
	m.AwaitPartitions(2)
}

func TestARegularExpressionMatchesWholeNames(t *testing.T) {
	c := connect(t)
	topic := c.Topic(1)
	c.Create(harness.NewTopic(topic+"-eu", 2, 1))
	c.Create(harness.NewTopic(topic+"-eu-old", 4, 1))
	m := c.Consumer(harness.Name(t), topic, "first")
	m.Regex = new(regexp.QuoteMeta(topic) + "-[a-z]{2}")
	m.AwaitPartitions(2)
	harness.OK(t, configureGroup(c, m.Group, "consumer.assignment.interval.ms=0"))
	c.Create(harness.NewTopic(topic+"-kr", 8, 1))
	m.AwaitPartitions(10)
}

func TestRangeGivesStaticMembersRunsInTheOrderOfTheirInstanceIDs(t *testing.T) {
	t.Parallel()
	c := connect(t)
	group, topic := harness.Name(t), c.Topic(5)
	harness.OK(t, configureGroup(c, group, "consumer.assignment.interval.ms=0"))
	members := []*harness.Consumer{c.Consumer(group, topic, "a"), c.Consumer(group, topic, "b"), c.Consumer(group, topic, "c")}
	members[1].InstanceID, members[2].InstanceID = new("pod-1"), new("pod-0")
	harness.WaitFor(t, "the assignment", [][]int32{{4}, {2, 3}, {0, 1}}, func() (assignment [][]int32) {
		for _, m := range members {
			m.Assignor = new("range")
			m.Follow()
			assignment = append(assignment, m.Partitions())
		}
		return assignment
	})
}

func TestAGroupChangesProtocolAMemberAtATimeAndBack(t *testing.T) {
	t.Parallel()
	c := connect(t)
	classic := c.Member(harness.Name(t), c.Topic(2))
	classic.Settle()
	harness.OK(t, classic.Commit(0, 7))
	newer := c.Consumer(classic.Group, classic.Subscribed, "newer")
	newer.AwaitPartitions(1)
	assert.Equal(t, []int32{1}, newer.Partitions(), "the classic member keeps partition 0")

	harness.Code(t, kerr.RebalanceInProgress, classic.Heartbeat())
	joined := classic.BeginJoin()()
	assert.Equal(t, newer.Epoch, joined.Generation)
	assert.Empty(t, joined.LeaderID)
	var assignment kmsg.ConsumerMemberAssignment
	require.NoError(t, assignment.ReadFrom(harness.Ask(classic.Conn, 5, classic.SyncRequest()).MemberAssignment))
	assert.Equal(t, []int32{0}, assignment.Topics[0].Partitions)
	harness.OK(t, classic.Heartbeat())
	assert.Equal(t, "Stable", newer.Describe().State)

	newer.Leave()
	harness.Code(t, kerr.GroupIDNotFound, newer.Describe().ErrorCode)
	harness.Code(t, kerr.RebalanceInProgress, classic.Heartbeat())
	harness.OK(t, classic.Commit(1, 8))
	classic.Settle()
	assert.Equal(t, "Stable", classic.Describe().State)
	assert.EqualValues(t, 7, classic.Committed(0))
}

func TestAGroupHasSettingsOfItsOwnWithinTheBrokersBounds(t *testing.T) {
	t.Parallel()
	c := connect(t)
	m := firstConsumer(c, c.Topic(1), 1)
	interval := func() int32 { return harness.Ask(m.Conn, 1, m.HeartbeatRequest()).HeartbeatIntervalMillis }
	assert.EqualValues(t, 5000, interval())
	for _, wrong := range []string{"consumer.session.timeout.ms=6000", "consumer.heartbeat.interval.ms=soon", "session.timeout.ms=50000"} {
		harness.Code(t, kerr.InvalidConfig, configureGroup(c, m.Group, wrong), wrong)
	}
	harness.OK(t, configureGroup(c, m.Group, "consumer.heartbeat.interval.ms=7000"))
	harness.WaitFor(t, "the interval", 7000, interval)
}

func TestANewCoordinatorGoesOnWithAHandOverAndTheGroupsOwnSession(t *testing.T) {
	t.Parallel()
	nodes := harness.Start(t, cluster.Spec{Brokers: 3, Controllers: 1, Settings: map[string]string{
		"offsets.topic.num.partitions": "1", "group.consumer.min.session.timeout.ms": "100", "group.consumer.min.heartbeat.interval.ms": "10",
		"group.consumer.session.timeout.ms": "600000", "group.consumer.max.session.timeout.ms": "600000",
	}})
	c := harness.Dial(t, nodes.Node(1).Address)
	first := firstConsumer(c, c.ReplicatedTopic(2, 3), 2)
	second := beginHandOver(first, 1)
	harness.OK(t, second.Heartbeat())
	before := first.Describe()

	require.NoError(t, nodes.Node(first.Coordinator).Stop(harness.Context(t)))
	c = harness.Dial(t, nodes.Node(first.Coordinator%3+1).Address)
	first.FindCoordinator(c)
	second.FindCoordinator(c)
	after := first.Describe()
	assert.Equal(t, before.Epoch, after.Epoch)
	assert.ElementsMatch(t, before.Members, after.Members)
	second.Follow()
	assert.Empty(t, second.Partitions(), "the first member has not let go")
	first.Follow()
	second.AwaitPartitions(1)

	harness.OK(t, configureGroup(c, first.Group, "consumer.session.timeout.ms=200", "consumer.heartbeat.interval.ms=50"))
	harness.WaitFor(t, "the interval", 50, func() int32 {
		return harness.Ask(second.Conn, 1, second.HeartbeatRequest()).HeartbeatIntervalMillis
	})
	harness.WaitFor(t, "the members", 1, func() int { return len(first.Describe().Members) })
}

func TestAShareGroupOrAStreamsGroupIsRefusedAndTheLogSaysWhy(t *testing.T) {
	harness.GlassOnly(t, "it has both")
	events := harness.EventsOf(t, harness.Broker(t))
	assert.Equal(t, 1, events.Count("group-protocols"))
	for _, request := range []kmsg.Request{&kmsg.ShareGroupHeartbeatRequest{}, &kmsg.StreamsGroupHeartbeatRequest{}} {
		c := connect(t)
		c.Post(0, request)
		c.RequireClosed()
		events.Await("connection-closed", harness.Mentions("cause", kmsg.NameForKey(request.Key())+" is a request of share groups"))
	}
}
