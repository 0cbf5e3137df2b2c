package consumer

import (
	"time"

	"glassbroker/broker/config"
	"glassbroker/broker/coordinator"
	"glassbroker/broker/metadata"
)

// Host is what a group needs from the coordinator around it.
type Host struct {
	Config *config.Broker
	Image  func() *metadata.Image
	Out    *coordinator.Outbox
}

// Group is the state machine of one group.
//
// In Kafka: ConsumerGroup. Lab 19.
type Group struct {
	Host
	ID string

	// epoch grows whenever the assignment may have to change.
	epoch int32
	// assignmentEpoch is the group epoch that the members' targets were worked out for.
	assignmentEpoch int32
	assignedAt      time.Time

	members map[string]*member // by member id
	static  map[string]*member // by group.instance.id
	// owners has every partition that some member may be reading.
	owners map[Partition]owner

	subscriptions subscriptions
	journal       journal
	wakeAt        time.Time // no member has an earlier deadline
}

// owner says who has a partition, and the member epoch in which it got it.
type owner struct {
	member *member
	since  int32
}

// member is one consumer. Its sets of partitions are replaced, and never changed in place.
//
// In Kafka: ConsumerGroupMember.
type member struct {
	Profile // what it has said about itself, such as its topics
	ID      string

	// epoch is the assignment epoch that this member has reached.
	epoch         int32
	previousEpoch int32
	state         MemberState

	target   Partitions // what it should have in the end
	assigned Partitions // what it may read now
	revoking Partitions // what it has been told to give up, and may still be reading

	lastHeartbeat time.Time
	sessionEnd    time.Time
	deadline      time.Time // for doing what it was told; zero if nothing is expected of it
}

// MemberState says what a member is waiting for.
type MemberState int8

// The states, with the numbers that they have in a record.
const (
	MemberStable MemberState = iota // it has its target
	Unrevoked                       // it must give up partitions
	Unreleased                      // it waits for partitions that another member has
)

// State is the state of a whole group, as the tools print it. No hand-over depends on it.
func (g *Group) State() string {
	if len(g.members) == 0 {
		return "Empty"
	}
	if g.epoch > g.assignmentEpoch {
		return "Assigning"
	}
	for _, m := range g.members {
		if !g.isReconciled(m) {
			return "Reconciling"
		}
	}
	return "Stable"
}

func (g *Group) isReconciled(m *member) bool {
	return m.state == MemberStable && m.epoch == g.assignmentEpoch
}
