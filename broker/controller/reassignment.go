package controller

import (
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
	"glassbroker/broker/wire"
)

// Reassign starts moving a partition to the target brokers. No data is moved
// here. The newcomers simply become followers, and the old replicas stay until
// the newcomers are in the ISR, so there are never fewer copies than before.
//
// In Kafka: ReplicationControlManager.changePartitionReassignment. Lab 12.
func (d *Decision) Reassign(tp metadata.TopicPartition, target []int32, mayChangeFactor bool) error {
	old, err := d.partition(tp)
	if err != nil {
		return err
	}
	if err := d.checkAssignment(target); err != nil {
		return err
	}
	if factor := len(old.Target()); !mayChangeFactor && len(target) != factor {
		return wire.Errorf(kerr.InvalidReplicationFactor, "The replication factor is changed from %d to %d", factor, len(target))
	}
	// An unfinished move's newcomers are still newcomers, or a cancel would keep them.
	next, newcomers := old, without(target, old.Replicas...)
	next.Adding = slices.Sorted(slices.Values(slices.Concat(old.Adding, newcomers)))
	next.Removing = slices.Sorted(slices.Values(without(old.Replicas, target...)))
	next.Replicas = slices.Concat(target, next.Removing)
	if sameState(old, next) {
		return nil
	}
	if err := d.makeRoom(newcomers); err != nil {
		return err
	}
	d.say(events.Controller.Info("reassignment-started", "{partition} starts moving from {replicas} to {target}",
		"partition", tp, "replicas", old.Replicas, "target", target))
	d.write(d.revise(tp, old, next, Clean)...)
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
// They delete their copies, and a past leader's may be the only one that is on a
// disk and not just in a page cache. So this happens only at the request of a
// leader that stays, which asks once it has flushed its own.
func (d *Decision) completeReassignment(tp metadata.TopicPartition, state metadata.Partition) metadata.Partition {
	leaderStays := slices.Contains(state.Target(), state.Leader)
	if !state.ReassignmentCaughtUp() || !leaderStays {
		return state
	}
	d.say(events.Controller.Info("reassignment-completed", "{partition} now lives on {replicas}: all of them are in sync",
		"partition", tp, "replicas", state.Target()))
	state.Replicas = state.Target()
	state.ISR = without(state.ISR, state.Removing...)
	state.Adding, state.Removing = nil, nil
	return state
}

// CancelReassignment drops the replicas that a reassignment was adding.
func (d *Decision) CancelReassignment(tp metadata.TopicPartition) error {
	old, err := d.partition(tp)
	if err != nil {
		return err
	}
	if !old.Reassigning() {
		return kerr.NoReassignmentInProgress
	}
	next := old
	next.Replicas, next.ISR = without(old.Replicas, old.Adding...), without(old.ISR, old.Adding...)
	next.Adding, next.Removing = nil, nil
	// The newcomers will delete their copies, so an old replica must be in sync. One
	// in the ELR will not do: it may be away because of a power cut, and have less.
	losesRecords := len(next.ISR) == 0 && len(old.Adding) > 0
	if losesRecords && !d.config.Topic(d.Image, tp.Topic).UncleanLeaderElection {
		return wire.Errorf(kerr.InvalidReplicaAssignment,
			"Unable to revert partition assignment for %s:%d because it would require an unclean leader election.", tp.Topic, tp.Partition)
	}
	d.say(events.Controller.Info("reassignment-cancelled", "{partition} stays on {replicas}: its reassignment was cancelled",
		"partition", tp, "replicas", next.Replicas))
	d.write(d.revise(tp, old, next, Clean)...)
	return nil
}
