package groups

import (
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/events"
)

// JoinRequest asks for a place in the group's next generation.
type JoinRequest struct {
	Identity                         // the ID is empty the first time
	ClientID, ClientHost             string
	SessionTimeout, RebalanceTimeout time.Duration
	ProtocolType                     string
	Protocols                        []Protocol
	Reason                           string

	// What the client's version of the request lets it understand.
	KnowsMemberIDRequired, KnowsSkipAssignment bool

	freshID string // the id to hand out, if one is needed
}

// JoinResult is a generation. Only the leader is told who else is in it.
type JoinResult struct {
	MemberID               string
	Generation             int32
	ProtocolType, Protocol string
	Leader                 string
	Members                []Member
	SkipAssignment         bool
}

// join is the first half of a rebalance. Unless it returns an error, respond
// is called when the generation has formed.
//
// A new consumer comes here twice: once to be given an id, and again with that id.
//
// In Kafka: GroupMetadataManager.classicGroupJoin. Lab 7.
func (g *group) join(now time.Time, request JoinRequest, respond func(JoinResult, error)) error {
	_, pending := g.pendingMembers[request.ID]
	switch {
	case g.isFull(request.Identity):
		return kerr.GroupMaxSizeReached
	case !g.supports(request):
		return kerr.InconsistentGroupProtocol
	case request.ID == "" && request.InstanceID != nil:
		g.joinStatic(now, request, respond)
	case request.ID == "" && request.KnowsMemberIDRequired:
		// The id comes first and the waiting second. Otherwise a client that gave up
		// waiting and tried again would leave a ghost member behind each time (KIP-394).
		g.pendingMembers[request.freshID] = now.Add(request.SessionTimeout)
		g.out.Reply(func() { respond(JoinResult{MemberID: request.freshID}, kerr.MemberIDRequired) })
	case request.ID == "":
		g.add(now, request.freshID, request, respond) // an old client, which comes only once
	case pending && request.InstanceID == nil:
		delete(g.pendingMembers, request.ID)
		g.add(now, request.ID, request, respond)
	default:
		return g.rejoin(now, request, respond)
	}
	return nil
}

// add takes a new member in. The partitions must be dealt again, to give it some.
func (g *group) add(now time.Time, id string, request JoinRequest, respond func(JoinResult, error)) {
	m := &member{}
	m.Identity = Identity{ID: id, InstanceID: request.InstanceID}
	g.members = append(g.members, m)
	g.protocolType = request.ProtocolType
	g.rebalance.newcomer = true // counts only if the initial delay is running already
	g.park(now, m, request, respond)
	g.prepareRebalance(now, events.Groups.Info("member-joined",
		"{member} joins group {group} from {host}; the client's reason: {reason}",
		"member", id, "group", g.id, "host", request.ClientHost, "reason", reason(request.Reason)))
}

// rejoin is a join from a member that the group already has.
func (g *group) rejoin(now time.Time, request JoinRequest, respond func(JoinResult, error)) error {
	m, err := g.find(request.Identity)
	if err != nil {
		return err
	}
	unchanged := sameProtocols(m.protocols, request.Protocols)
	g.park(now, m, request, respond)
	switch {
	case g.state == PreparingRebalance:
		g.maybeCompleteJoin(now)
	case unchanged && (g.state == CompletingRebalance || m != g.leader):
		// It only missed the response. The leader of a stable group is different:
		// joining is how it says that a topic has gained partitions.
		g.respondToJoin(m, g.joinResult(m), nil)
	default:
		g.prepareRebalance(now, events.Groups.Info("member-rejoined",
			"{member} asks group {group} for a new assignment; the client's reason: {reason}",
			"member", m.ID, "group", g.id, "reason", reason(request.Reason)))
	}
	return nil
}

// park keeps the request until completeJoin responds. One that was already waiting
// came over a connection that the client has given up.
func (g *group) park(now time.Time, m *member, request JoinRequest, respond func(JoinResult, error)) {
	g.failWaiting(m, kerr.RebalanceInProgress)
	m.update(request)
	m.lastHeartbeat = now
	m.awaitingJoin = respond
}

func (g *group) joinResult(m *member) JoinResult {
	result := JoinResult{
		MemberID: m.ID, Generation: g.generation,
		ProtocolType: g.protocolType, Protocol: g.protocol, Leader: g.leader.ID,
	}
	if m == g.leader {
		result.Members = g.describeMembers()
	}
	return result
}
