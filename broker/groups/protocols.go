package groups

import (
	"bytes"
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/events"
)

// Protocol is an assignor that a member can run, and its input for that one.
type Protocol struct {
	Name         string
	Subscription []byte
}

// supports reports whether the group would still have an assignor that every
// member can run. Refusing the join is what lets electProtocol always succeed.
func (g *group) supports(request JoinRequest) bool {
	if len(g.members) == 0 {
		return request.ProtocolType != "" && len(request.Protocols) > 0
	}
	shared := g.sharedProtocols()
	return request.ProtocolType == g.protocolType &&
		slices.ContainsFunc(request.Protocols, func(p Protocol) bool { return shared[p.Name] })
}

// electProtocol lets each member vote for its favourite among the assignors
// that all of them have. A group can thus change assignor in a rolling restart.
//
// In Kafka: ClassicGroup.selectProtocol.
func (g *group) electProtocol() string {
	shared := g.sharedProtocols()
	votes := map[string]int{}
	var winner string
	for _, m := range g.members {
		favourite := m.protocols[slices.IndexFunc(m.protocols, func(p Protocol) bool { return shared[p.Name] })].Name
		votes[favourite]++
		if votes[favourite] > votes[winner] {
			winner = favourite
		}
	}
	return winner
}

func (g *group) sharedProtocols() map[string]bool {
	var shared map[string]bool
	for i, m := range g.members {
		kept := map[string]bool{}
		for _, protocol := range m.protocols {
			if i == 0 || shared[protocol.Name] {
				kept[protocol.Name] = true
			}
		}
		shared = kept
	}
	return shared
}

func (m *member) subscription(protocol string) []byte {
	if i := slices.IndexFunc(m.protocols, func(p Protocol) bool { return p.Name == protocol }); i >= 0 {
		return m.protocols[i].Subscription
	}
	return nil
}

func sameProtocols(a, b []Protocol) bool {
	return slices.EqualFunc(a, b, func(a, b Protocol) bool {
		return a.Name == b.Name && bytes.Equal(a.Subscription, b.Subscription)
	})
}

// subscribedTo returns a test for the topics whose commits are in use. If the
// members' bytes cannot be read as consumers', any topic may be.
func (g *group) subscribedTo() func(topic string) bool {
	topics := map[string]bool{}
	for _, m := range g.members {
		var subscription kmsg.ConsumerMemberMetadata
		if g.protocolType != consumerProtocol || subscription.ReadFrom(m.protocols[0].Subscription) != nil {
			return func(string) bool { return true }
		}
		for _, topic := range subscription.Topics {
			topics[topic] = true
		}
	}
	return func(topic string) bool { return topics[topic] }
}

const consumerProtocol = "consumer"

// sayWhoIsIdle explains a consumer that runs and reads nothing.
func (g *group) sayWhoIsIdle() {
	var idle []*member
	var assigned, owned int
	for _, m := range g.members {
		var subscription kmsg.ConsumerMemberMetadata
		var assignment kmsg.ConsumerMemberAssignment
		if g.protocolType != consumerProtocol || subscription.ReadFrom(m.subscription(g.protocol)) != nil ||
			len(m.Assignment) > 0 && assignment.ReadFrom(m.Assignment) != nil {
			return
		}
		before := assigned
		for _, topic := range assignment.Topics {
			assigned += len(topic.Partitions)
		}
		for _, topic := range subscription.OwnedPartitions {
			owned += len(topic.Partitions)
		}
		if assigned == before {
			idle = append(idle, m)
		}
	}
	// A cooperative assignor first takes partitions away, and gives them to the
	// newcomer in a second rebalance. In between, fewer are assigned than owned.
	// None at all are assigned while the topic is still being created.
	if len(idle) > 0 && assigned >= max(owned, 1) {
		g.say(events.Groups.Warn("members-idle",
			"{idle} got nothing to read in group {group}: a partition has one owner, and {partitions} partition(s) were dealt to {members} member(s)",
			"idle", ids(idle), "group", g.id, "partitions", assigned, "members", len(g.members)))
	}
}
