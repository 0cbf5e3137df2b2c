package consumer

import "time"

// Description is a group as the tools see it.
type Description struct {
	State                  string
	Epoch, AssignmentEpoch int32
	Assignor               string
	Members                []MemberDescription
}

// MemberDescription is one member of it.
type MemberDescription struct {
	Profile
	ID                         string
	Epoch                      int32
	State                      MemberState
	Target, Assigned, Revoking Partitions
	Owned                      Partitions // Assigned and Revoking together
	LastHeartbeat              time.Time
	// When it will be removed if it is not heard from, and if it does not do what it was told.
	SessionEnd, Deadline time.Time
}

// Describe serves ConsumerGroupDescribe.
func (g *Group) Describe() Description {
	description := Description{State: g.State(), Epoch: g.epoch, AssignmentEpoch: g.assignmentEpoch, Assignor: g.chooseAssignor()}
	for _, m := range g.sortedMembers() {
		description.Members = append(description.Members, MemberDescription{
			Profile: m.Profile, ID: m.ID, Epoch: m.epoch, State: m.state, Target: m.target, Assigned: m.assigned, Revoking: m.revoking,
			Owned: m.assigned.with(m.revoking), LastHeartbeat: m.lastHeartbeat, SessionEnd: m.sessionEnd, Deadline: m.deadline,
		})
	}
	return description
}

// MemberIDs returns the ids in order.
func (g *Group) MemberIDs() []string { return sortedKeys(g.members) }

// Size is the number of members.
func (g *Group) Size() int { return len(g.members) }

// Epoch is the group epoch.
func (g *Group) Epoch() int32 { return g.epoch }
