package groups

import (
	"bytes"
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/groups/consumer"
)

// Protocol is an assignor that a member can run, and its input for that one.
type Protocol struct {
	Name         string
	Subscription []byte
}

// supports reports whether the group would still have an assignor that every
// member can run. Refusing the join is what lets selectProtocol always succeed.
func (g *group) supports(request JoinRequest) bool {
	if len(g.members) == 0 {
		return request.ProtocolType != "" && len(request.Protocols) > 0
	}
	shared := g.sharedProtocols()
	return request.ProtocolType == g.protocolType &&
		slices.ContainsFunc(request.Protocols, func(p Protocol) bool { return shared[p.Name] })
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

const consumerProtocol = consumer.ProtocolType

// agreesWith reports whether a member has understood which assignor was chosen.
func (g *group) agreesWith(request SyncRequest) bool {
	return (request.ProtocolType == nil || *request.ProtocolType == g.protocolType) &&
		(request.Protocol == nil || *request.Protocol == g.protocol)
}

// firstOf returns the member's favourite among some assignors, of which it has one.
func (m *member) firstOf(protocols map[string]bool) string {
	return m.protocols[slices.IndexFunc(m.protocols, func(p Protocol) bool { return protocols[p.Name] })].Name
}

// resumeResult is the present generation, for a static member that has come back.
// If that is the group's leader, it must not compute a new assignment (KIP-814).
func (g *group) resumeResult(m *member, oldID string, request JoinRequest) JoinResult {
	result := g.joinResult(m)
	result.SkipAssignment = m == g.leader && request.KnowsSkipAssignment
	if m == g.leader && !request.KnowsSkipAssignment {
		// An older client computes no assignment if it thinks that another leads.
		result.Leader, result.Members = oldID, nil
	}
	return result
}
