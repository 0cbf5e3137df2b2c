package protocol

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/tests/harness"
)

func TestFindCoordinatorAtEveryVersion(t *testing.T) {
	m := newMember(t)
	for version := range int16(5) {
		found := harness.Ask(m.Conn, version, &kmsg.FindCoordinatorRequest{CoordinatorKey: m.Group, CoordinatorKeys: []string{m.Group, ""}})
		if version == 4 {
			require.Len(t, found.Coordinators, 2)
			first := found.Coordinators[0]
			require.Equal(t, m.Group, first.Key)
			found.ErrorCode, found.NodeID, found.Host, found.Port = first.ErrorCode, first.NodeID, first.Host, first.Port
		}
		harness.OK(t, found.ErrorCode)
		require.EqualValues(t, 1, found.NodeID)
		require.Equal(t, harness.Broker(t).Address, fmt.Sprintf("%s:%d", found.Host, found.Port))
	}
	share := harness.Ask(m.Conn, 3, &kmsg.FindCoordinatorRequest{CoordinatorKey: m.Group, CoordinatorType: 2})
	harness.Code(t, kerr.InvalidRequest, share.ErrorCode)
	require.EqualValues(t, -1, share.NodeID)
}

func TestAMemberLivesItsLifeAtEveryVersion(t *testing.T) {
	for version := range int16(10) {
		m := newMember(t)
		request := m.JoinRequest()
		joined := harness.Ask(m.Conn, version, request)
		if version >= 4 {
			harness.Code(t, kerr.MemberIDRequired, joined.ErrorCode)
			require.EqualValues(t, -1, joined.Generation)
			request.MemberID = joined.MemberID
			joined = harness.Ask(m.Conn, version, request)
		}
		harness.OK(t, joined.ErrorCode, "version %d", version)
		require.Regexp(t, `-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`, joined.MemberID)
		require.Equal(t, joined.MemberID, joined.LeaderID)
		require.EqualValues(t, 1, joined.Generation)
		require.Equal(t, "range", *joined.Protocol)
		require.Len(t, joined.Members, 1)
		require.Equal(t, request.Protocols[0].Metadata, joined.Members[0].ProtocolMetadata)
		m.ID, m.Generation = joined.MemberID, joined.Generation

		synced := harness.Ask(m.Conn, min(version, 5), m.SyncRequest(m))
		harness.OK(t, synced.ErrorCode)
		require.Equal(t, m.Assignment(0), synced.MemberAssignment)
		harness.OK(t, harness.Ask(m.Conn, min(version, 4), &kmsg.HeartbeatRequest{Group: m.Group, MemberID: m.ID, Generation: 1}).ErrorCode)

		described := harness.Ask(m.Conn, min(version, 6), &kmsg.DescribeGroupsRequest{Groups: []string{m.Group}}).Groups[0]
		require.Equal(t, []string{"Stable", "consumer", "range"}, []string{described.State, described.ProtocolType, described.Protocol})
		require.Equal(t, "/127.0.0.1", described.Members[0].ClientHost)
		require.Equal(t, m.Assignment(0), described.Members[0].MemberAssignment)

		leave := &kmsg.LeaveGroupRequest{Group: m.Group, MemberID: m.ID, Members: []kmsg.LeaveGroupRequestMember{{MemberID: m.ID}}}
		harness.OK(t, harness.Ask(m.Conn, min(version, 5), leave).ErrorCode)
		require.Equal(t, "Empty", m.Describe().State)
		again := harness.Ask(m.Conn, min(version, 5), leave)
		if version >= 3 {
			harness.OK(t, again.ErrorCode)
			again.ErrorCode = again.Members[0].ErrorCode
		}
		harness.Code(t, kerr.UnknownMemberID, again.ErrorCode)
		harness.OK(t, harness.Ask(m.Conn, min(version, 3), &kmsg.DeleteGroupsRequest{Groups: []string{m.Group}}).Groups[0].ErrorCode)
	}
}

