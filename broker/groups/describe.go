package groups

import (
	"cmp"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/groups/consumer"
	"glassbroker/broker/wire"
)

// The two kinds of group, by Kafka's names.
const (
	ClassicType  = "classic"
	ConsumerType = "consumer"
)

// Description is a group as the tools see it. One of ConsumerType has only its state and member ids here.
type Description struct {
	Type                   string
	ID                     string
	State                  State
	ProtocolType, Protocol string
	Members                []Member
}

func (g *group) describe() Description {
	description := Description{ClassicType, g.id, g.state, g.protocolType, g.protocol, g.describeMembers()}
	if g.state != Stable {
		// The next generation has not settled on an assignor yet.
		description.Protocol = ""
		for i := range description.Members {
			description.Members[i].Subscription = nil
		}
	}
	return description
}

func (g *group) describeMembers() []Member {
	var members []Member
	for _, m := range g.members {
		described := m.Member
		described.Subscription = m.subscription(g.protocol)
		members = append(members, described)
	}
	return members
}

func outline(g *consumer.Group) Description {
	description := Description{Type: ConsumerType, ID: g.ID, State: State(g.State()), ProtocolType: consumerProtocol}
	for _, id := range g.MemberIDs() {
		description.Members = append(description.Members, Member{Identity: Identity{ID: id}})
	}
	return description
}

// Describe serves DescribeGroups.
func (c *Coordinator) Describe(groupID string) (description Description, err error) {
	err = c.runtime.Run(groupID, func(state *machine, _ time.Time) error {
		g := state.groups[groupID]
		if state.isConsumerGroup(groupID) {
			return wire.Errorf(kerr.GroupIDNotFound, "Group %s is not a classic group.", groupID)
		}
		if g == nil {
			return wire.Errorf(kerr.GroupIDNotFound, "Group %s not found.", groupID)
		}
		description = g.describe()
		return nil
	})
	return description, err
}

// List serves ListGroups. It has this broker's groups only, so a tool asks every broker.
func (c *Coordinator) List() ([]Description, error) {
	var groups []Description
	err := c.runtime.RunOnAll(func(state *machine, _ time.Time) {
		for _, g := range state.groups {
			groups = append(groups, g.describe())
		}
		for _, g := range state.consumerGroups {
			groups = append(groups, outline(g))
		}
	})
	if err != nil {
		return nil, err
	}
	slices.SortFunc(groups, func(a, b Description) int { return cmp.Compare(a.ID, b.ID) })
	return groups, nil
}
