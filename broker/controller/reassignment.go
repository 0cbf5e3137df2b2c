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
	if factor := len(old.Replicas) - len(old.Removing); !mayChangeFactor && len(target) != factor {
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

// completeReassignment lets the old replicas go once every target is in sync.
func (d *Decision) completeReassignment(tp metadata.TopicPartition, state metadata.Partition) metadata.Partition {
	target := without(state.Replicas, state.Removing...)
	if !state.Reassigning() || !containsAll(state.ISR, target) {
		return state
	}
	d.say(events.Controller.Info("reassignment-completed", "{partition} now lives on {replicas}: all of them are in sync",
		"partition", tp, "replicas", target))
	state.Replicas, state.ISR = target, without(state.ISR, state.Removing...)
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
	if len(next.ISR) == 0 && !d.config.Topic(d.Image, tp.Topic).UncleanLeaderElection {
		return wire.Errorf(kerr.InvalidReplicaAssignment,
			"Unable to revert partition assignment for %s:%d because it would require an unclean leader election.", tp.Topic, tp.Partition)
	}
	d.say(events.Controller.Info("reassignment-cancelled", "{partition} stays on {replicas}: its reassignment was cancelled",
		"partition", tp, "replicas", next.Replicas))
	d.write(d.revise(tp, old, next, Clean)...)
	return nil
}
