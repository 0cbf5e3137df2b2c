package controller

import (
	"slices"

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
	// only is a filter: stream().filter(...).toList() in Java.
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
		next.ISR = []int32{next.Leader} // it came from outside the ISR, and the others must catch up with it
		next.ELR = eligibleLeaders(next, next, minISR)
	}
	if sameState(old, next) {
		return nil
	}

	// A new leader gets a new epoch. So does an old one when a replica is removed: that
	// replica deletes its copy, and the leader must forget how far it had come.
	if next.Leader != old.Leader || !containsAll(next.Replicas, old.Replicas) {
		next.LeaderEpoch++
	}
	next.PartitionEpoch++
	next = d.noteForRecovery(old, next) // fills in the three fields that begin with Last
	return []metadata.Record{partitionRecord(tp, next)}
}

// reviseAll brings every partition in line with a change to a broker or a setting.
func (d *Decision) reviseAll(election Election) {
	var records []metadata.Record
	for tp, state := range d.Image.Partitions() {
		records = append(records, d.revise(tp, state, state, election)...)
	}
	d.addRecords(records...)
}

// RebalanceLeaders hands each partition back to its preferred leader. Without
// it a restarted broker would lead nothing, and the others would do its share.
//
// In Kafka: ReplicationControlManager.maybeBalancePartitionLeaders. Lab 15.
func (d *Decision) RebalanceLeaders() { d.reviseAll(Preferred) }
