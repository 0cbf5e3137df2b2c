package controller

import (
	"slices"

	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
)

// Reassign starts moving a partition to the target brokers. No data is moved
// here. The newcomers simply become followers, and the old replicas stay until
// the newcomers are in the ISR, so there are never fewer copies than before.
//
// In Kafka: ReplicationControlManager.changePartitionReassignment, and KIP-455. Lab 12.
func (d *Decision) Reassign(tp metadata.TopicPartition, target []int32, mayChangeFactor bool) error {
	old, err := d.checkReassignment(tp, target, mayChangeFactor)
	if err != nil {
		return err
	}
	newcomers := without(target, old.Replicas...)
	next := old // a copy: assigning a struct copies it
	// An unfinished move's newcomers are still newcomers, or a cancel would keep them.
	next.Adding = sorted(slices.Concat(old.Adding, newcomers))
	next.Removing = sorted(without(old.Replicas, target...))
	next.Replicas = slices.Concat(target, next.Removing)
	if sameState(old, next) {
		return nil
	}
	if err := d.makeRoom(newcomers); err != nil {
		return err
	}
	d.say(events.Controller.Info("reassignment-started", "{partition} starts moving from {replicas} to {target}",
		"partition", tp, "replicas", old.Replicas, "target", target))
	d.addRecords(d.revise(tp, old, next, Clean)...)
	return nil
}

// handOverForReassignment moves the leadership off a replica that is about to go.
func handOverForReassignment(state metadata.Partition) metadata.Partition {
	if state.ReassignmentCaughtUp() && slices.Contains(state.Removing, state.Leader) {
		state.Leader = state.Replicas[0]
	}
	return state
}

// completeReassignment lets the old replicas go once every target is in sync.
//
// They then delete their copies. But only a leader flushes, so if one of them has been
// the leader, the others may have its records only in memory. The move therefore ends
// in two steps. A replica that stays becomes the leader, and flushes its log. Then it
// sends an AlterPartition (confirmReassignment), and that brings us here.
func (d *Decision) completeReassignment(tp metadata.TopicPartition, state metadata.Partition) metadata.Partition {
	leaderStays := slices.Contains(state.Target(), state.Leader)
	if !state.ReassignmentCaughtUp() || !leaderStays {
		return state
	}
	d.say(events.Controller.Info("reassignment-completed", "{partition} now lives on {replicas}: all of them are in sync",
		"partition", tp, "replicas", state.Target()))
	state.Replicas = state.Target()
	state.ISR = without(state.ISR, state.Removing...)
	state.Adding = nil
	state.Removing = nil
	return state
}
