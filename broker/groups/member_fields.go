package groups

import (
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// update notes what a member has said about itself in its latest join.
func (m *member) update(request JoinRequest) {
	m.ClientID, m.ClientHost, m.protocols = request.ClientID, request.ClientHost, request.Protocols
	m.sessionTimeout, m.rebalanceTimeout = request.SessionTimeout, request.RebalanceTimeout
}

func (m *member) encode(protocol string) kmsg.GroupMetadataValueMember {
	return kmsg.GroupMetadataValueMember{
		MemberID: m.ID, InstanceID: m.InstanceID, ClientID: m.ClientID, ClientHost: m.ClientHost,
		SessionTimeoutMillis:   int32(m.sessionTimeout.Milliseconds()),
		RebalanceTimeoutMillis: int32(m.rebalanceTimeout.Milliseconds()),
		Subscription:           m.subscription(protocol), Assignment: m.Assignment,
	}
}

func decodeMember(s kmsg.GroupMetadataValueMember, protocol string) *member {
	return &member{
		Member:           Member{Identity: Identity{s.MemberID, s.InstanceID}, ClientID: s.ClientID, ClientHost: s.ClientHost, Assignment: s.Assignment},
		protocols:        []Protocol{{protocol, s.Subscription}},
		sessionTimeout:   time.Duration(s.SessionTimeoutMillis) * time.Millisecond,
		rebalanceTimeout: time.Duration(s.RebalanceTimeoutMillis) * time.Millisecond,
		sentSync:         true,
	}
}
