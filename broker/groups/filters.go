package groups

import (
	"slices"
	"time"
)

// first returns the oldest member that matches, or nil.
func (g *group) first(matches func(*member) bool) *member {
	if i := slices.IndexFunc(g.members, matches); i >= 0 {
		return g.members[i]
	}
	return nil
}

// all returns the members that match, in a list of their own.
func (g *group) all(matches func(*member) bool) []*member {
	return slices.DeleteFunc(slices.Clone(g.members), func(m *member) bool { return !matches(m) })
}

func (g *group) staticMember(instanceID string) *member {
	return g.first(func(m *member) bool { return m.InstanceID != nil && *m.InstanceID == instanceID })
}

// ids names members in an event.
func ids(members []*member) []string {
	var names []string
	for _, m := range members {
		names = append(names, m.ID)
	}
	return names
}

// never is the deadline that is not set.
var never time.Time

func due(deadline, now time.Time) bool { return !deadline.IsZero() && !now.Before(deadline) }

func earliest(a, b time.Time) time.Time {
	if a.IsZero() || due(b, a) {
		return b
	}
	return a
}

// findLeaver is find, except that an operator may name a static member by its
// instance id alone.
func (g *group) findLeaver(who Identity) (*member, error) {
	if who.ID == "" && who.InstanceID != nil && g.staticMember(*who.InstanceID) != nil {
		return g.staticMember(*who.InstanceID), nil
	}
	return g.find(who)
}

// nextTick is the first moment at which tick could have something to do.
func (g *group) nextTick() time.Time {
	next := earliest(g.rebalance.deadline, g.rebalance.explainAt)
	for _, m := range g.members {
		next = earliest(next, m.sessionEnd())
	}
	for _, lapses := range g.pendingMembers {
		next = earliest(next, lapses)
	}
	return next
}
