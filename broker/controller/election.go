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
	// Clean keeps a live leader, and replaces a dead one without losing a record.
	Clean Election = iota
	// Preferred also replaces a live leader, if the first replica is in sync.
	Preferred
	// Unclean does not wait for a better replica to return, and so may lose records.
	Unclean
)

// chooseLeader is the whole of an ordinary election. Nobody votes and nobody
// compares logs: every member of the ISR has every committed record, so any of
// them will do. The order that counts is the assignment's, not the ISR's.
//
// When the ISR has nobody left, the same is true of the ELR.
//
// In Kafka: PartitionChangeBuilder.electLeader. Labs 12 and 13.
func chooseLeader(state metadata.Partition, election Election, alive func(int32) bool) int32 {
	trusted := state.ISR
	if len(trusted) == 0 {
		trusted = state.ELR
	}
	candidates := only(state.Replicas, func(id int32) bool { return alive(id) && slices.Contains(trusted, id) })
	preferred := state.Replicas[0]
	switch {
	case election == Preferred && slices.Contains(candidates, preferred):
		return preferred
	case slices.Contains(candidates, state.Leader):
		return state.Leader
	case len(candidates) > 0:
		return candidates[0]
	}
	return metadata.NoLeader
}

// revise turns the state that a rule wants into the state to commit. Every change
// to an existing partition passes through here.
//
// In Kafka: PartitionChangeBuilder.build.
func (d *Decision) revise(tp metadata.TopicPartition, old, next metadata.Partition, election Election) []metadata.Record {
	settings := d.config.Topic(d.Image, tp.Topic)
	minISR := next.MinISR(settings.MinInSyncReplicas)
	next.ISR = only(next.ISR, d.Image.Alive)
	next.ELR = eligibleLeaders(old, next, minISR)

	next.Leader = chooseLeader(handOverForReassignment(next), election, d.Image.Alive)
	if next.Leader == metadata.NoLeader {
		unclean := election == Unclean || settings.UncleanLeaderElection
		next = d.electByLogs(tp, old, next, unclean)
	} else {
		d.explainElection(tp, old, next, election)
	}
	if next.Leader != metadata.NoLeader && len(next.ISR) == 0 {
		next.ISR = []int32{next.Leader}
		next.ELR = eligibleLeaders(next, next, minISR)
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
	return []metadata.Record{partitionRecord(tp, d.noteForRecovery(old, next))}
}

// reviseAll brings every partition in line with a change to a broker or a setting.
func (d *Decision) reviseAll(election Election) {
	var records []metadata.Record
	for tp, state := range d.Image.Partitions() {
		records = append(records, d.revise(tp, state, state, election)...)
	}
	d.write(records...)
}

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
	case election == Unclean && d.awaitsLiveReplica(tp, state):
		return ErrLogsNotReported
	case election == Unclean && len(d.usableReports(tp, state)) == 0:
		return kerr.EligibleLeadersNotAvailable
	}
	d.write(d.revise(tp, state, state, election)...)
	return nil
}

// RebalanceLeaders hands each partition back to its preferred leader. Without
// it a restarted broker would lead nothing, and the others would do its share.
//
// In Kafka: ReplicationControlManager.maybeBalancePartitionLeaders. Lab 15.
func (d *Decision) RebalanceLeaders() { d.reviseAll(Preferred) }

func (d *Decision) explainElection(tp metadata.TopicPartition, old, next metadata.Partition, election Election) {
	facts := []any{
		"partition", tp, "leader", next.Leader, "previous", old.Leader,
		"replicas", next.Replicas, "isr", next.ISR, "previous_isr", old.ISR, "elr", next.ELR,
	}
	switch {
	case next.Leader == old.Leader && slices.Equal(next.ISR, old.ISR):
	case next.Leader == old.Leader:
		d.say(events.Controller.Info("isr-changed", "the ISR of {partition} goes from {previous_isr} to {isr}", facts...))
	case len(next.ISR) == 0:
		d.say(events.Controller.Info("eligible-leader-elected",
			"broker {leader} leads {partition}: the ISR is empty, and it is the first of the assignment {replicas} that is alive "+
				"and in the ELR {elr}, whose members have every committed record", facts...))
	case election == Preferred:
		d.say(events.Controller.Info("preferred-leader-elected",
			"broker {leader} takes {partition} back from broker {previous}: it is first in the assignment {replicas} and in sync", facts...))
	default:
		d.say(events.Controller.Info("leader-elected",
			"broker {leader} leads {partition}: it is the first of the assignment {replicas} that is alive and in the ISR {isr}", facts...))
	}
}

func sameState(a, b metadata.Partition) bool {
	return a.Leader == b.Leader && slices.Equal(a.ISR, b.ISR) && slices.Equal(a.ELR, b.ELR) &&
		slices.Equal(a.Replicas, b.Replicas) && slices.Equal(a.Adding, b.Adding) && slices.Equal(a.Removing, b.Removing)
}
