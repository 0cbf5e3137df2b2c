package replication

import (
	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/events"
)

// A leader may die with records that no follower has. Its successor then writes other
// records at the same offsets. When the old leader returns, as a follower, it must
// find the last offset at which the two logs agree, and cut its own there:
//
//	offset          0     1     2     3
//	old leader     a/0   b/0   c/0            record/epoch
//	new leader     a/0   b/0   x/1   y/1      epoch 0 ends at 2, so c goes

// Position is where a fetch wants to read, and what its sender believes.
type Position struct {
	CurrentLeaderEpoch int32 // the one that the sender thinks is going on
	FetchOffset        int64
	LastFetchedEpoch   int32 // of the record just before FetchOffset, or -1
	LogStartOffset     int64 // of a follower's own log
}

// EpochEndOffset says where the records of a leader epoch stop.
type EpochEndOffset struct {
	Epoch     int32
	EndOffset int64
}

// checkPosition is the leader's half. It says whether a reader's log is a prefix
// of ours. One epoch has
// one leader, so two logs that have the same epoch at an offset are the same up
// to there. If not, the result is the last epoch that the two may share.
//
// In Kafka: Partition.readRecords, after KIP-101, KIP-279 and KIP-595. Lab 13.
func (r *replica) checkPosition(at Position) (diverging *EpochEndOffset, err error) {
	if at.FetchOffset < r.log.LogStartOffset() {
		return nil, kerr.OffsetOutOfRange
	}
	if at.LastFetchedEpoch >= 0 {
		epoch, endOffset := r.log.Epochs().EndOf(at.LastFetchedEpoch, r.log.LogEndOffset())
		if endOffset < 0 {
			return nil, kerr.OffsetOutOfRange
		}
		if epoch < at.LastFetchedEpoch || endOffset < at.FetchOffset {
			return &EpochEndOffset{Epoch: epoch, EndOffset: endOffset}, nil
		}
	}
	if at.FetchOffset > r.log.LogEndOffset() {
		return nil, kerr.OffsetOutOfRange
	}
	return nil, nil
}

// truncate is the follower's half. The logs cannot agree
// beyond the point where either one's shared epoch ends. They may part earlier
// still, and then the next fetch finds that out (KIP-279).
//
// In Kafka: AbstractFetcherThread.getOffsetTruncationState. Lab 13.
func (r *replica) truncate(onLeader EpochEndOffset) error {
	logEndOffset := r.log.LogEndOffset()
	_, ownEndOffset := r.log.Epochs().EndOf(onLeader.Epoch, logEndOffset)
	cut := min(onLeader.EndOffset, ownEndOffset)
	// Committed records are cut only after an election that lost them, and are kept in a file.
	if err := r.keepAsideIfCommitted(cut); err != nil {
		return err
	}
	r.say(events.StateChange.Warn("log-truncated",
		"{partition} is cut from offset {end} back to {offset}, which drops {dropped} record(s) that broker {leader} does not have: {cause}",
		"partition", r.name, "end", logEndOffset, "offset", cut, "dropped", logEndOffset-cut, "leader", r.state.Leader,
		"cause", whereLogsPart(onLeader, ownEndOffset)))
	return r.log.TruncateTo(cut)
}
