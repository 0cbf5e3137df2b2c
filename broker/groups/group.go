package groups

import (
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/config"
	"glassbroker/broker/events"
	"glassbroker/broker/offsets"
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
type group struct {
	id      string
	config  *config.Broker
	commits *offsets.Table // shared with the other groups of its partition
	out     *outbox

	state State
	since time.Time // when it entered that state
	// generation counts rebalances. A request that carries another number comes
	// from a member whose partitions may belong to someone else by now.
	generation   int32
	protocolType string    // "consumer", or "connect" for Kafka Connect
	protocol     string    // the assignor, such as "range"
	leader       *member   // the member that computes the assignment
	members      []*member // oldest first
	// invited holds the ids that were handed out and not used yet, and when each lapses.
	invited map[string]time.Time

	round round // the latest rebalance
}

func newGroup(now time.Time, id string, cfg *config.Broker, commits *offsets.Table, out *outbox) *group {
	return &group{id: id, config: cfg, commits: commits, out: out, state: Empty, since: now, invited: map[string]time.Time{}}
}

// outbox is what a step of the state machine wants done.
type outbox struct {
	events  []events.Event
	replies []func()
	writes  []write
}

// write is one batch for __consumer_offsets. Its outcome is the state machine's
// next step: then is called once the batch is replicated, or has failed.
type write struct {
	group   *group
	records []offsets.Record
	then    func(now time.Time, err error)
}

func (g *group) say(event events.Event) { g.out.events = append(g.out.events, event) }

func (g *group) reply(send func()) { g.out.replies = append(g.out.replies, send) }

func (g *group) write(records []offsets.Record, then func(now time.Time, err error)) {
	g.out.writes = append(g.out.writes, write{g, records, then})
}

// replyWhenStored holds an answer back until what this step wrote is replicated.
func (g *group) replyWhenStored(send func(error)) {
	if len(g.out.writes) == 0 {
		g.reply(func() { send(nil) })
		return
	}
	last := &g.out.writes[len(g.out.writes)-1]
	then := last.then
	last.then = func(now time.Time, err error) {
		then(now, err)
		g.reply(func() { send(err) })
	}
}

func (g *group) enter(state State, now time.Time) { g.state, g.since = state, now }

// find returns the member that a request comes from.
func (g *group) find(who Identity) (*member, error) {
	m := g.first(func(m *member) bool { return m.ID == who.ID })
	if who.InstanceID != nil {
		m = g.static(*who.InstanceID)
	}
	switch {
	case m == nil:
		return nil, kerr.UnknownMemberID
	case m.ID != who.ID:
		// A newer process has taken over this group.instance.id.
		return nil, kerr.FencedInstanceID
	}
	return m, nil
}

// current is find for a request that is valid only in the present generation.
func (g *group) current(who Identity, generation int32) (*member, error) {
	m, err := g.find(who)
	if err == nil && generation != g.generation {
		return nil, kerr.IllegalGeneration
	}
	return m, err
}

func (g *group) first(matches func(*member) bool) *member {
	if i := slices.IndexFunc(g.members, matches); i >= 0 {
		return g.members[i]
	}
	return nil
}

func (g *group) all(matches func(*member) bool) []*member {
	return slices.DeleteFunc(slices.Clone(g.members), func(m *member) bool { return !matches(m) })
}

// remove takes a member out. The caller decides what that means for the rest.
func (g *group) remove(m *member) {
	g.refuse(m, kerr.UnknownMemberID)
	g.members = slices.DeleteFunc(g.members, func(other *member) bool { return other == m })
	if g.leader == m {
		g.leader = nil
	}
}

// die ends the group on this broker, and leaves no request waiting.
func (g *group) die(now time.Time) {
	for _, m := range g.members {
		g.refuse(m, kerr.NotCoordinator)
	}
	g.members, g.invited, g.round = nil, nil, round{}
	g.enter(Dead, now)
}