func TestJoinGroupErrors(t *testing.T) {
	m := newMember(t)
	m.Settle()
	for name, c := range map[string]struct {
		spoil func(*kmsg.JoinGroupRequest)
		want  *kerr.Error
	}{
		"no group":          {func(r *kmsg.JoinGroupRequest) { r.Group = "" }, kerr.InvalidGroupID},
		"short session":     {func(r *kmsg.JoinGroupRequest) { r.SessionTimeoutMillis = 1 }, kerr.InvalidSessionTimeout},
		"long session":      {func(r *kmsg.JoinGroupRequest) { r.SessionTimeoutMillis = 1800001 }, kerr.InvalidSessionTimeout},
		"unknown member":    {func(r *kmsg.JoinGroupRequest) { r.MemberID = "nobody" }, kerr.UnknownMemberID},
		"unknown group":     {func(r *kmsg.JoinGroupRequest) { r.Group, r.MemberID = "no-such-group", m.ID }, kerr.UnknownMemberID},
		"unknown instance":  {func(r *kmsg.JoinGroupRequest) { r.MemberID, r.InstanceID = m.ID, new("i") }, kerr.UnknownMemberID},
		"other type":        {func(r *kmsg.JoinGroupRequest) { r.ProtocolType = "connect" }, kerr.InconsistentGroupProtocol},
		"other assignor":    {func(r *kmsg.JoinGroupRequest) { r.Protocols[0].Name = "sticky" }, kerr.InconsistentGroupProtocol},
		"no assignor":       {func(r *kmsg.JoinGroupRequest) { r.Protocols = nil }, kerr.InconsistentGroupProtocol},
		"first and no type": {func(r *kmsg.JoinGroupRequest) { r.Group, r.ProtocolType = harness.Name(t), "" }, kerr.InconsistentGroupProtocol},
	} {
		request := m.Twin().JoinRequest()
		c.spoil(request)
		harness.Code(t, c.want, harness.Ask(m.Conn, 9, request).ErrorCode, name)
	}
	harness.OK(t, m.Heartbeat(), "a refused join starts no rebalance")
}

func TestSyncAndHeartbeatErrors(t *testing.T) {
	m := newMember(t)
	m.Settle()
	for name, c := range map[string]struct {
		spoil func(*harness.Member)
		want  *kerr.Error
	}{
		"no group":       {func(m *harness.Member) { m.Group = "" }, kerr.InvalidGroupID},
		"unknown group":  {func(m *harness.Member) { m.Group = "no-such-group" }, kerr.UnknownMemberID},
		"unknown member": {func(m *harness.Member) { m.ID = "nobody" }, kerr.UnknownMemberID},
		"old generation": {func(m *harness.Member) { m.Generation-- }, kerr.IllegalGeneration},
	} {
		wrong := *m
		c.spoil(&wrong)
		harness.Code(t, c.want, wrong.Heartbeat(), name)
		harness.Code(t, c.want, harness.Ask(m.Conn, 5, wrong.SyncRequest()).ErrorCode, name)
	}
	request := m.SyncRequest()
	request.Protocol = new("sticky")
	harness.Code(t, kerr.InconsistentGroupProtocol, harness.Ask(m.Conn, 5, request).ErrorCode)

	harness.Code(t, kerr.InvalidGroupID, harness.Ask(m.Conn, 5, &kmsg.LeaveGroupRequest{}).ErrorCode)
	left := harness.Ask(m.Conn, 5, &kmsg.LeaveGroupRequest{Group: "no-such-group", Members: []kmsg.LeaveGroupRequestMember{{MemberID: m.ID}}})
	harness.OK(t, left.ErrorCode)
	harness.Code(t, kerr.UnknownMemberID, left.Members[0].ErrorCode)
}

func TestARebalanceFromJoinToAssignment(t *testing.T) {
	a := newMember(t)
	a.Settle()
	b := a.Twin()
	awaitJoin := b.BeginJoin()
	harness.WaitFor(t, "the call to rebalance", kerr.RebalanceInProgress.Code, a.Heartbeat)
	harness.Code(t, kerr.RebalanceInProgress, harness.Ask(a.Conn, 5, a.SyncRequest()).ErrorCode)
	harness.OK(t, a.Commit(0, 1), "a member commits what it is about to give up")
	preparing := a.Describe()
	require.Equal(t, "PreparingRebalance", preparing.State)
	require.Empty(t, preparing.Protocol)
	require.Empty(t, preparing.Members[0].ProtocolMetadata)
	require.ElementsMatch(t, []string{"", string(a.Assignment(0))},
		[]string{string(preparing.Members[0].MemberAssignment), string(preparing.Members[1].MemberAssignment)})

	require.Len(t, a.BeginJoin()().Members, 2)
	joined := awaitJoin()
	require.Equal(t, a.ID, joined.LeaderID)
	require.Empty(t, joined.Members)
	require.EqualValues(t, 2, joined.Generation)
	require.Equal(t, "CompletingRebalance", a.Describe().State)
	harness.OK(t, a.Heartbeat())
	harness.Code(t, kerr.RebalanceInProgress, a.Commit(0, 2))

	awaitSync := harness.Begin(b.Conn, 5, b.SyncRequest())
	require.Equal(t, a.Assignment(0), harness.Ask(a.Conn, 5, a.SyncRequest(a, b)).MemberAssignment)
	require.Equal(t, a.Assignment(1), awaitSync().MemberAssignment)
}

func TestASilentMemberIsRemoved(t *testing.T) {
	a := newMember(t)
	a.SessionMillis = 200
	harness.OK(t, a.BeginJoin()().ErrorCode)
	harness.WaitFor(t, "the group's state", "Empty", func() string { return a.Describe().State })
	harness.Code(t, kerr.UnknownMemberID, a.Heartbeat())
}

