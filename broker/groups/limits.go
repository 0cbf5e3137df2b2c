package groups

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"math"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/events"
)

// Both are far above real use. They keep a client that invents names in a loop from
// filling the broker's memory. Kafka has neither.
const (
	maxGroups         = 100_000 // on one broker
	maxPendingMembers = 10_000  // in one group
)

// admitGroup refuses a new group when the broker has all it may. Groups that are
// loaded from the log are never refused.
func (state *machine) admitGroup(id string) error {
	if state.groupCount.Load() < maxGroups {
		return nil
	}
	state.advice.Log("", events.Groups.Warn("too-many-groups",
		"group {group} is refused, like every new one: this broker coordinates {limit} groups already. Look for a client that makes up a "+
			"new group.id each time, and remove its groups with kafka-consumer-groups.sh --delete", "group", id, "limit", maxGroups))
	return kerr.PolicyViolation
}

func (g *group) isFull(who Identity) bool {
	_, err := g.find(who)
	_, pending := g.pendingMembers[who.ID]
	switch {
	case err == nil || who.InstanceID != nil && g.staticMember(*who.InstanceID) != nil:
		return false
	case pending:
		return len(g.members) >= g.config.GroupMaxSize
	}
	// An id that was handed out holds a place until it is used or lapses.
	return len(g.members)+len(g.pendingMembers) >= g.config.GroupMaxSize || len(g.pendingMembers) >= maxPendingMembers
}

// A record gives a string two bytes of length, while newer requests allow more.
const longestName = math.MaxInt16

func (c *Coordinator) checkJoin(groupID string, request JoinRequest) error {
	shortest, longest := c.common.config.GroupMinSessionTimeout, c.common.config.GroupMaxSessionTimeout
	switch {
	case groupID == "" || len(groupID) > longestName:
		return kerr.InvalidGroupID
	case request.SessionTimeout < shortest || request.SessionTimeout > longest:
		c.common.advice.Log(groupID, events.Groups.Warn("session-timeout-refused",
			"{client} cannot join group {group}: its session.timeout.ms is {timeout}, and must be from {shortest} (group.min.session.timeout.ms) to {longest} (group.max.session.timeout.ms)",
			"client", request.ClientID, "group", groupID, "timeout", request.SessionTimeout, "shortest", shortest, "longest", longest))
		return kerr.InvalidSessionTimeout
	case max(len(request.freshID), len(request.ProtocolType)) > longestName,
		slices.ContainsFunc(request.Protocols, func(p Protocol) bool { return len(p.Name) > longestName }):
		return kerr.InvalidRequest
	}
	return nil
}

// newMemberID is a name that people recognise, and a UUID. Assignors sort by it.
func newMemberID(request JoinRequest) string {
	var id [16]byte
	_, _ = rand.Read(id[:]) // documented never to fail
	name := cmp.Or(request.InstanceID, &request.ClientID)
	return fmt.Sprintf("%s-%x-%x-%x-%x-%x", *name, id[:4], id[4:6], id[6:8], id[8:10], id[10:])
}
