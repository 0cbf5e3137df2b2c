package controller

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
	"glassbroker/broker/wire"
)

// ErrLogsNotReported says that an unclean election cannot be held just yet. The
// next heartbeats will bring what it needs.
var ErrLogsNotReported = wire.Errorf(kerr.EligibleLeadersNotAvailable, "A live replica has yet to say how long its log is. Try again.")

// brokerReports is the latest that one life of a broker has said about its logs.
// Like a session it is kept in memory only: each heartbeat says it all again.
type brokerReports struct {
	brokerEpoch int64
	logs        map[metadata.TopicPartition]metadata.LogReport
}

// takeReports keeps what a heartbeat brought, and reports whether any of it is new.
func (d *Decision) takeReports(broker metadata.Broker, reports []metadata.LogReport) (news bool) {
	before := d.sessions.reports[broker.ID]
	after := brokerReports{brokerEpoch: broker.Epoch, logs: map[metadata.TopicPartition]metadata.LogReport{}}
	for _, report := range reports {
		if topic := d.Image.TopicByID(report.TopicID); topic != nil {
			after.logs[metadata.TopicPartition{Topic: topic.Name, Partition: report.Partition}] = report
		}
	}
	d.sessions.reports[broker.ID] = after
	return len(after.logs) > 0 && !reflect.DeepEqual(before, after)
}

// reportOf returns a live replica's report, unless things may have changed since.
func (d *Decision) reportOf(id int32, tp metadata.TopicPartition, state metadata.Partition) (metadata.LogReport, bool) {
	said := d.sessions.reports[id]
	report, reported := said.logs[tp]
	sameProcess := d.Image.Alive(id) && said.brokerEpoch == d.Image.Brokers[id].Epoch
	sameEpoch := report.TopicID == d.Image.Topics[tp.Topic].ID && report.LeaderEpoch == state.LeaderEpoch
	return report, reported && sameProcess && sameEpoch
}

// usableReports returns the reports of the replicas that could lead now.
func (d *Decision) usableReports(tp metadata.TopicPartition, state metadata.Partition) map[int32]metadata.LogReport {
	reports := map[int32]metadata.LogReport{}
	for _, id := range state.Replicas {
		if report, current := d.reportOf(id, tp, state); current && !report.Offline {
			reports[id] = report
		}
	}
	return reports
}

// awaitsLiveReplica reports whether a replica is alive and has yet to report.
func (d *Decision) awaitsLiveReplica(tp metadata.TopicPartition, state metadata.Partition) bool {
	return slices.ContainsFunc(state.Replicas, func(id int32) bool {
		_, current := d.reportOf(id, tp, state)
		return d.Image.Alive(id) && !current
	})
}

// lastISRIsBack reports whether the absent replicas need not be waited for.
//
// Suppose that brokers 2 and 3 stop, and 1 goes on alone until it is killed. When
// 1 returns, its log shows that it was once the whole ISR, and that it has lost
// nothing from before then. Nobody has joined since, so 2 and 3 have nothing to add.
func lastISRIsBack(state metadata.Partition, reports map[int32]metadata.LogReport) bool {
	vouches := func(id int32) bool {
		last := reports[id].LastISR
		return last != nil && state.LastJoin <= last.PartitionEpoch && last.PartitionEpoch <= state.PartitionEpoch
	}
	for id, report := range reports {
		if vouches(id) && len(only(report.LastISR.ISR, vouches)) == len(report.LastISR.ISR) {
			return true
		}
	}
	return false
}

// allBlank reports whether every log is empty and in another data folder than
// before. The old folders may still exist, and an empty leader would hide them.
func (d *Decision) allBlank(state metadata.Partition, reports map[int32]metadata.LogReport) bool {
	for id, report := range reports {
		before, known := state.LastDirectories[id]
		if report.LogEndOffset+report.BeyondHole > 0 || known && before == d.Image.Brokers[id].Directory {
			return false
		}
	}
	return true
}

// noteForRecovery keeps, in the partition's state, what the rules above need.
func (d *Decision) noteForRecovery(old, next metadata.Partition) metadata.Partition {
	if !containsAll(old.ISR, next.ISR) {
		next.LastJoin = next.PartitionEpoch
	}
	switch {
	case next.Leader != metadata.NoLeader:
		next.LastKnownELR = nil
		next.LastDirectories = nil
	case len(old.ISR) > 0:
		// Format 1 has no leader to name here, and keeps the last one in the ISR.
		next.LastKnownELR = old.ISR[:1]
		if old.Leader != metadata.NoLeader {
			next.LastKnownELR = []int32{old.Leader}
		}
		next.LastDirectories = map[int32]metadata.UUID{}
		for _, id := range next.Replicas {
			next.LastDirectories[id] = d.Image.Brokers[id].Directory
		}
	}
	return next
}

// sayOnce explains why a partition waits, unless that has been said already.
func (d *Decision) sayOnce(tp metadata.TopicPartition, state metadata.Partition, event events.Event) {
	said := fmt.Sprint(state.LeaderEpoch, event)
	if d.sessions.explained[tp] != said {
		d.sessions.explained[tp] = said
		d.say(event)
	}
}
