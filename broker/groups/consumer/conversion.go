package consumer

import (
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/offsets"
	"glassbroker/broker/records"
)

// FromClassic returns a group in which each member of a classic one has what it had, and whose
// epoch is that one's generation. Its first record is the tombstone of the classic group.
//
// In Kafka: ConsumerGroup.fromClassicGroup. Lab 19.
func FromClassic(host Host, now time.Time, id string, generation int32, members []ClassicMember) (*Group, error) {
	g := NewGroup(host, id)
	if len(members) > 0 {
		g.epoch = max(generation, firstEpoch)
		g.assignmentEpoch = g.epoch
	}
	claims := map[*member]Partitions{}
	for _, classic := range members {
		changes, owned, err := classic.changes(g)
		if err != nil {
			return nil, err
		}
		assigned, err := g.readAssignment(classic)
		if err != nil {
			return nil, err
		}
		m := &member{Profile: Profile{}.with(changes), ID: classic.ID, epoch: generation, previousEpoch: generation}
		g.enrol(m)
		m.assigned = g.claim(m, assigned)
		m.target = m.assigned
		claims[m] = owned
	}
	// In the middle of a rebalance, a cooperative member may be reading more than its last assignment.
	for _, m := range g.sortedMembers() {
		m.revoking = g.claim(m, claims[m])
		if len(m.revoking) > 0 {
			m.state = Unrevoked
		}
		g.renewSession(now, m)
	}
	g.journal.add(offsets.Encode(offsets.Record{Kind: offsets.MembershipKind, Group: id})...)
	if len(members) > 0 {
		g.storeAll()
	}
	return g, nil
}

func (g *Group) readAssignment(classic ClassicMember) (Partitions, error) {
	assigned := NewPartitions()
	if len(classic.Assignment) == 0 {
		return assigned, nil
	}
	var assignment kmsg.ConsumerMemberAssignment
	if err := assignment.ReadFrom(classic.Assignment); err != nil {
		return nil, fmt.Errorf("the assignment of %s is not a consumer's", classic.ID)
	}
	if len(assignment.UserData) > 0 {
		return nil, fmt.Errorf("the assignment of %s has data from a custom assignor, which would be lost", classic.ID)
	}
	for _, topic := range assignment.Topics {
		g.addNamed(assigned, topic.Topic, topic.Partitions)
	}
	return assigned, nil
}

// claim makes a member the owner of those partitions that have none, and returns them.
func (g *Group) claim(m *member, partitions Partitions) Partitions {
	free := partitions.filter(func(p Partition) bool { return g.owners[p].member == nil })
	for p := range free {
		g.owners[p] = owner{member: m, since: m.epoch}
	}
	return free
}

// OnlyClassic reports whether there are members, and all of them speak the classic protocol.
func (g *Group) OnlyClassic() bool {
	for _, m := range g.members {
		if m.Classic == nil {
			return false
		}
	}
	return len(g.members) > 0
}

// ToClassic returns a group that is OnlyClassic as a classic group needs it. The generation is
// the assignment epoch, so a member that had reached that can still commit.
func (g *Group) ToClassic() (generation int32, members []ClassicMember) {
	for _, m := range g.sortedMembers() {
		members = append(members, ClassicMember{
			ID: m.ID, InstanceID: m.InstanceID, ClientID: m.ClientID, ClientHost: m.ClientHost,
			RebalanceTimeout: m.RebalanceTimeout, Classic: *m.Classic, Assignment: g.classicAssignment(m),
		})
	}
	return g.assignmentEpoch, members
}

// Dissolve ends the group. It writes the tombstones of all its records at once, with
// those of whatever takes its place behind them.
func (g *Group) Dissolve(successor ...records.Record) {
	for _, m := range g.sortedMembers() {
		g.forget(m)
	}
	g.eraseUnusedMatches()
	g.erase(TargetEpochKind, "")
	g.erase(GroupKind, "")
	g.writeLast(successor)
}
