package groups

import (
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/config"
	"glassbroker/broker/coordinator"
)

// State is where a group is in the cycle that doc.go draws.
type State string

// The states, spelled as the tools print them.
const (
	Empty               State = "Empty"               // no members, though there may be commits
	PreparingRebalance  State = "PreparingRebalance"  // collecting JoinGroups
	CompletingRebalance State = "CompletingRebalance" // waiting for the leader's assignment
	Stable              State = "Stable"
	Dead                State = "Dead" // deleted, or moved to another coordinator
)

// group is the state machine of one group. It is told the time, and it puts
// whatever should happen outside it in the outbox.
//
// In Kafka: ClassicGroup.
type group struct {
	id     string
	config *config.Broker
	out    *coordinator.Outbox

	state State
	since time.Time // when it entered that state
	// generation counts rebalances. A request that carries another number comes
	// from a member whose partitions may belong to someone else by now.
	generation   int32
	protocolType string // "consumer", or "connect" for Kafka Connect
	protocol     string // the assignor, such as "range"
	// leader is the member that computes the assignment. It is a consumer, and has
	// nothing to do with the leader of a partition.
	leader  *member
	members []*member // oldest first
	// pendingMembers holds the ids that were handed out and not used yet, and when each lapses.
	pendingMembers map[string]time.Time
	rebalance      rebalance // the latest one
}

func (g *group) transitionTo(state State, now time.Time) {
	g.state = state
	g.since = now
}

// find returns the member that a request comes from.
func (g *group) find(who Identity) (*member, error) {
	m := g.first(func(m *member) bool { return m.ID == who.ID })
	if who.InstanceID != nil {
		m = g.staticMember(*who.InstanceID)
	}
	// A switch with no value is a chain of ifs, and the first case that holds is taken.
	switch {
	case m == nil:
		return nil, kerr.UnknownMemberID
	case m.ID != who.ID:
		// A newer process has taken over this group.instance.id.
		return nil, kerr.FencedInstanceID
	}
	return m, nil
}

// findCurrent is find for a request that is valid only in the present generation.
func (g *group) findCurrent(who Identity, generation int32) (*member, error) {
	m, err := g.find(who)
	if err == nil && generation != g.generation {
		return nil, kerr.IllegalGeneration
	}
	return m, err
}

// remove takes a member out. The caller decides what that means for the rest.
func (g *group) remove(m *member) {
	g.failWaiting(m, kerr.UnknownMemberID)
	g.members = slices.DeleteFunc(g.members, func(other *member) bool { return other == m })
	if g.leader == m {
		g.leader = nil
	}
}

// validateCommit is the fence. A member that was removed may still be working on
// old records, and its commit must not overwrite that of the new owner.
//
// In Kafka: ClassicGroup.validateOffsetCommit. Labs 8 and 9.
func (g *group) validateCommit(now time.Time, who Identity, generation int32) error {
	if generation < 0 && g.state == Empty {
		// A consumer that picks its own partitions, or --reset-offsets. Either
		// is welcome only while there is no member to disagree with.
		return nil
	}
	m, err := g.findCurrent(who, generation)
	if err != nil {
		return err
	}
	// PreparingRebalance is allowed: that is when members commit what they are
	// about to give up. After it, nobody knows yet what they own.
	if g.state == CompletingRebalance {
		return kerr.RebalanceInProgress
	}
	m.lastHeartbeat = now
	return nil
}
