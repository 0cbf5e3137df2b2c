package harness

import (
	"fmt"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/metadata"
)

// Member plays a consumer by hand, on a connection to its group's coordinator.
// It sends nothing by itself, not even heartbeats.
type Member struct {
	*Conn
	Coordinator                    int32
	Group, Subscribed              string
	ID                             string
	InstanceID                     *string
	Generation                     int32
	SessionMillis, RebalanceMillis int32
}

// Member returns a consumer of the topic that has not joined yet.
func (c *Conn) Member(group, topic string) *Member {
	m := &Member{Group: group, Subscribed: topic, Generation: -1, SessionMillis: 4 * PatienceMillis, RebalanceMillis: PatienceMillis}
	m.FindCoordinator(c)
	return m
}

// FindCoordinator asks a broker until the coordinator that it names is serving,
// and knows the topic.
func (m *Member) FindCoordinator(ask *Conn) {
	Wait(ask.T, func() error {
		found := Ask(ask, 3, &kmsg.FindCoordinatorRequest{CoordinatorKey: m.Group})
		if err := kerr.ErrorForCode(found.ErrorCode); err != nil {
			return err
		}
		m.Conn, m.Coordinator = Dial(ask.T, metadata.Endpoint{Host: found.Host, Port: found.Port}.Address()), found.NodeID
		err := kerr.ErrorForCode(Ask(m.Conn, 7, &kmsg.OffsetFetchRequest{Group: m.Group, RequireStable: true}).ErrorCode)
		if err == nil {
			err = kerr.ErrorForCode(Ask(m.Conn, 4, &kmsg.ListGroupsRequest{}).ErrorCode)
		}
		if err == nil && len(m.Metadata(m.Subscribed).Topics[0].Partitions) == 0 {
			err = fmt.Errorf("broker %d does not know %s", found.NodeID, m.Subscribed)
		}
		if err != nil {
			_ = m.Close()
		}
		return err
	})
}

// Twin returns another process with the same settings, on its own connection.
func (m *Member) Twin() *Member {
	twin := *m
	twin.ID, twin.Generation = "", -1
	twin.FindCoordinator(m.Conn)
	return &twin
}

// JoinRequest subscribes with the range assignor.
func (m *Member) JoinRequest() *kmsg.JoinGroupRequest {
	subscription := kmsg.ConsumerMemberMetadata{Topics: []string{m.Subscribed}}
	return &kmsg.JoinGroupRequest{
		Group: m.Group, MemberID: m.ID, InstanceID: m.InstanceID, ProtocolType: "consumer",
		SessionTimeoutMillis: m.SessionMillis, RebalanceTimeoutMillis: m.RebalanceMillis,
		Protocols: []kmsg.JoinGroupRequestProtocol{{Name: "range", Metadata: subscription.AppendTo(nil)}},
	}
}

// BeginJoin sends a join, and returns what waits for the generation.
func (m *Member) BeginJoin() (await func() *kmsg.JoinGroupResponse) {
	version := int16(9)
	if m.ID == "" && m.InstanceID == nil {
		version = 3 // the last that needs no id first
	}
	response := Begin(m.Conn, version, m.JoinRequest())
	return func() *kmsg.JoinGroupResponse {
		joined := response()
		if joined.ErrorCode == 0 {
			m.ID, m.Generation = joined.MemberID, joined.Generation
		}
		return joined
	}
}

// Assignment is the bytes that give a member some partitions of the topic.
func (m *Member) Assignment(partitions ...int32) []byte {
	assignment := kmsg.ConsumerMemberAssignment{Topics: []kmsg.ConsumerMemberAssignmentTopic{{Topic: m.Subscribed, Partitions: partitions}}}
	return assignment.AppendTo(nil)
}

// SyncRequest gives partition 0 to the first of the owners, 1 to the next, and so on.
func (m *Member) SyncRequest(owners ...*Member) *kmsg.SyncGroupRequest {
	request := &kmsg.SyncGroupRequest{
		Group: m.Group, MemberID: m.ID, InstanceID: m.InstanceID, Generation: m.Generation,
		ProtocolType: new("consumer"), Protocol: new("range"),
	}
	for i, owner := range owners {
		request.GroupAssignment = append(request.GroupAssignment,
			kmsg.SyncGroupRequestGroupAssignment{MemberID: owner.ID, MemberAssignment: m.Assignment(int32(i))})
	}
	return request
}

// Settle makes this the only member of a stable group, with partition 0.
func (m *Member) Settle() {
	OK(m.T, m.BeginJoin()().ErrorCode)
	OK(m.T, Ask(m.Conn, 5, m.SyncRequest(m)).ErrorCode)
}

// Heartbeat returns the error code of one heartbeat.
func (m *Member) Heartbeat() int16 {
	return Ask(m.Conn, 4, &kmsg.HeartbeatRequest{Group: m.Group, MemberID: m.ID, InstanceID: m.InstanceID, Generation: m.Generation}).ErrorCode
}

// Leave leaves the group. Later commits are those of an outsider.
func (m *Member) Leave() {
	OK(m.T, Ask(m.Conn, 2, &kmsg.LeaveGroupRequest{Group: m.Group, MemberID: m.ID}).ErrorCode)
	m.ID, m.Generation = "", -1
}

// Describe returns what the coordinator says of the group.
func (m *Member) Describe() kmsg.DescribeGroupsResponseGroup {
	return Ask(m.Conn, 5, &kmsg.DescribeGroupsRequest{Groups: []string{m.Group}}).Groups[0]
}

// CommitRequest commits one partition of the topic.
func (m *Member) CommitRequest(partition int32, offset int64) *kmsg.OffsetCommitRequest {
	return &kmsg.OffsetCommitRequest{
		Group: m.Group, MemberID: m.ID, InstanceID: m.InstanceID, Generation: m.Generation, RetentionTimeMillis: -1,
		Topics: []kmsg.OffsetCommitRequestTopic{{
			Topic: m.Subscribed, Partitions: []kmsg.OffsetCommitRequestTopicPartition{{Partition: partition, Offset: offset, LeaderEpoch: -1}},
		}},
	}
}

// Commit returns the error code of one commit.
func (m *Member) Commit(partition int32, offset int64) int16 {
	return Ask(m.Conn, 8, m.CommitRequest(partition, offset)).Topics[0].Partitions[0].ErrorCode
}

// Committed returns the group's offset in a partition of the topic, or -1.
func (m *Member) Committed(partition int32) int64 {
	response := Ask(m.Conn, 7, &kmsg.OffsetFetchRequest{
		Group: m.Group, RequireStable: true, Topics: []kmsg.OffsetFetchRequestTopic{{Topic: m.Subscribed, Partitions: []int32{partition}}},
	})
	OK(m.T, response.ErrorCode)
	return response.Topics[0].Partitions[0].Offset
}
