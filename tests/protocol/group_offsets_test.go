package protocol

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/coordinator"
	"glassbroker/broker/metadata"
	"glassbroker/broker/offsets"
	"glassbroker/tests/harness"
)

// fetchCommits asks at any version about partitions 0 and 1, or about all, and
// returns the answer in the newest layout.
func fetchCommits(m *harness.Member, version int16, all bool) kmsg.OffsetFetchResponseGroup {
	request := &kmsg.OffsetFetchRequest{Group: m.Group, Groups: []kmsg.OffsetFetchRequestGroup{{Group: m.Group, MemberEpoch: -1}}}
	if !all {
		id := m.Metadata(m.Subscribed).Topics[0].TopicID
		request.Topics = []kmsg.OffsetFetchRequestTopic{{Topic: m.Subscribed, Partitions: []int32{0, 1}}}
		request.Groups[0].Topics = []kmsg.OffsetFetchRequestGroupTopic{{Topic: m.Subscribed, TopicID: id, Partitions: []int32{0, 1}}}
	}
	response := harness.Ask(m.Conn, version, request)
	if version >= 8 {
		return response.Groups[0]
	}
	group := kmsg.OffsetFetchResponseGroup{ErrorCode: response.ErrorCode}
	for i, topic := range response.Topics {
		group.Topics = append(group.Topics, kmsg.OffsetFetchResponseGroupTopic{Topic: topic.Topic})
		for _, partition := range topic.Partitions {
			group.Topics[i].Partitions = append(group.Topics[i].Partitions, kmsg.OffsetFetchResponseGroupTopicPartition(partition))
		}
	}
	return group
}

func TestACommitComesBackAtEveryVersion(t *testing.T) {
	m := newMember(t)
	for version := int16(1); version <= 10; version++ {
		request := m.CommitRequest(0, 100+int64(version))
		request.Topics[0].TopicID = m.Metadata(m.Subscribed).Topics[0].TopicID
		request.Topics[0].Partitions[0].LeaderEpoch, request.Topics[0].Partitions[0].Metadata = 7, new("메모")
		harness.OK(t, harness.Ask(m.Conn, max(version, 2), request).Topics[0].Partitions[0].ErrorCode, "version %d", version)

		committed := kmsg.OffsetFetchResponseGroupTopicPartition{Offset: 100 + int64(version), LeaderEpoch: -1, Metadata: new("메모")}
		if version >= 6 {
			committed.LeaderEpoch = 7
		}
		nothing := kmsg.OffsetFetchResponseGroupTopicPartition{Partition: 1, Offset: -1, LeaderEpoch: -1, Metadata: new("")}
		require.ElementsMatch(t, []any{committed, nothing}, fetchCommits(m, version, false).Topics[0].Partitions, "version %d", version)
		if version >= 2 {
			require.ElementsMatch(t, []any{committed}, fetchCommits(m, version, true).Topics[0].Partitions, "version %d", version)
		}
	}
	simple := m.Describe()
	require.Equal(t, []string{"Empty", ""}, []string{simple.State, simple.ProtocolType})
}

func TestAnUnknownGroupHasCommittedNothing(t *testing.T) {
	m := newMember(t)
	require.EqualValues(t, -1, m.Committed(0))
	require.EqualValues(t, -1, m.Committed(99))
	all := fetchCommits(m, 9, true)
	harness.OK(t, all.ErrorCode)
	require.Empty(t, all.Topics)
	require.Equal(t, "Dead", m.Describe().State, "asking does not create it")

	harness.OK(t, m.Commit(0, 1))
	none := harness.Ask(m.Conn, 7, &kmsg.OffsetFetchRequest{Group: m.Group, Topics: []kmsg.OffsetFetchRequestTopic{}})
	require.Empty(t, none.Topics, "no topics is not all topics")
}

