package limits

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

const offsetsTopic = "__consumer_offsets"

func TestTheOffsetsTopicTakesNoMorePartitions(t *testing.T) {
	t.Parallel()
	b := startCapped(t, memoryCap, plentyFiles)
	var members []*harness.Member
	for range 10 {
		member := b.bystander.Member(harness.Name(t), b.topic)
		harness.OK(t, member.Commit(0, 7))
		members = append(members, member)
	}

	// A group's partition is its hash modulo their number, so most groups would move.
	grow := &kmsg.CreatePartitionsRequest{Topics: []kmsg.CreatePartitionsRequestTopic{{Topic: offsetsTopic, Count: 7}}, TimeoutMillis: harness.PatienceMillis}
	harness.Code(t, kerr.PolicyViolation, harness.Ask(b.bystander, 3, grow).Topics[0].ErrorCode)
	for _, member := range members {
		member.FindCoordinator(b.bystander)
		require.EqualValues(t, 7, member.Committed(0))
	}
}

// askForID is the first half of a join, after which the member is pending.
func askForID(member *harness.Member) *kmsg.JoinGroupResponse {
	request := member.JoinRequest()
	request.MemberID = ""
	return harness.Ask(member.Conn, 9, request)
}

func TestPendingMembersCountTowardsAGroupsSize(t *testing.T) {
	t.Parallel()
	b := startCapped(t, memoryCap, plentyFiles, "group.max.size=4")
	first := b.bystander.Member("group", b.topic)
	members := []*harness.Member{first, first.Twin(), first.Twin(), first.Twin()}
	for _, member := range members {
		response := askForID(member)
		harness.Code(t, kerr.MemberIDRequired, response.ErrorCode)
		member.ID = response.MemberID
	}
	harness.Code(t, kerr.GroupMaxSizeReached, askForID(first).ErrorCode)

	watcher := first.Twin()
	// The places are taken, but by those who now come to claim them.
	for _, member := range members {
		member.BeginJoin()
	}
	harness.WaitFor(t, "the number of members", 4, func() int { return len(watcher.Describe().Members) })
}

func TestAGroupOfAnySizeHasALimitOnPendingMembers(t *testing.T) {
	t.Parallel()
	const limit = 10_000
	b := startCapped(t, memoryCap, plentyFiles)
	member := b.bystander.Member("group", b.topic)
	member.SessionMillis = 1_800_000 // so that none expires meanwhile
	var conns []*harness.Conn
	for range 100 {
		conns = append(conns, b.dial())
	}
	for range limit / len(conns) {
		var answers []func() *kmsg.JoinGroupResponse
		for _, conn := range conns {
			answers = append(answers, harness.Begin(conn, 9, member.JoinRequest()))
		}
		for _, await := range answers {
			require.Equal(t, kerr.MemberIDRequired.Code, await().ErrorCode)
		}
	}
	harness.Code(t, kerr.GroupMaxSizeReached, askForID(member).ErrorCode)
	b.bystander.Member("another", b.topic).Settle()
}

func TestABrokerCoordinatesALimitedNumberOfGroups(t *testing.T) {
	t.Parallel()
	const limit = 100_000
	harness.GlassOnly(t, "it has no such limit")
	node := harness.Start(t, cluster.Spec{Settings: map[string]string{"offsets.topic.num.partitions": "1"}}).Brokers[0]
	conn := harness.Dial(t, node.Address)
	topic := conn.Topic(1)
	conn.Member("makes the offsets topic", topic)
	var commits []harness.Batch
	for group := range limit - 1 {
		key := kmsg.OffsetCommitKey{Version: 1, Group: strconv.Itoa(group), Topic: topic}
		value := kmsg.OffsetCommitValue{Version: 3, Offset: 7, LeaderEpoch: -1, CommitTimestamp: anHourAgo}
		commits = append(commits, harness.BatchOf(anHourAgo, kmsg.Record{Key: key.AppendTo(nil), Value: value.AppendTo(nil)}))
	}
	conn = restartWithLog(t, node, offsetsTopic, commits)

	harness.OK(t, conn.Member("the last", topic).Commit(0, 1))
	extra := conn.Member("one too many", topic)
	require.NotZero(t, extra.Commit(0, 1))
	require.NotEqual(t, kerr.MemberIDRequired.Code, askForID(extra).ErrorCode)

	old := conn.Member("0", topic)
	require.EqualValues(t, 7, old.Committed(0))
	harness.OK(t, old.Commit(0, 8))
	harness.OK(t, harness.Ask(conn, 2, &kmsg.DeleteGroupsRequest{Groups: []string{"0"}}).Groups[0].ErrorCode)
	harness.OK(t, extra.Commit(0, 1), "deleting a group makes room")
}
