package consumer

import (
	"maps"
	"time"
)

// The epochs by which a heartbeat joins or leaves. Any other is the member's own.
const (
	joining        = 0
	leaving        = -1
	leavingForABit = -2 // a static member, whose partitions are kept for its next process
)

// Request is a ConsumerGroupHeartbeat.
type Request struct {
	MemberID string // made up by the client, and new for each process
	Epoch    int32
	// Owned is what the member is reading. Like most of Changes, it is nil
	// when it is the same as in the last heartbeat.
	Owned Partitions
	Changes
}

// Response tells a member where it stands.
type Response struct {
	MemberID string
	Epoch    int32
	// Interval is when to send the next heartbeat. It is the broker's setting, not the client's.
	Interval time.Duration
	// Assignment is what the member may read, or nil if that has not changed.
	Assignment Partitions
}

// Heartbeat is all that a member ever asks: it joins, gets partitions, gives them up and
// leaves with this one request. It never waits for another member.
//
// The caller sends the response through WhenStored.
//
// In Kafka: GroupMetadataManager.consumerGroupHeartbeat. Lab 19.
func (g *Group) Heartbeat(now time.Time, request Request) (Response, error) {
	if request.Epoch == leaving || request.Epoch == leavingForABit {
		return g.leave(request)
	}
	m, err := g.admit(request) // finds or adds the member, and refuses a wrong epoch
	if err != nil {
		return Response{}, err
	}
	before := m.assigned

	g.update(now, m, request.Changes)  // 1. the group epoch
	g.updateTarget(now)                // 2. the assignment epoch
	g.reconcile(now, m, request.Owned) // 3. this member's epoch
	g.renewSession(now, m)

	response := Response{MemberID: m.ID, Epoch: m.epoch, Interval: g.settings().HeartbeatInterval}
	// A client that may have missed a response sends every field, and is told everything.
	if request.isFull() || !maps.Equal(before, m.assigned) {
		response.Assignment = m.assigned
	}
	return response, nil
}
