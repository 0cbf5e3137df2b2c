package consumer

import (
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/events"
	"glassbroker/broker/wire"
)

// firstEpoch is that of a group with no history. A member's epoch 0 means "I am joining",
// so even a member that comes before the first target needs a higher one.
const firstEpoch = 1

// NewGroup returns a group that has never had a member.
func NewGroup(host Host, id string) *Group {
	return &Group{
		Host: host, ID: id, epoch: firstEpoch, assignmentEpoch: firstEpoch,
		members: map[string]*member{}, static: map[string]*member{}, owners: map[Partition]owner{},
		subscriptions: newSubscriptions(),
	}
}

// admit returns the member that a heartbeat is from.
func (g *Group) admit(request Request) (*member, error) {
	if request.Epoch == joining {
		return g.join(request.MemberID, request.InstanceID, false)
	}
	m, err := g.find(request.MemberID, request.InstanceID)
	if err != nil || request.Epoch == m.epoch {
		return m, err
	}
	// The response that had the new epoch may have been lost. That is harmless
	// if the member reads nothing that it should not.
	if request.Epoch == m.previousEpoch && request.Owned != nil && len(request.Owned.without(m.assigned)) == 0 {
		return m, nil
	}
	g.Out.Say(events.Groups.Warn("consumer-fenced",
		"{member} of group {group} must give up everything and join again: it sent member epoch {sent}, and is in {epoch}",
		"member", m.ID, "group", g.ID, "sent", request.Epoch, "epoch", m.epoch))
	return nil, wire.Errorf(kerr.FencedMemberEpoch,
		"The member sent epoch %d, and is in epoch %d. It must give up all its partitions and join again.", request.Epoch, m.epoch)
}

func (g *Group) find(id string, instanceID *string) (*member, error) {
	m := g.members[id]
	if instanceID != nil {
		m = g.static[*instanceID]
	}
	switch {
	case m == nil:
		return nil, wire.Errorf(kerr.UnknownMemberID, "Member %s is not a member of group %s.", id, g.ID)
	case m.ID != id:
		return nil, wire.Errorf(kerr.FencedInstanceID, "Member %s has taken over instance id %s from %s.", m.ID, *instanceID, id)
	}
	return m, nil
}

// join adds a member, unless it is here already: one that was fenced comes again with the same id.
func (g *Group) join(id string, instanceID *string, classic bool) (*member, error) {
	m := g.members[id]
	var holder *member
	if instanceID != nil {
		holder = g.static[*instanceID]
	}
	switch {
	case holder != nil && m != nil && m != holder:
		return nil, wire.Errorf(kerr.FencedInstanceID, "Instance id %s belongs to member %s.", *instanceID, holder.ID)
	case holder != nil && (classic || holder.Classic != nil || holder.epoch == leavingForABit):
		return g.replace(holder, id), nil
	case holder != nil:
		return nil, g.refuseSecondProcess(holder, id)
	case m != nil:
		return m, nil
	case len(g.members) >= g.Config.ConsumerGroupMaxSize:
		return nil, wire.Errorf(kerr.GroupMaxSizeReached, "The group has the %d members that it may have.", len(g.members))
	}
	m = &member{ID: id, assigned: NewPartitions(), Profile: Profile{RebalanceTimeout: -time.Millisecond}}
	g.members[id] = m
	return m, nil
}

// refuseSecondProcess is the reverse of the classic protocol, where the newer process wins.
func (g *Group) refuseSecondProcess(holder *member, id string) error {
	g.Out.Say(events.Groups.Warn("instance-unreleased",
		"{member} cannot join group {group}: {holder} has group.instance.id {instance} until it closes or its session ends",
		"member", id, "group", g.ID, "holder", holder.ID, "instance", *holder.InstanceID))
	return wire.Errorf(kerr.UnreleasedInstanceID, "Member %s still has instance id %s.", holder.ID, *holder.InstanceID)
}

// keepPlace lets a static member close without a rebalance. Its partitions are not read
// until its next process comes, or its session ends.
func (g *Group) keepPlace(m *member) {
	g.release(m, m.revoking)
	m.epoch = leavingForABit
	g.setOwner(m)
	g.storeCurrent(m)
	g.Out.Say(events.Groups.Info("static-consumer-away",
		"{member} of group {group} has closed, and {partitions} wait for group.instance.id {instance} until its session ends",
		"member", m.ID, "group", g.ID, "partitions", g.names(m.assigned), "instance", *m.InstanceID))
}

// replace gives a static member's place to its new process. The group epoch does not move.
func (g *Group) replace(old *member, id string) *member {
	g.forget(old)
	m := &member{Profile: old.Profile, ID: id, state: old.state, target: old.target, assigned: old.assigned}
	g.enrol(m)
	g.setOwner(m)
	g.storeMember(m)
	g.storeTarget(m)
	g.storeCurrent(m)
	g.Out.Say(events.Groups.Info("static-member-replaced",
		"{member} takes over group.instance.id {instance} in group {group} from {previous}",
		"member", m.ID, "instance", *m.InstanceID, "group", g.ID, "previous", old.ID))
	return m
}

// setOwner counts a member's partitions as its own from before any epoch that it can have.
func (g *Group) setOwner(m *member) {
	for p := range m.assigned {
		g.owners[p] = owner{member: m}
	}
}

// enrol enters a member in every list but that of the owners.
func (g *Group) enrol(m *member) {
	g.members[m.ID] = m
	if m.InstanceID != nil {
		g.static[*m.InstanceID] = m
	}
	g.subscriptions.count(m.Profile, +1)
}

// withdraw is the reverse of enrol.
func (g *Group) withdraw(m *member) {
	delete(g.members, m.ID)
	if m.InstanceID != nil {
		delete(g.static, *m.InstanceID)
	}
	g.subscriptions.count(m.Profile, -1)
}

// forget removes every trace of a member, from the log too.
func (g *Group) forget(m *member) {
	g.withdraw(m)
	for p := range m.assigned.with(m.revoking) {
		delete(g.owners, p)
	}
	g.eraseMember(m)
}

func (g *Group) sortedMembers() (members []*member) {
	for _, id := range sortedKeys(g.members) {
		members = append(members, g.members[id])
	}
	return members
}

func (g *Group) sessionTimeout(m *member) time.Duration {
	if m.Classic != nil {
		return m.Classic.SessionTimeout
	}
	return g.settings().SessionTimeout
}

// NextTick is the first moment at which Tick could have something to do, or the zero time.
func (g *Group) NextTick() time.Time { return g.wakeAt }

func (g *Group) wakeBy(deadline time.Time) {
	if g.wakeAt.IsZero() || due(deadline, g.wakeAt) {
		g.wakeAt = deadline
	}
}

func due(deadline, now time.Time) bool { return !deadline.IsZero() && !now.Before(deadline) }