func TestCommitsAreFenced(t *testing.T) {
	m := newMember(t)
	stranger := m.Twin()
	stranger.ID, stranger.Generation = "nobody", 1
	harness.Code(t, kerr.IllegalGeneration, stranger.Commit(0, 1))
	harness.Code(t, kerr.GroupIDNotFound, harness.Ask(m.Conn, 9, stranger.CommitRequest(0, 1)).Topics[0].Partitions[0].ErrorCode)

	m.Settle()
	harness.OK(t, m.Commit(0, 5))
	harness.Code(t, kerr.UnknownMemberID, stranger.Commit(0, 1))
	harness.Code(t, kerr.UnknownMemberID, m.Twin().Commit(0, 1), "an outsider, while there are members")
	late := *m
	m.Settle()
	harness.Code(t, kerr.IllegalGeneration, late.Commit(0, 1))
	require.EqualValues(t, 5, m.Committed(0))

	harness.OK(t, m.Commit(1, 9), "the coordinator does not know who owns what")
	m.Leave()
	harness.OK(t, m.Commit(0, 2))
	require.EqualValues(t, 2, m.Committed(0))
}

func TestOneBadPartitionDoesNotSpoilACommit(t *testing.T) {
	m := newMember(t)
	harness.Code(t, kerr.UnknownTopicOrPartition, m.Commit(9, 1))
	require.Equal(t, "Dead", m.Describe().State)

	request := m.CommitRequest(0, 4)
	request.Topics[0].Partitions[0].Metadata = new(strings.Repeat("가", 4096))
	request.Topics[0].Partitions = append(request.Topics[0].Partitions,
		kmsg.OffsetCommitRequestTopicPartition{Partition: 1, Offset: 4, Metadata: new(strings.Repeat("x", 4097))},
		kmsg.OffsetCommitRequestTopicPartition{Partition: 2, Offset: 4})
	request.Topics = append(request.Topics, kmsg.OffsetCommitRequestTopic{
		Topic: "no-such-topic", Partitions: []kmsg.OffsetCommitRequestTopicPartition{{Partition: 3}},
	})
	codes := map[int32]int16{}
	for _, topic := range harness.Ask(m.Conn, 8, request).Topics {
		for _, partition := range topic.Partitions {
			codes[partition.Partition] = partition.ErrorCode
		}
	}
	unknown := kerr.UnknownTopicOrPartition.Code
	require.Equal(t, map[int32]int16{0: 0, 1: kerr.OffsetMetadataTooLarge.Code, 2: unknown, 3: unknown}, codes)
	require.EqualValues(t, 4, m.Committed(0))
	require.EqualValues(t, -1, m.Committed(1))

	byID := m.CommitRequest(0, 1)
	byID.Topics[0].TopicID = metadata.NewUUID()
	harness.Code(t, kerr.UnknownTopicID, harness.Ask(m.Conn, 10, byID).Topics[0].Partitions[0].ErrorCode)
	fetched := harness.Ask(m.Conn, 10, &kmsg.OffsetFetchRequest{Groups: []kmsg.OffsetFetchRequestGroup{{
		Group: m.Group, MemberEpoch: -1, Topics: []kmsg.OffsetFetchRequestGroupTopic{{TopicID: metadata.NewUUID(), Partitions: []int32{0}}},
	}}})
	harness.Code(t, kerr.UnknownTopicID, fetched.Groups[0].Topics[0].Partitions[0].ErrorCode)
}

