package groups

import (
	"cmp"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/events"
	"glassbroker/broker/groups/consumer"
)

// classicRules is what the members of the classic protocol ask of a group, of whichever kind.
type classicRules interface {
	sync(now time.Time, request SyncRequest, respond func(SyncResult, error)) error
	heartbeat(now time.Time, who Identity, generation int32) error
	leave(now time.Time, who Identity, why string) error
	// whenStored sends a response once what this step has written is replicated.
	whenStored(send func(error))
}

func (g *group) whenStored(send func(error)) { g.out.ReplyWhenStored(send) }

// mixedGroup is a group of the consumer protocol, as a classic member sees it.
type mixedGroup struct{ *consumer.Group }

func (state *machine) joinConsumerGroup(now time.Time, groupID string, request JoinRequest, respond func(JoinResult, error)) error {
	g := state.consumerGroups[groupID]
	protocols := toClassicProtocols(request.Protocols)
	id := cmp.Or(request.ID, state.newConsumerID(request))
	switch {
	case g.Size() == 0 && request.ID != "":
		return kerr.UnknownMemberID
	case g.Size() == 0:
		classic := state.makeClassic(now, g)
		classic.storeGeneration(func(time.Time, error) {})
		return classic.join(now, request, respond)
	case !state.config.MayUpgradeGroups() && !state.config.MayDowngradeGroups():
		state.advice.Log(groupID, events.Groups.Warn("classic-member-refused",
			"{client} cannot join group {group} with group.protocol=classic: group.consumer.migration.policy is disabled",
			"client", request.ClientID, "group", groupID))
		return kerr.InconsistentGroupProtocol
	case !g.Supports(request.ProtocolType, protocols):
		return kerr.InconsistentGroupProtocol
	case request.ID == "" && request.InstanceID == nil && request.KnowsMemberIDRequired:
		state.out.Reply(func() { respond(JoinResult{MemberID: id}, kerr.MemberIDRequired) })
		return nil
	}
	defer state.finishStep(now, g)
	joiner := consumer.ClassicMember{
		ID: id, InstanceID: request.InstanceID, ClientID: request.ClientID, ClientHost: request.ClientHost,
		RebalanceTimeout: request.RebalanceTimeout, Classic: consumer.Classic{SessionTimeout: request.SessionTimeout, Protocols: protocols},
	}
	generation, err := g.ClassicJoin(now, joiner, request.ID == "")
	if err == nil {
		result := JoinResult{MemberID: joiner.ID, Generation: generation, ProtocolType: consumer.ProtocolType, Protocol: protocols[0].Name}
		g.WhenStored(func(err error) { respond(result, err) })
	}
	return err
}

func (g mixedGroup) sync(now time.Time, request SyncRequest, respond func(SyncResult, error)) error {
	if request.ProtocolType != nil && *request.ProtocolType != consumer.ProtocolType {
		return kerr.InconsistentGroupProtocol
	}
	assignment, err := g.ClassicSync(now, request.ID, request.InstanceID, request.Generation, request.Protocol)
	if err == nil {
		result := SyncResult{ProtocolType: consumer.ProtocolType, Protocol: *cmp.Or(request.Protocol, new("")), Assignment: assignment}
		g.WhenStored(func(err error) { respond(result, err) })
	}
	return err
}

func (g mixedGroup) heartbeat(now time.Time, who Identity, generation int32) error {
	rejoin, err := g.ClassicHeartbeat(now, who.ID, who.InstanceID, generation)
	if rejoin {
		return kerr.RebalanceInProgress
	}
	return err
}

func (g mixedGroup) leave(_ time.Time, who Identity, why string) error {
	return g.ClassicLeave(who.ID, who.InstanceID, reason(why))
}

func (g mixedGroup) whenStored(send func(error)) { g.WhenStored(send) }
