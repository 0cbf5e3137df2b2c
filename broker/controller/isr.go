package controller

import (
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/metadata"
)

// Proposal is a leader's request for a new ISR. Only the leader sees who keeps
// up, but only the controller elects, so the ISR counts once the controller has it.
type Proposal struct {
	TopicID   metadata.UUID
	Partition int32
	// The epochs of the state that the leader was looking at.
	LeaderEpoch    int32
	PartitionEpoch int32
	ISR            []int32
	// BrokerEpochs says which life of each member the leader saw catch up.
	BrokerEpochs map[int32]int64
}

// AlterISR commits a proposal if nothing has changed since the leader made it.
// This is what stops a deposed leader: it cannot drop the followers that have
// left it, so its high watermark cannot move and it can acknowledge nothing.
//
// In Kafka: ReplicationControlManager.alterPartition. Lab 12.
func (d *Decision) AlterISR(leader int32, brokerEpoch int64, proposal Proposal) error {
	if _, err := d.registration(leader, brokerEpoch); err != nil {
		return err
	}
	topic := d.Image.TopicByID(proposal.TopicID)
	if topic == nil {
		return kerr.UnknownTopicID
	}
	tp := metadata.TopicPartition{Topic: topic.Name, Partition: proposal.Partition}
	old, err := d.partition(tp)
	_, hasRepeats := repeated(proposal.ISR)
	switch {
	case err != nil:
		return err
	case proposal.LeaderEpoch != old.LeaderEpoch:
		return kerr.FencedLeaderEpoch
	case proposal.PartitionEpoch != old.PartitionEpoch:
		return kerr.InvalidUpdateVersion
	case leader != old.Leader || len(proposal.ISR) == 0 || hasRepeats || !containsAll(old.Replicas, proposal.ISR):
		return kerr.InvalidRequest
	}

	// A newcomer may have restarted, even with a blank disk, since it caught up.
	ineligible := func(id int32) bool {
		return !d.Image.Alive(id) || d.Image.Brokers[id].Epoch != proposal.BrokerEpochs[id]
	}
	if slices.ContainsFunc(without(proposal.ISR, old.ISR...), ineligible) {
		// The refusal uses up the partition epoch. Otherwise a delayed copy of
		// this proposal could succeed after the leader has stopped expecting it.
		old.PartitionEpoch++
		d.write(partitionRecord(tp, old))
		return kerr.IneligibleReplica
	}
	next := old
	next.ISR = proposal.ISR
	next = d.completeReassignment(tp, next)
	d.write(d.revise(tp, old, next, Clean)...)
	return nil
}