func TestAMemberThatDoesNotJoinAgainIsLeftBehind(t *testing.T) {
	a := newMember(t)
	a.Settle()
	// A follower's unchanged join is answered at once, so only the leader can shorten its timeout.
	a.RebalanceMillis = 500
	harness.OK(t, a.BeginJoin()().ErrorCode)
	b := a.Twin()
	joined := b.BeginJoin()()
	harness.OK(t, joined.ErrorCode)
	require.Equal(t, b.ID, joined.LeaderID)
	harness.Code(t, kerr.UnknownMemberID, a.Heartbeat())
}

func TestAStaticMemberRestartsWithoutARebalance(t *testing.T) {
	old := newMember(t)
	old.InstanceID = new("pod-0")
	old.Settle()
	require.Regexp(t, "^pod-0-", old.ID)

	restarted := old.Twin()
	joined := restarted.BeginJoin()()
	require.Equal(t, old.Generation, joined.Generation)
	require.NotEqual(t, old.ID, restarted.ID)
	require.Equal(t, restarted.ID, joined.LeaderID)
	require.True(t, joined.SkipAssignment)
	require.Equal(t, old.Assignment(0), harness.Ask(restarted.Conn, 5, restarted.SyncRequest()).MemberAssignment)

	harness.Code(t, kerr.FencedInstanceID, old.Heartbeat())
	harness.Code(t, kerr.FencedInstanceID, old.Commit(0, 1))
	harness.Code(t, kerr.FencedInstanceID, old.BeginJoin()().ErrorCode)

	older := harness.Ask(old.Conn, 5, old.Twin().JoinRequest())
	require.Equal(t, restarted.ID, older.LeaderID, "a client that cannot skip the assignment must not think that it leads")

	left := harness.Ask(old.Conn, 5, &kmsg.LeaveGroupRequest{Group: old.Group, Members: []kmsg.LeaveGroupRequestMember{
		{InstanceID: new("pod-1")}, {MemberID: old.ID, InstanceID: old.InstanceID}, {InstanceID: old.InstanceID},
	}})
	harness.Code(t, kerr.UnknownMemberID, left.Members[0].ErrorCode)
	harness.Code(t, kerr.FencedInstanceID, left.Members[1].ErrorCode)
	harness.OK(t, left.Members[2].ErrorCode)
	require.Equal(t, "Empty", old.Describe().State)
}

func TestListDescribeAndDeleteGroups(t *testing.T) {
	m := newMember(t)
	m.Settle()
	listed := func(states, types []string) []kmsg.ListGroupsResponseGroup {
		response := harness.Ask(m.Conn, 5, &kmsg.ListGroupsRequest{StatesFilter: states, TypesFilter: types})
		harness.OK(t, response.ErrorCode)
		return response.Groups
	}
	entry := kmsg.ListGroupsResponseGroup{Group: m.Group, ProtocolType: "consumer", GroupState: "Stable", GroupType: "classic"}
	require.Contains(t, listed(nil, nil), entry)
	require.Contains(t, listed([]string{"empty", "STABLE"}, []string{"Classic"}), entry)
	require.NotContains(t, listed([]string{"Empty"}, nil), entry)
	require.NotContains(t, listed(nil, []string{"consumer"}), entry)

	allowed := harness.Ask(m.Conn, 5, &kmsg.DescribeGroupsRequest{Groups: []string{m.Group}, IncludeAuthorizedOperations: true})
	require.EqualValues(t, 0b110101001000, allowed.Groups[0].AuthorizedOperations)
	unknown := &kmsg.DescribeGroupsRequest{Groups: []string{"no-such-group"}}
	dead := harness.Ask(m.Conn, 5, unknown).Groups[0]
	harness.OK(t, dead.ErrorCode)
	require.Equal(t, "Dead", dead.State)
	missing := harness.Ask(m.Conn, 6, unknown).Groups[0]
	harness.Code(t, kerr.GroupIDNotFound, missing.ErrorCode)
	require.Equal(t, "Group no-such-group not found.", *missing.ErrorMessage)

	remove := func(group string) int16 {
		return harness.Ask(m.Conn, 2, &kmsg.DeleteGroupsRequest{Groups: []string{group}}).Groups[0].ErrorCode
	}
	harness.OK(t, m.Commit(0, 3))
	harness.Code(t, kerr.NonEmptyGroup, remove(m.Group))
	harness.Code(t, kerr.GroupIDNotFound, remove("no-such-group"))
	m.Leave()
	harness.OK(t, remove(m.Group))
	harness.Code(t, kerr.GroupIDNotFound, remove(m.Group))
	require.EqualValues(t, -1, m.Committed(0))
}

func newMember(t *testing.T) *harness.Member {
	c := connect(t)
	return c.Member(harness.Name(t), c.Topic(2))
}
