package controller

import (
	"maps"
	"slices"

	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
)

// electByLogs is for a partition with nobody alive in its ISR or its ELR.
//
// If the ELR has a member, that broker is known to have everything, and the
// partition waits for it. If not, every copy is in doubt: a power cut may have
// shortened any of them. Then the replicas say how much they have, and the best
// log leads. An unclean election does the same among those that are here now.
//
// Say that the power fails on all three brokers. Each comes back with no proof of a
// clean shutdown, and so leaves the ELR. With their heartbeats they report how their
// logs end: 1 at offset 90 in epoch 4, 2 at offset 100 in epoch 4, and 3 at offset 120
// in epoch 3. Broker 2 leads. A later epoch beats a longer log, since the leader of
// epoch 4 did without whatever 3 has beyond, so that was never committed.
//
// Kafka does not compare logs. It elects the last known leader, whatever that has
// left, and in an unclean election the first replica that is alive. Lab 13.
func (d *Decision) electByLogs(tp metadata.TopicPartition, old, next metadata.Partition, unclean bool) metadata.Partition {
	if old.Leader != metadata.NoLeader {
		d.say(events.Controller.Warn("partition-offline",
			"{partition} has no leader: its ISR is empty, nobody in its ELR {elr} is unfenced, and any other replica may lack committed records",
			"partition", tp, "elr", next.ELR))
		return next // the logs can be compared only once nobody is writing to them
	}
	reports := d.usableReports(tp, next) // from the latest heartbeat of each live replica
	if len(reports) == 0 || d.awaitsLiveReplica(tp, next) {
		return next // a live replica has yet to report, and its next heartbeat will
	}
	leader := bestLog(next.Replicas, reports)
	facts := []any{"partition", tp, "leader", leader, "logs", describeLogs(reports), "elr", next.ELR}
	switch {
	case d.nothingCanBeLost(tp, next, reports): // the ELR is empty, and no absent replica can have more
		d.say(events.Controller.Info("best-log-elected",
			"broker {leader} leads {partition}: no replica was known to have every committed record, and it has the best log of {logs}", facts...))
	case unclean:
		d.say(events.Controller.Warn("unclean-leader-elected",
			"broker {leader} leads {partition} from outside the ISR and the ELR, with the best log of {logs}: every record that only "+
				"other brokers had is given up, acknowledged or not", facts...))
	default:
		return next
	}
	next.Leader = leader
	next.ELR = nil // whatever the new leader has is the truth from now on
	// Metadata that was restored from a backup may be behind the logs.
	next.LeaderEpoch = max(next.LeaderEpoch, reports[leader].LastEpoch)
	return next
}

// bestLog returns the replica whose log ends in the latest leader epoch, and of those
// the longest: that is the order of Compare. Of equals, the first in the assignment wins.
func bestLog(replicas []int32, reports map[int32]metadata.LogReport) int32 {
	best := metadata.NoLeader
	for _, id := range replicas {
		report, reported := reports[id]
		if reported && (best == metadata.NoLeader || report.Compare(reports[best]) > 0) {
			best = id
		}
	}
	return best
}

// nothingCanBeLost reports whether the best of these logs is the best there is.
//
// Usually that takes a report from every replica. There is one short cut, lastISRIsBack.
// Say that 2 and 3 left the ISR long ago, and 1 went on alone until it was killed. If
// 1's log still has all that it had when they left, they have nothing to add to it.
func (d *Decision) nothingCanBeLost(tp metadata.TopicPartition, state metadata.Partition, reports map[int32]metadata.LogReport) bool {
	if len(state.ELR) > 0 {
		return false
	}
	absent := without(state.Replicas, slices.Collect(maps.Keys(reports))...)
	if len(absent) > 0 && !lastISRIsBack(state, reports) {
		d.sayOnce(tp, state, events.Controller.Warn("recovery-waiting",
			"{partition} waits for the brokers {absent}: no replica is known to have every committed record, and they may have the "+
				"best log. Start them, with an empty data folder if theirs is gone for good", "partition", tp, "absent", absent))
		return false
	}
	if d.allBlank(state, reports) { // every log is empty, and in another folder than before
		d.sayOnce(tp, state, events.Controller.Error("replicas-blank",
			"{partition} stays offline: all of its replicas {replicas} have started on other data folders than before, and those are "+
				"empty. Start them on the old ones (a relative log.dirs depends on the working directory). Only if those are gone for good, "+
				"kafka-leader-election.sh --election-type UNCLEAN starts it again with no records", "partition", tp, "replicas", state.Replicas))
		return false
	}
	return true
}
