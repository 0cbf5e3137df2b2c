package consumergroups

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cli"
)

// group is what the coordinator says of a group of either kind. One that does not exist is Dead.
type group struct {
	Group, State, assignor, coordinator string
	epoch, assignmentEpoch              string // missing in a classic group, like a member's epoch
	members                             []member
}

type member struct {
	id, instanceID, host, clientID string
	epoch                          string
	assigned, target               []partition
	upgraded                       bool // it speaks the consumer protocol
}

func (t *tool) describeGroup(ctx context.Context, name string) (group, error) {
	return cli.AwaitCoordinator(ctx, t.client, func() (group, error) { return t.describeOnce(ctx, name) })
}

// describeOnce asks in the newer protocol first, as Java's admin client does.
func (t *tool) describeOnce(ctx context.Context, name string) (group, error) {
	served, err := cli.Serves(ctx, t.client, kmsg.ConsumerGroupDescribe)
	if err != nil {
		return group{}, err
	}
	if served {
		g, err := t.describeConsumerGroup(ctx, name)
		if !errors.Is(err, kerr.GroupIDNotFound) && !errors.Is(err, kerr.UnsupportedVersion) {
			return g, err
		}
	}
	return t.describeClassicGroup(ctx, name)
}

func (t *tool) describeConsumerGroup(ctx context.Context, name string) (group, error) {
	shard := t.client.RequestSharded(ctx, &kmsg.ConsumerGroupDescribeRequest{Groups: []string{name}})[0]
	if shard.Err != nil {
		return group{}, shard.Err
	}
	described, err := theOnly(shard.Resp.(*kmsg.ConsumerGroupDescribeResponse).Groups)
	if err = cmp.Or(err, kerr.ErrorForCode(described.ErrorCode)); err != nil {
		return group{}, err
	}
	g := group{
		Group: name, State: described.State, assignor: described.AssignorName, coordinator: address(shard.Meta),
		epoch: fmt.Sprint(described.Epoch), assignmentEpoch: fmt.Sprint(described.AssignmentEpoch),
	}
	for _, m := range described.Members {
		g.members = append(g.members, member{
			id: m.MemberID, instanceID: *cmp.Or(m.InstanceID, new("")), host: m.ClientHost, clientID: m.ClientID,
			epoch: fmt.Sprint(m.MemberEpoch), assigned: listed(m.Assignment), target: listed(m.TargetAssignment), upgraded: m.MemberType != 0,
		})
	}
	return g, nil
}

func (t *tool) describeClassicGroup(ctx context.Context, name string) (group, error) {
	shard := t.client.RequestSharded(ctx, &kmsg.DescribeGroupsRequest{Groups: []string{name}})[0]
	if shard.Err != nil {
		return group{}, shard.Err
	}
	described, err := theOnly(shard.Resp.(*kmsg.DescribeGroupsResponse).Groups)
	if err = cmp.Or(err, kerr.ErrorForCode(described.ErrorCode)); errors.Is(err, kerr.GroupIDNotFound) {
		described.State = "Dead"
	} else if err != nil {
		return group{}, err
	}
	if !isConsumer(described.ProtocolType) {
		return group{}, fmt.Errorf("java.lang.IllegalArgumentException: GroupId %s is not a consumer group (%q)", name, described.ProtocolType)
	}
	g := group{
		Group: name, State: described.State, assignor: described.Protocol, coordinator: address(shard.Meta),
		epoch: missing, assignmentEpoch: missing,
	}
	for _, m := range described.Members {
		g.members = append(g.members, member{
			id: m.MemberID, instanceID: *cmp.Or(m.InstanceID, new("")), host: m.ClientHost, clientID: m.ClientID,
			epoch: missing, assigned: decoded(m.MemberAssignment),
		})
	}
	return g, nil
}

func theOnly[G any](described []G) (only G, err error) {
	if len(described) != 1 {
		return only, fmt.Errorf("the coordinator described %d groups for the one that was asked about", len(described))
	}
	return described[0], nil
}

func address(broker kgo.BrokerMetadata) string {
	return fmt.Sprintf("%s:%d  (%d)", broker.Host, broker.Port, broker.NodeID)
}

func listed(assignment kmsg.Assignment) (partitions []partition) {
	for _, topic := range assignment.TopicPartitions {
		for _, index := range topic.Partitions {
			partitions = append(partitions, partition{Topic: topic.Topic, Partition: index})
		}
	}
	slices.SortFunc(partitions, partition.Compare)
	return partitions
}

// decoded reads a classic member's assignment. Bytes that are not one give it nothing.
func decoded(bytes []byte) []partition {
	var classic kmsg.ConsumerMemberAssignment
	if classic.ReadFrom(bytes) != nil {
		return nil
	}
	var assignment kmsg.Assignment
	for _, topic := range classic.Topics {
		assignment.TopicPartitions = append(assignment.TopicPartitions,
			kmsg.AssignmentTopicPartition{Topic: topic.Topic, Partitions: topic.Partitions})
	}
	return listed(assignment)
}
