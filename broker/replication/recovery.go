package replication

import (
	"errors"
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
)

// This file is a replica's part in electing a leader when no replica is known to
// have every committed record, and in limiting the harm if none has.

// report says how much this replica has, for the controller to compare.
func (r *replica) report(topicID metadata.UUID) metadata.LogReport {
	report := metadata.LogReport{
		TopicID: topicID, Partition: r.name.Partition, LeaderEpoch: r.state.LeaderEpoch, Offline: r.log.Failed() != nil,
		LastEpoch: r.log.Epochs().Latest(), LogEndOffset: r.log.LogEndOffset(), LastISR: r.log.LastISR(),
	}
	if hole, found := r.log.Hole(); found {
		report.LastEpoch = r.log.Epochs().At(hole - 1)
		report.LogEndOffset = hole
		report.BeyondHole = r.log.LogEndOffset() - hole
	}
	return report
}

// LogReports returns a report on each of this broker's partitions that has no leader.
func (m *Manager) LogReports() (reports []metadata.LogReport) {
	current := m.hosted.Load()
	for _, tp := range current.leaderless {
		topicID := current.image.Topics[tp.Topic].ID
		if p := current.partitions[tp]; p != nil {
			reports = append(reports, p.reportIfLeaderless()...)
			continue
		}
		state, _ := current.image.Partition(tp)
		reports = append(reports, metadata.LogReport{TopicID: topicID, Partition: tp.Partition, LeaderEpoch: state.LeaderEpoch, Offline: true})
	}
	return reports
}

func (p *Partition) reportIfLeaderless() []metadata.LogReport {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.replica.state.Leader != metadata.NoLeader { // a later image may be half applied
		return nil
	}
	return []metadata.LogReport{p.replica.report(p.replica.topicID)}
}

// checkpointISR leaves proof that the replicas outside this ISR have nothing to add.
func (r *replica) checkpointISR() {
	if len(r.state.ISR) < len(r.state.Replicas) && slices.Contains(r.state.ISR, r.brokerID) {
		r.log.CheckpointISR(metadata.ISRCheckpoint{PartitionEpoch: r.state.PartitionEpoch, ISR: r.state.ISR})
	}
}

// keepAsideIfCommitted is the last defence. A follower is asked to cut below its
// high watermark only after an election that lost records, and its copy of them
// may be the only one left.
func (r *replica) keepAsideIfCommitted(offset int64) error {
	if offset >= r.log.HighWatermark() && !r.highWatermarkInDoubt {
		return nil
	}
	return r.keepAside(offset)
}

func (r *replica) keepAside(offset int64) error {
	if max(offset, r.log.LogStartOffset()) >= r.log.LogEndOffset() {
		return nil
	}
	path, err := r.log.KeepAside(offset)
	if err == nil {
		r.say(events.StateChange.Warn("records-kept-aside",
			"{partition} must give up offsets {from} to {to} to follow broker {leader}; they may have been committed, so they are kept in {file}",
			"partition", r.name, "from", max(offset, r.log.LogStartOffset()), "to", r.log.LogEndOffset()-1, "leader", r.state.Leader, "file", path))
	}
	return err
}

// refetchFrom mends a log that has lost a segment. A follower can only append, so
// all that follows the hole has to be copied again as well.
func (r *replica) refetchFrom(hole int64) error {
	if err := r.keepAside(hole); err != nil {
		return err
	}
	r.say(events.StateChange.Warn("log-refetched", "{partition} lacks records from offset {offset}, so it is cut there and copied again from broker {leader}",
		"partition", r.name, "offset", hole, "leader", r.state.Leader))
	return r.log.TruncateTo(hole)
}

func (r *replica) reportFailure(cause error) {
	r.say(events.StateChange.Error("replica-failed", "this broker's copy of {partition} cannot be written: {cause}",
		"partition", r.name, "cause", cause))
}

// endOfIntactLog stops at a hole: the leader must not count on what lies beyond one.
func (r *replica) endOfIntactLog() int64 {
	if hole, found := r.log.Hole(); found {
		return hole
	}
	return r.log.LogEndOffset()
}

// mustStartOver reports whether a follower cannot go on from the end of its log: a
// segment is lost, or the leader no longer has what comes next.
func (r *replica) mustStartOver(got fetchResponse) bool {
	_, hasHole := r.log.Hole()
	return hasHole && got.err == nil || errors.Is(got.err, kerr.OffsetOutOfRange)
}

func (r *replica) startOver(asked Position, got fetchResponse) error {
	if hole, found := r.log.Hole(); found {
		return r.refetchFrom(hole)
	}
	if err := r.keepAsideIfCommitted(got.logStartOffset); err != nil {
		return err
	}
	r.say(events.StateChange.Warn("log-restarted",
		"{partition} starts again at offset {start}, where the log of broker {leader} starts: offset {offset} is not in it",
		"partition", r.name, "start", got.logStartOffset, "leader", r.state.Leader, "offset", asked.FetchOffset))
	return r.log.RestartAt(got.logStartOffset)
}

// whereLogsPart explains a truncation. Either the last epoch that the two logs share goes
// on longer here, or what follows it here is of epochs that the leader never saw.
func whereLogsPart(onLeader EpochEndOffset, ownEndOffset int64) string {
	if onLeader.EndOffset < ownEndOffset {
		return fmt.Sprintf("epoch %d ends at %d there and at %d here", onLeader.Epoch, onLeader.EndOffset, ownEndOffset)
	}
	return fmt.Sprintf("they were written after epoch %d, in epochs of which it has no record", onLeader.Epoch)
}
