package pollloop

import (
	"cmp"
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

type joinResult struct {
	generation int32
	assigned   []Partition
	divided    map[string]int32 // for the group's leader: the partition counts that it shared out
	err        error
}

// joinRequest holds everything that the coordinator ever learns of the settings.
func (c *Consumer) joinRequest(reason string) *kmsg.JoinGroupRequest {
	request := &kmsg.JoinGroupRequest{
		Group:                  c.settings.GroupID,
		MemberID:               c.member.current().id,
		InstanceID:             c.settings.InstanceID,
		SessionTimeoutMillis:   int32(c.settings.SessionTimeout.Milliseconds()),
		RebalanceTimeoutMillis: int32(c.settings.MaxPollInterval.Milliseconds()),
		ProtocolType:           "consumer",
		Reason:                 &reason,
	}
	for _, assignor := range c.settings.Assignors {
		// The sticky assignor wants to know what an eager member had before it let go.
		claimed := c.subscription.lastAssigned
		if assignor.IsCooperative() {
			claimed = c.partitions()
		}
		request.Protocols = append(request.Protocols, kmsg.JoinGroupRequestProtocol{
			Name:     assignor.ProtocolName(),
			Metadata: assignor.JoinGroupMetadata(c.subscription.topics, byTopic(claimed), c.subscription.lastGeneration),
		})
	}
	return request
}

// join is the two rounds of a rebalance. JoinGroup returns when every member
// has sent one, and SyncGroup when the group's leader has sent its plan.
func (c *Consumer) join(request *kmsg.JoinGroupRequest) (result joinResult) {
	joined, err := request.RequestWith(c.background, c.coordinator)
	if err == nil && joined.ErrorCode == kerr.MemberIDRequired.Code {
		request.MemberID = joined.MemberID
		c.member.update(func(s *standing) { s.id = request.MemberID })
		return c.join(request)
	}
	if err == nil {
		err = kerr.ErrorForCode(joined.ErrorCode)
	}
	if err != nil {
		return joinResult{err: err}
	}
	c.member.update(func(s *standing) { s.id, s.generation = joined.MemberID, joined.Generation })
	result.generation = joined.Generation

	sync := kmsg.SyncGroupRequest{
		Group: request.Group, Generation: joined.Generation, MemberID: joined.MemberID,
		InstanceID: request.InstanceID, ProtocolType: &request.ProtocolType, Protocol: joined.Protocol,
	}
	if joined.LeaderID == joined.MemberID {
		if sync.GroupAssignment, result.divided, err = c.divide(joined); err != nil {
			return joinResult{err: err}
		}
	}
	synced, err := sync.RequestWith(c.background, c.coordinator)
	if err == nil {
		err = kerr.ErrorForCode(synced.ErrorCode)
	}
	if err != nil {
		return joinResult{err: err}
	}
	result.assigned, result.err = parseAssignment(synced.MemberAssignment)
	return result
}

// divide runs on the member that the coordinator named leader. The coordinator
// passes the plan on without reading it.
func (c *Consumer) divide(joined *kmsg.JoinGroupResponse) ([]kmsg.SyncGroupRequestGroupAssignment, map[string]int32, error) {
	chosen := slices.IndexFunc(c.settings.Assignors, func(a kgo.GroupBalancer) bool {
		return joined.Protocol != nil && a.ProtocolName() == *joined.Protocol
	})
	if chosen < 0 {
		return nil, nil, kerr.InconsistentGroupProtocol
	}
	slices.SortFunc(joined.Members, staticFirst)
	balancer, topics, err := c.settings.Assignors[chosen].MemberBalancer(joined.Members)
	if err != nil {
		return nil, nil, err
	}
	counts, err := c.countPartitions(c.background, slices.Collect(maps.Keys(topics)))
	if err != nil || joined.SkipAssignment {
		return nil, counts, err
	}
	plan, err := balancer.(kgo.GroupMemberBalancerOrError).BalanceOrError(counts)
	if err != nil {
		return nil, nil, err
	}
	return plan.IntoSyncAssignment(), counts, nil
}

// staticFirst orders members by what survives a restart, where they have it.
func staticFirst(a, b kmsg.JoinGroupResponseMember) int {
	switch {
	case a.InstanceID != nil && b.InstanceID != nil:
		return cmp.Compare(*a.InstanceID, *b.InstanceID)
	case a.InstanceID != nil:
		return -1
	case b.InstanceID != nil:
		return 1
	}
	return cmp.Compare(a.MemberID, b.MemberID)
}

func parseAssignment(encoded []byte) (assigned []Partition, err error) {
	if len(encoded) == 0 {
		return nil, nil
	}
	topics, err := kgo.ParseConsumerSyncAssignment(encoded)
	for topic, numbers := range topics {
		for _, number := range numbers {
			assigned = append(assigned, Partition{Topic: topic, Partition: number})
		}
	}
	slices.SortFunc(assigned, Partition.Compare)
	return assigned, err
}
