package controller

import (
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
)

// Election says how far the controller may go in choosing a leader.
type Election int

const (
	// Clean keeps a live leader, and replaces a dead one from the ISR.
	Clean Election = iota
	// Preferred also replaces a live leader, if the first replica is in sync.
	Preferred
	// Unclean goes outside the ISR when it must, and so may lose records.
	Unclean
)

// chooseLeader is the whole of a leader election. Nobody votes and nobody
// compares logs: every member of the ISR has every committed record, so any of
// them will do. The order that counts is the assignment's, not the ISR's.
//
// In Kafka: PartitionChangeBuilder.electLeader. Labs 12 and 13.
func chooseLeader(state metadata.Partition, election Election, alive func(int32) bool) int32 {
	running := only(state.Replicas, alive)
	inSync := only(running, func(id int32) bool { return slices.Contains(state.ISR, id) })
	switch {
	case election == Preferred && slices.Contains(inSync, state.Replicas[0]):
		return state.Replicas[0]
	case slices.Contains(inSync, state.Leader):
		return state.Leader
	case len(inSync) > 0:
		return inSync[0]
	case election == Unclean && len(running) > 0:
		return running[0]
	}
	return metadata.NoLeader
}

// revise turns the state that a rule wants into the state to commit: it ends a
// reassignment that is complete, finds a leader, and raises the epochs. Every
// change to an existing partition passes through here.
func (d *Decision) revise(tp metadata.TopicPartition, old, next metadata.Partition, election Election) []metadata.Record {
	next = d.completeReassignment(tp, next)
	next.Leader = chooseLeader(next, election, d.Image.Alive)
	if next.Leader == metadata.NoLeader && d.config.Topic(d.Image, tp.Topic).UncleanLeaderElection {
		next.Leader = chooseLeader(next, Unclean, d.Image.Alive)
	}
	d.explain(tp, old, next, election)
	if next.Leader != metadata.NoLeader && !slices.Contains(next.ISR, next.Leader) {
		next.ISR = []int32{next.Leader} // whatever it has is the truth from now on
	}
	if sameState(old, next) {
		return nil
	}
	// A removed replica deletes its copy. A new epoch makes the leader forget
	// how far that copy had come, in case the replica is ever added again.
	if next.Leader != old.Leader || !containsAll(next.Replicas, old.Replicas) {
		next.LeaderEpoch++
	}
	next.PartitionEpoch++
	return []metadata.Record{partitionRecord(tp, next)}
}

// reviseAll gives every partition the ISR that isr returns, and a leader.
func (d *Decision) reviseAll(isr func(metadata.TopicPartition, metadata.Partition) []int32) {
	var records []metadata.Record
	for tp, old := range d.Image.Partitions() {
		next := old
		next.ISR = isr(tp, old)
		records = append(records, d.revise(tp, old, next, Clean)...)
	}
	d.write(records...)
}

func keepISR(_ metadata.TopicPartition, state metadata.Partition) []int32 { return state.ISR }

// Elect holds the election that an operator asked for.
func (d *Decision) Elect(tp metadata.TopicPartition, election Election) error {
	state, err := d.partition(tp)
	switch {
	case err != nil:
		return err
	case election == Preferred && state.Leader == state.Replicas[0],
		election == Unclean && state.Leader != metadata.NoLeader:
		return kerr.ElectionNotNeeded
	case election == Preferred && chooseLeader(state, Preferred, d.Image.Alive) != state.Replicas[0]:
		return kerr.PreferredLeaderNotAvailable
	case chooseLeader(state, election, d.Image.Alive) == metadata.NoLeader:
		return kerr.EligibleLeadersNotAvailable
	}
	d.write(d.revise(tp, state, state, election)...)
	return nil
}

// RebalanceLeaders hands each partition back to its preferred leader. Without
// it a restarted broker would lead nothing, and the others would do its share.
//
// In Kafka: ReplicationControlManager.maybeBalancePartitionLeaders. Lab 15.
func (d *Decision) RebalanceLeaders() {
	var records []metadata.Record
	for tp, state := range d.Image.Partitions() {
		records = append(records, d.revise(tp, state, state, Preferred)...)
	}
	d.write(records...)
}

func (d *Decision) explain(tp metadata.TopicPartition, old, next metadata.Partition, election Election) {
	facts := []any{
		"partition", tp, "leader", next.Leader, "previous", old.Leader,
		"replicas", next.Replicas, "isr", next.ISR, "previous_isr", old.ISR,
	}
	switch {
	case next.Leader == old.Leader && slices.Equal(next.ISR, old.ISR):
	case next.Leader == old.Leader:
		d.say(events.Controller.Info("isr-changed", "the ISR of {partition} goes from {previous_isr} to {isr}", facts...))
	case next.Leader == metadata.NoLeader:
		d.say(events.Controller.Warn("partition-offline",
			"{partition} has no leader: nobody in its ISR {isr} is alive, and any other replica may lack committed records", facts...))
	case !slices.Contains(next.ISR, next.Leader):
		d.say(events.Controller.Warn("unclean-leader-elected",
			"broker {leader} leads {partition} from outside the ISR {isr}: every record that only those brokers had "+
				"is given up, acknowledged or not", facts...))
	case election == Preferred:
		d.say(events.Controller.Info("preferred-leader-elected",
			"broker {leader} takes {partition} back from broker {previous}: it is first in the assignment {replicas} and in sync", facts...))
	default:
		d.say(events.Controller.Info("leader-elected",
			"broker {leader} leads {partition}: it is the first of the assignment {replicas} that is alive and in the ISR {isr}", facts...))
	}
}

func sameState(a, b metadata.Partition) bool {
	return a.Leader == b.Leader && slices.Equal(a.ISR, b.ISR) && slices.Equal(a.Replicas, b.Replicas) &&
		slices.Equal(a.Adding, b.Adding) && slices.Equal(a.Removing, b.Removing)
}
