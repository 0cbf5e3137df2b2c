package inspect

import (
	"cmp"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/groups"
	"glassbroker/broker/groups/consumer"
	"glassbroker/broker/metadata"
)

// Group is a consumer group, as its coordinator has it.
type Group struct {
	ID       string   `json:"id"`
	Protocol string   `json:"protocol"` // classic or consumer
	State    string   `json:"state"`
	Epoch    int32    `json:"epoch"` // the generation, or the group epoch
	Assignor string   `json:"assignor"`
	Members  []Member `json:"members"`
	Commits  []Commit `json:"commits"`
	// Unreadable is set while a new coordinator waits for the commits to be replicated.
	Unreadable bool `json:"unreadable"`

	// Deadline ends the wait of a classic group's rebalance.
	Deadline     time.Time `json:"deadline,omitzero"`
	InitialDelay bool      `json:"initialDelay"`
}

// Member is one consumer.
type Member struct {
	ID       string `json:"id"`
	ClientID string `json:"clientId"`
	// Partitions are those that it may be reading. It has Released others for a rebalance.
	Partitions []metadata.TopicPartition `json:"partitions"`
	Released   []metadata.TopicPartition `json:"released"`

	LastHeard  time.Time `json:"lastHeard"`
	SessionEnd time.Time `json:"sessionEnd,omitzero"` // zero while a request of its own waits
	Awaited    bool      `json:"awaited"`             // a rebalance cannot go on without it

	// These are of the consumer protocol. Revoking is a part of Partitions.
	Epoch    int32                     `json:"epoch"`
	Target   []metadata.TopicPartition `json:"target"`
	Revoking []metadata.TopicPartition `json:"revoking"`
	RevokeBy time.Time                 `json:"revokeBy,omitzero"`
}

// Commit is where a group would resume a partition.
type Commit struct {
	metadata.TopicPartition
	Offset int64 `json:"offset"`
}

func describeGroups(coordinator *groups.Coordinator, image *metadata.Image) (all []Group) {
	for _, status := range coordinator.Statuses() {
		var group Group
		if status.Classic != nil {
			group = classicGroup(status.Classic)
		} else {
			group = consumerGroup(status.Consumer, image)
		}
		commits, err := coordinator.Committed(status.ID, nil)
		group.ID, group.Unreadable = status.ID, err != nil
		for _, tp := range commits.Partitions() {
			group.Commits = append(group.Commits, Commit{tp, commits[tp].Offset})
		}
		all = append(all, group)
	}
	slices.SortFunc(all, func(a, b Group) int { return cmp.Compare(a.ID, b.ID) })
	return all
}

func consumerGroup(g *consumer.Description, image *metadata.Image) Group {
	named := func(set consumer.Partitions) (partitions []metadata.TopicPartition) {
		for _, topic := range set.ByTopic() {
			partitions = withPartitions(partitions, topicName(image, "", topic.TopicID), topic.Partitions)
		}
		return partitions
	}
	group := Group{Protocol: groups.ConsumerType, State: g.State, Epoch: g.Epoch, Assignor: g.Assignor}
	for _, m := range g.Members {
		group.Members = append(group.Members, Member{
			ID: m.ID, ClientID: m.ClientID, Partitions: named(m.Owned), LastHeard: m.LastHeartbeat, SessionEnd: m.SessionEnd,
			Epoch: m.Epoch, Target: named(m.Target), Revoking: named(m.Revoking), RevokeBy: m.Deadline,
		})
	}
	return group
}

// eager lists the assignors whose members give up every partition before they join again.
var eager = []string{"range", "roundrobin", "sticky"}

func classicGroup(g *groups.ClassicStatus) Group {
	group := Group{
		Protocol: groups.ClassicType, State: string(g.State), Epoch: g.Generation, Assignor: g.Protocol, Deadline: g.Deadline, InitialDelay: g.InitialDelay,
	}
	for _, m := range g.Members {
		member := Member{ID: m.ID, ClientID: m.ClientID, LastHeard: m.LastHeartbeat, SessionEnd: m.SessionEnd, Awaited: m.Awaited}
		// The coordinator keeps the last assignment during a rebalance. What a member
		// still holds then is only what its JoinGroup says that it does.
		rebalancing := m.Rejoined || g.State != groups.Stable && len(m.Assignment) == 0
		switch {
		case g.ProtocolType != "consumer":
		case !rebalancing:
			member.Partitions = assigned(m.Assignment)
		case slices.Contains(eager, g.Protocol):
			member.Released = assigned(m.Assignment)
		default:
			member.Released, member.Partitions = assigned(m.Assignment), owned(m.Subscription)
		}
		group.Members = append(group.Members, member)
	}
	return group
}

func assigned(encoded []byte) (partitions []metadata.TopicPartition) {
	var assignment kmsg.ConsumerMemberAssignment
	if assignment.ReadFrom(encoded) != nil {
		return nil // a newcomer has none
	}
	for _, topic := range assignment.Topics {
		partitions = withPartitions(partitions, topic.Topic, topic.Partitions)
	}
	return partitions
}

func owned(encoded []byte) (partitions []metadata.TopicPartition) {
	var subscription kmsg.ConsumerMemberMetadata
	if subscription.ReadFrom(encoded) != nil {
		return nil
	}
	for _, topic := range subscription.OwnedPartitions {
		partitions = withPartitions(partitions, topic.Topic, topic.Partitions)
	}
	return partitions
}

// withPartitions keeps the list in order.
func withPartitions(partitions []metadata.TopicPartition, topic string, indexes []int32) []metadata.TopicPartition {
	for _, index := range indexes {
		partitions = append(partitions, metadata.TopicPartition{Topic: topic, Partition: index})
	}
	slices.SortFunc(partitions, metadata.TopicPartition.Compare)
	return partitions
}
