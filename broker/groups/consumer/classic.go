package consumer

import (
	"encoding/binary"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/events"
	"glassbroker/broker/wire"
)

// An application changes protocol in a rolling restart, so for a while its group has members
// of both. The group is then of this kind, and a classic member is played along with:
//
//	its Heartbeat  gets REBALANCE_IN_PROGRESS when the member has a step to take
//	its JoinGroup  says what it owns, and is that step; the "generation" is its member epoch
//	its SyncGroup  gets its assignment
//
// It is never the leader, so its own assignor does not run.

// ProtocolType is what the members of a classic group call themselves if they are consumers.
const ProtocolType = "consumer"

// Classic is what is kept of a JoinGroup, so that the group can become a classic one again.
type Classic struct {
	SessionTimeout time.Duration
	Protocols      []ClassicProtocol // at least one
}

// ClassicProtocol is an assignor of the client's, and the subscription that goes with it.
type ClassicProtocol struct {
	Name     string `json:"name"`
	Metadata []byte `json:"metadata"`
}

// ClassicMember is a member as the classic protocol has it.
type ClassicMember struct {
	ID                   string
	InstanceID           *string
	ClientID, ClientHost string
	RebalanceTimeout     time.Duration
	Classic
	Assignment []byte
}

// changes reads the subscription, which to a classic group is only bytes.
func (c ClassicMember) changes(g *Group) (changes Changes, owned Partitions, err error) {
	var subscription kmsg.ConsumerMemberMetadata
	if err := subscription.ReadFrom(c.Protocols[0].Metadata); err != nil {
		return changes, nil, wire.Errorf(kerr.InconsistentGroupProtocol, "The subscription of %s is not a consumer's.", c.ID)
	}
	changes = Changes{
		InstanceID: c.InstanceID, RackID: subscription.Rack, ClientID: c.ClientID, ClientHost: c.ClientHost,
		Topics: append([]string{}, subscription.Topics...), Regex: new(""), RebalanceTimeout: &c.RebalanceTimeout, Classic: &c.Classic,
	}
	if changes.size() > largestProfile {
		return changes, nil, wire.Errorf(kerr.InvalidRequest, "The subscription of %s is longer than 256 KiB.", c.ID)
	}
	owned = NewPartitions()
	for _, topic := range subscription.OwnedPartitions {
		g.addNamed(owned, topic.Topic, topic.Partitions)
	}
	return changes, owned, nil
}

func (g *Group) addNamed(set Partitions, name string, indexes []int32) {
	topic := g.Image().Topics[name]
	if topic != nil {
		set.Add(topic.ID, indexes)
	}
}

// Supports reports whether the classic members would still have an assignor in common.
func (g *Group) Supports(protocolType string, protocols []ClassicProtocol) bool {
	return protocolType == ProtocolType && slices.ContainsFunc(protocols, func(offered ClassicProtocol) bool {
		for _, m := range g.members {
			same := func(p ClassicProtocol) bool { return p.Name == offered.Name }
			if m.Classic != nil && !slices.ContainsFunc(m.Classic.Protocols, same) {
				return false
			}
		}
		return true
	})
}

// ClassicJoin serves JoinGroup, and returns the generation. isNew says that the client had no member id.
//
// In Kafka: GroupMetadataManager.classicGroupJoinToConsumerGroup.
func (g *Group) ClassicJoin(now time.Time, joiner ClassicMember, isNew bool) (generation int32, err error) {
	changes, owned, err := joiner.changes(g)
	if err != nil {
		return 0, err
	}
	var m *member
	if joiner.InstanceID != nil && !isNew {
		m, err = g.find(joiner.ID, joiner.InstanceID)
	} else {
		m, err = g.join(joiner.ID, joiner.InstanceID, true)
	}
	if err != nil {
		return 0, err
	}
	g.update(now, m, changes)
	g.updateTarget(now)
	g.reconcile(now, m, owned)
	g.renewSession(now, m)
	g.expect(now, m) // its SyncGroup
	return m.epoch, nil
}

// ClassicSync serves SyncGroup, and returns the assignment. The protocol is nil from older clients.
func (g *Group) ClassicSync(now time.Time, id string, instanceID *string, generation int32, protocol *string) ([]byte, error) {
	m, err := g.findClassic(id, instanceID, generation)
	switch {
	case err != nil:
		return nil, err
	case protocol != nil && *protocol != m.Classic.Protocols[0].Name:
		return nil, kerr.InconsistentGroupProtocol
	case m.epoch < g.assignmentEpoch && m.state != Unrevoked:
		return nil, kerr.RebalanceInProgress
	}
	m.deadline = time.Time{}
	g.renewSession(now, m)
	return g.classicAssignment(m), nil
}

// ClassicHeartbeat serves Heartbeat, and reports whether the member has to join again.
func (g *Group) ClassicHeartbeat(now time.Time, id string, instanceID *string, generation int32) (rejoin bool, err error) {
	m, err := g.findClassic(id, instanceID, generation)
	if err != nil {
		return false, err
	}
	g.renewSession(now, m)
	g.followTopics()
	g.updateTarget(now)
	isFree := func(p Partition) bool { return g.owners[p].member == nil }
	awaited := m.target.without(m.assigned)
	rejoin = m.epoch < g.assignmentEpoch || m.state == Unrevoked || m.state == Unreleased && len(awaited.filter(isFree)) == len(awaited)
	if rejoin && m.deadline.IsZero() {
		g.expect(now, m)
	}
	return rejoin, nil
}

// ClassicLeave serves LeaveGroup. That is also how an operator removes a member of either
// protocol, and a static one may be named by its instance id alone.
func (g *Group) ClassicLeave(id string, instanceID *string, reason string) error {
	if id == "" && instanceID != nil && g.static[*instanceID] != nil {
		id = g.static[*instanceID].ID
	}
	m, err := g.find(id, instanceID)
	if err == nil {
		g.remove(m, events.Groups.Info("member-left", "{member} leaves group {group}; the client's reason: {reason}",
			"member", m.ID, "group", g.ID, "reason", reason))
	}
	return err
}

func (g *Group) findClassic(id string, instanceID *string, generation int32) (*member, error) {
	m, err := g.find(id, instanceID)
	switch {
	case err != nil:
		return nil, err
	case m.Classic == nil:
		return nil, kerr.UnknownMemberID
	case generation != m.epoch:
		return nil, kerr.IllegalGeneration
	}
	return m, nil
}

// classicAssignment is what a leader would have sent, in the version of the member's subscription.
func (g *Group) classicAssignment(m *member) []byte {
	const newest = 3
	assignment := kmsg.ConsumerMemberAssignment{Version: min(newest, int16(binary.BigEndian.Uint16(m.Classic.Protocols[0].Metadata)))}
	for _, assigned := range m.assigned.ByTopic() {
		topic := g.Image().TopicByID(assigned.TopicID)
		if topic != nil {
			assignment.Topics = append(assignment.Topics, kmsg.ConsumerMemberAssignmentTopic{Topic: topic.Name, Partitions: assigned.Partitions})
		}
	}
	return assignment.AppendTo(nil)
}

// SpeaksNewProtocol reports whether a member of this id sends ConsumerGroupHeartbeat.
func (g *Group) SpeaksNewProtocol(id string) bool {
	return g.members[id] != nil && g.members[id].Classic == nil
}
