package groups

import (
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/events"
	"glassbroker/broker/groups/consumer"
	"glassbroker/broker/offsets"
	"glassbroker/broker/wire"
)

// A classic group becomes one of the consumer protocol when the first such member joins, and
// turns back when the last one has gone. Its commits are kept apart, and notice nothing.

// makeConsumerGroup is for the first heartbeat under an id that is new, or a classic group's.
//
// In Kafka: GroupMetadataManager.convertToConsumerGroup. Lab 19.
func (state *machine) makeConsumerGroup(now time.Time, groupID string, joiner consumer.Request) (*consumer.Group, error) {
	classic := state.groups[groupID]
	if classic == nil {
		if err := state.admitGroup(groupID); err != nil {
			return nil, err
		}
		g := consumer.NewGroup(state.host(), groupID)
		state.addConsumerGroup(g)
		return g, nil
	}
	replaces := joiner.InstanceID != nil && classic.staticMember(*joiner.InstanceID) != nil
	if !replaces && len(classic.members) == state.config.ConsumerGroupMaxSize {
		return nil, kerr.GroupMaxSizeReached
	}
	g, err := state.upgrade(now, classic)
	if err != nil {
		state.advice.Log(groupID, events.Groups.Warn("upgrade-refused",
			"{client} cannot join the classic group {group} with group.protocol=consumer: {cause}",
			"client", joiner.ClientID, "group", groupID, "cause", err))
		return nil, wire.Errorf(kerr.GroupIDNotFound, "Cannot upgrade classic group %s to consumer group because %v.", groupID, err)
	}
	state.out.Say(events.Groups.Info("group-upgraded",
		"group {group} changes to the consumer protocol for {member}; its {members} classic member(s) keep their partitions",
		"group", groupID, "member", joiner.MemberID, "members", len(classic.members)))
	for _, m := range classic.members {
		classic.failWaiting(m, kerr.RebalanceInProgress) // it joins again, and finds the new group
	}
	state.drop(now, classic)
	state.addConsumerGroup(g)
	return g, nil
}

func (state *machine) upgrade(now time.Time, classic *group) (*consumer.Group, error) {
	switch {
	case len(classic.members) == 0:
	case !state.config.MayUpgradeGroups():
		return nil, fmt.Errorf("group.consumer.migration.policy is %s", state.config.ConsumerMigrationPolicy)
	case classic.protocolType != consumer.ProtocolType:
		return nil, errors.New("its members are not consumers")
	case len(classic.members) > state.config.ConsumerGroupMaxSize:
		return nil, errors.New("it has more members than group.consumer.max.size")
	}
	var members []consumer.ClassicMember
	for _, m := range classic.members {
		members = append(members, consumer.ClassicMember{
			ID: m.ID, InstanceID: m.InstanceID, ClientID: m.ClientID, ClientHost: m.ClientHost, RebalanceTimeout: m.rebalanceTimeout,
			Classic: consumer.Classic{SessionTimeout: m.sessionTimeout, Protocols: toClassicProtocols(m.protocols)}, Assignment: m.Assignment,
		})
	}
	return consumer.FromClassic(state.host(), now, classic.id, classic.generation, members)
}

func toClassicProtocols(protocols []Protocol) (converted []consumer.ClassicProtocol) {
	for _, p := range protocols {
		converted = append(converted, consumer.ClassicProtocol{Name: p.Name, Metadata: p.Subscription})
	}
	return converted
}

// finishStep follows every rule that may have changed a group of the consumer protocol.
func (state *machine) finishStep(now time.Time, g *consumer.Group) {
	if g.OnlyClassic() && state.config.MayDowngradeGroups() && g.Size() <= state.config.GroupMaxSize {
		state.downgrade(now, g)
	} else {
		g.Flush()
	}
}

// In Kafka: GroupMetadataManager.convertToClassicGroup. Lab 19.
func (state *machine) downgrade(now time.Time, old *consumer.Group) {
	wasStable := old.State() == string(Stable)
	generation, members := old.ToClassic()
	state.removeConsumerGroup(old)
	g := state.create(now, old.ID)
	for _, classic := range members {
		m := &member{sessionTimeout: classic.SessionTimeout, rebalanceTimeout: classic.RebalanceTimeout, lastHeartbeat: now, sentSync: true}
		m.Member = Member{
			Identity: Identity{classic.ID, classic.InstanceID},
			ClientID: classic.ClientID, ClientHost: classic.ClientHost, Assignment: classic.Assignment,
		}
		for _, p := range classic.Protocols {
			m.protocols = append(m.protocols, Protocol{p.Name, p.Metadata})
		}
		g.members = append(g.members, m)
	}
	g.generation = generation
	g.protocolType = consumer.ProtocolType
	g.protocol = g.selectProtocol()
	g.leader = g.members[0]
	g.transitionTo(Stable, now)
	old.Dissolve(offsets.Encode(g.generationRecord())...)

	downgraded := events.Groups.Info("group-downgraded",
		"group {group} is a classic group again, in generation {generation}: none of its {members} member(s) has the consumer protocol",
		"group", g.id, "generation", generation, "members", len(members))
	if wasStable {
		state.out.Say(downgraded) // a static member has come back as a classic one, and no partition has to move
	} else {
		g.prepareRebalance(now, downgraded)
	}
}

// makeClassic turns a group that has no members into a classic one, to be joined or deleted as that.
func (state *machine) makeClassic(now time.Time, old *consumer.Group) *group {
	state.removeConsumerGroup(old)
	old.Dissolve()
	return state.create(now, old.ID)
}