func TestOffsetDelete(t *testing.T) {
	m := newMember(t)
	remove := func(group, topic string, partition int32) *kmsg.OffsetDeleteResponse {
		return harness.Ask(m.Conn, 0, &kmsg.OffsetDeleteRequest{Group: group, Topics: []kmsg.OffsetDeleteRequestTopic{
			{Topic: topic, Partitions: []kmsg.OffsetDeleteRequestTopicPartition{{Partition: partition}}},
		}})
	}
	code := func(topic string, partition int32) int16 {
		response := remove(m.Group, topic, partition)
		harness.OK(t, response.ErrorCode)
		return response.Topics[0].Partitions[0].ErrorCode
	}
	harness.Code(t, kerr.InvalidGroupID, remove("", m.Subscribed, 0).ErrorCode)
	harness.Code(t, kerr.GroupIDNotFound, remove(m.Group, m.Subscribed, 0).ErrorCode)

	m.Settle()
	other := *m
	other.Subscribed = m.Topic(1)
	harness.OK(t, m.Commit(0, 1))
	harness.OK(t, m.Commit(1, 2))
	harness.OK(t, other.Commit(0, 3))
	harness.Code(t, kerr.GroupSubscribedToTopic, code(m.Subscribed, 0))
	harness.Code(t, kerr.UnknownTopicOrPartition, code(m.Subscribed, 9))
	harness.OK(t, code(other.Subscribed, 0))
	harness.OK(t, code(other.Subscribed, 0), "deleting nothing")
	require.EqualValues(t, -1, other.Committed(0))

	m.Leave()
	harness.OK(t, code(m.Subscribed, 0))
	require.Equal(t, []int64{-1, 2}, []int64{m.Committed(0), m.Committed(1)})

	connector := m.JoinRequest()
	connector.ProtocolType = "connect"
	harness.OK(t, harness.Ask(m.Conn, 3, connector).ErrorCode)
	harness.Code(t, kerr.NonEmptyGroup, remove(m.Group, m.Subscribed, 1).ErrorCode)
}

func TestCommitsGoWithTheirTopic(t *testing.T) {
	m := newMember(t)
	harness.OK(t, m.Commit(0, 5))
	deleted := harness.Ask(m.Conn, 5, &kmsg.DeleteTopicsRequest{TopicNames: []string{m.Subscribed}, TimeoutMillis: harness.PatienceMillis})
	harness.OK(t, deleted.Topics[0].ErrorCode)
	harness.OK(t, m.CreateTopics(harness.NewTopic(m.Subscribed, 1, 1))[0].ErrorCode)
	harness.WaitFor(t, "the commit", -1, func() int64 { return m.Committed(0) })
}

func TestWhatAGroupWritesToTheOffsetsTopic(t *testing.T) {
	m := newMember(t)
	m.Settle()
	id := m.ID
	harness.OK(t, m.Commit(1, 42))
	m.Leave()
	harness.OK(t, harness.Ask(m.Conn, 2, &kmsg.DeleteGroupsRequest{Groups: []string{m.Group}}).Groups[0].ErrorCode)

	var got []offsets.Record
	partitions := len(m.Metadata(metadata.OffsetsTopic).Topics[0].Partitions)
	for _, stored := range m.ReadAll(metadata.OffsetsTopic, coordinator.PartitionFor(m.Group, partitions)) {
		record, err := offsets.Decode(stored.Key, stored.Value)
		require.NoError(t, err)
		if record.Group != m.Group {
			continue
		}
		if record.Commit != nil {
			require.InDelta(t, stored.Timestamp.UnixMilli(), record.Commit.CommitTimestamp, float64(harness.PatienceMillis))
			record.Commit.CommitTimestamp = 0
		}
		if record.Membership != nil {
			require.InDelta(t, stored.Timestamp.UnixMilli(), record.Membership.CurrentStateTimestamp, float64(harness.PatienceMillis))
			record.Membership.CurrentStateTimestamp = 0
			for i := range record.Membership.Members {
				record.Membership.Members[i].ClientID = ""
			}
		}
		got = append(got, record)
	}

	membership := func(value *offsets.Membership) offsets.Record {
		return offsets.Record{Kind: offsets.MembershipKind, Group: m.Group, Membership: value}
	}
	commit := func(value *offsets.Commit) offsets.Record {
		return offsets.Record{Kind: offsets.CommitKind, Group: m.Group, Partition: metadata.TopicPartition{Topic: m.Subscribed, Partition: 1}, Commit: value}
	}
	require.Equal(t, []offsets.Record{
		membership(&offsets.Membership{Version: 3}),
		membership(&offsets.Membership{
			Version: 3, ProtocolType: "consumer", Generation: 1, Protocol: new("range"), Leader: &id,
			Members: []kmsg.GroupMetadataValueMember{{
				MemberID: id, ClientHost: "/127.0.0.1", SessionTimeoutMillis: m.SessionMillis, RebalanceTimeoutMillis: m.RebalanceMillis,
				Subscription: m.JoinRequest().Protocols[0].Metadata, Assignment: m.Assignment(0),
			}},
		}),
		commit(&offsets.Commit{Version: 4, Offset: 42, LeaderEpoch: -1, TopicID: m.Metadata(m.Subscribed).Topics[0].TopicID}),
		membership(&offsets.Membership{Version: 3, ProtocolType: "consumer", Generation: 2}),
		commit(nil),
		membership(nil),
	}, got)
}

