package controller

import (
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/metadata"
)

// ISRChange is a leader's request for a new ISR. Only the leader sees who keeps
// up, but only the controller elects, so the ISR counts once the controller has it.
type ISRChange struct {
	TopicID   metadata.UUID
	Partition int32
	// The epochs of the state that the leader was looking at.
	LeaderEpoch    int32
	PartitionEpoch int32
	ISR            []int32
	// BrokerEpochs says which life of each member the leader saw catch up.
	BrokerEpochs map[int32]int64
}

// AlterPartition commits a new ISR if nothing has changed since the leader asked.
// This is what stops a deposed leader: it cannot drop the followers that have
// left it, so its high watermark cannot move and it can acknowledge nothing.
//
// In Kafka: ReplicationControlManager.alterPartition, KIP-497 and KIP-903. Lab 12.
func (d *Decision) AlterPartition(leader int32, brokerEpoch int64, change ISRChange) error {
	_, err := d.registration(leader, brokerEpoch)
	if err != nil {
		return err
	}
	tp, old, err := d.partitionByID(change.TopicID, change.Partition)
	switch {
	case err != nil:
		return err
	case change.LeaderEpoch != old.LeaderEpoch:
		return kerr.FencedLeaderEpoch
	case change.PartitionEpoch != old.PartitionEpoch:
		return kerr.InvalidUpdateVersion
	case leader != old.Leader || !isSetOf(change.ISR, old.Replicas):
		return kerr.InvalidRequest
	}

	// A newcomer may have restarted, even with a blank disk, since it caught up.
	ineligible := func(id int32) bool {
		return !d.Image.Alive(id) || d.Image.Brokers[id].Epoch != change.BrokerEpochs[id]
	}
	if slices.ContainsFunc(without(change.ISR, old.ISR...), ineligible) {
		// The refusal uses up the partition epoch. Otherwise a delayed copy of
		// this change could succeed after the leader has stopped expecting it.
		old.PartitionEpoch++
		d.addRecords(partitionRecord(tp, old))
		return kerr.IneligibleReplica
	}
	next := old
	next.ISR = change.ISR
	next = d.completeReassignment(tp, next)
	d.addRecords(d.revise(tp, old, next, Clean)...)
	return nil
}
