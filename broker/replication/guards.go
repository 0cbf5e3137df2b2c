package replication

import (
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/metadata"
)

// checkFollower refuses a fetch from a broker that has no business following.
func (r *replica) checkFollower(id int32, leaderEpoch int32) error {
	if err := r.checkLeader(leaderEpoch); err != nil {
		return err
	}
	switch {
	case id != r.brokerID && slices.Contains(r.state.Replicas, id):
		return nil
	case leaderEpoch == anyEpoch:
		return kerr.NotLeaderForPartition
	}
	return kerr.UnknownLeaderEpoch // a reassignment that has yet to reach us
}

func (l *leadership) followerState(id int32) *followerState {
	if l.followers[id] == nil {
		l.followers[id] = &followerState{brokerEpoch: -1, logStartOffset: -1, logEndOffset: -1}
	}
	return l.followers[id]
}

// isFromEarlierLife spots a late fetch from a follower that has restarted since. It
// says nothing about what the follower has now. But a claim to an epoch that the
// controller never gave must not make the real follower look old.
func (r *replica) isFromEarlierLife(id int32, brokerEpoch int64) bool {
	return brokerEpoch < min(r.leading.followerState(id).brokerEpoch, r.image.Brokers[id].Epoch)
}

// confirmReassignment asks for the ISR as it is, which tells the controller that
// this leader has everything on its disk and the old replicas may go.
func (r *replica) confirmReassignment() {
	if r.mayAlterISR() && r.log.Failed() == nil && r.state.ReassignmentCaughtUp() {
		r.requestISR(slices.Clone(r.state.ISR))
	}
}

// mayAlterISR holds a new leader back during a reassignment, until it has flushed
// what it inherited: any AlterPartition may complete the move, and delete other copies.
func (r *replica) mayAlterISR() bool {
	if r.leading == nil || r.leading.pendingISR != nil {
		return false
	}
	unsynced := r.settings.FlushBeforeAck && r.log.RecoveryPoint() < r.leading.epochStartOffset
	return !r.state.Reassigning() || !unsynced || r.log.Failed() != nil
}

// leaveISR is for a leader whose log has failed. It is its fault that the followers
// cannot fetch, so it leaves, and one of them leads.
func (r *replica) leaveISR() {
	if len(r.state.ISR) > 1 {
		r.requestISR(slices.DeleteFunc(slices.Clone(r.state.ISR), func(id int32) bool { return id == r.brokerID }))
	}
}

// requestISR makes an ISR the pending one.
func (r *replica) requestISR(isr []int32) {
	slices.Sort(isr) // as Kafka's comes out; the order of an ISR means nothing
	r.leading.pendingISR = &pendingISR{isr: isr, brokerEpochs: map[int32]int64{}}
	for _, id := range isr {
		r.leading.pendingISR.brokerEpochs[id] = r.image.Brokers[id].Epoch
	}
}

// follows reports whether this replica should be fetching from that broker.
func (r *replica) follows(leader int32) bool {
	return r.state.Leader == leader && leader != r.brokerID && r.log.Failed() == nil
}

// checkReader refuses a fetch that this replica should not serve.
func (r *replica) checkReader(fetch *Fetch, leaderEpoch int32) error {
	switch {
	case fetch.FromFollower():
		return r.checkFollower(fetch.ReplicaID, leaderEpoch)
	case r.state.Leader == metadata.NoLeader:
		return kerr.NotLeaderForPartition
	case fetch.AnyReplica:
		return r.checkEpoch(leaderEpoch)
	}
	return r.checkLeader(leaderEpoch)
}

func (r *replica) hasUnsentISR() bool {
	return r.leading != nil && r.leading.pendingISR != nil && !r.leading.pendingISR.sent
}