func TestOnlyTheCoordinatorAnswers(t *testing.T) {
	three := harness.Three(t)
	c := harness.Dial(t, three.Addresses()[0])
	m := c.Member(harness.Name(t), c.Topic(2))
	for _, node := range three.Nodes() {
		if node.Address == "" || node.ID == m.Coordinator {
			continue
		}
		lost := *m
		lost.Conn = harness.Dial(t, node.Address)
		lost.AwaitLeaders(m.Subscribed)
		harness.Code(t, kerr.NotCoordinator, lost.BeginJoin()().ErrorCode)
		harness.Code(t, kerr.NotCoordinator, lost.Heartbeat())
		harness.Code(t, kerr.NotCoordinator, harness.Ask(lost.Conn, 5, lost.SyncRequest()).ErrorCode)
		harness.Code(t, kerr.NotCoordinator, harness.Ask(lost.Conn, 2, &kmsg.LeaveGroupRequest{Group: m.Group, MemberID: "m"}).ErrorCode)
		harness.Code(t, kerr.NotCoordinator, lost.Commit(0, 1))
		harness.Code(t, kerr.NotCoordinator, lost.Describe().ErrorCode)
		harness.Code(t, kerr.NotCoordinator, fetchCommits(&lost, 1, false).Topics[0].Partitions[0].ErrorCode)
		harness.Code(t, kerr.NotCoordinator, fetchCommits(&lost, 7, false).ErrorCode)
		harness.Code(t, kerr.NotCoordinator, fetchCommits(&lost, 9, false).ErrorCode)
		harness.Code(t, kerr.NotCoordinator, harness.Ask(lost.Conn, 0, &kmsg.OffsetDeleteRequest{Group: m.Group}).ErrorCode)
		harness.Code(t, kerr.NotCoordinator, harness.Ask(lost.Conn, 2, &kmsg.DeleteGroupsRequest{Groups: []string{m.Group}}).Groups[0].ErrorCode)
		return
	}
	t.Fatal("no broker but the coordinator")
}

func TestASmallRequestCannotAskForAHugeRecordOrAnswer(t *testing.T) {
	harness.GlassOnly(t, "Kafka closes the connection on an overlong name, and repeats what is asked twice")
	m := newMember(t)
	harness.OK(t, m.Commit(0, 1))
	fetched := harness.Ask(m.Conn, 7, &kmsg.OffsetFetchRequest{
		Group: m.Group, Topics: []kmsg.OffsetFetchRequestTopic{{Topic: m.Subscribed, Partitions: make([]int32, 1000)}},
	})
	require.Len(t, fetched.Topics[0].Partitions, 1)

	// A longer name would not fit its key, and the partition could never be loaded again.
	m.Group = strings.Repeat("g", 1<<15)
	harness.Code(t, kerr.InvalidGroupID, m.Commit(0, 1))
	harness.Code(t, kerr.InvalidGroupID, harness.Ask(m.Conn, 9, m.JoinRequest()).ErrorCode)
	m.Group = m.Group[1:]
	join := m.JoinRequest()
	join.InstanceID = &m.Group
	harness.Code(t, kerr.InvalidRequest, harness.Ask(m.Conn, 9, join).ErrorCode)

	commit := m.CommitRequest(0, 1)
	commit.Topics[0].Partitions = make([]kmsg.OffsetCommitRequestTopicPartition, 100)
	harness.Code(t, kerr.InvalidCommitOffsetSize, harness.Ask(m.Conn, 8, commit).Topics[0].Partitions[0].ErrorCode)
	require.EqualValues(t, -1, m.Committed(0))
	harness.OK(t, harness.Ask(m.Conn, 2, &kmsg.DeleteGroupsRequest{Groups: []string{m.Group}}).Groups[0].ErrorCode)
}
