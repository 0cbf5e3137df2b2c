package replication

import (
	"errors"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/events"
)

// answer is what a leader told its follower about one partition.
type answer struct {
	err           error
	diverged      *EpochEnd
	records       []byte
	startOffset   int64
	highWatermark int64
}

// follows reports whether this replica should be fetching from that broker.
func (r *replica) follows(leader int32) bool {
	return r.state.Leader == leader && leader != r.broker && r.log.Failed() == nil
}

// position is what the follower asks for next: the end of its log, with the epoch
// of its last record so that the leader can tell whether it is the same record.
func (r *replica) position() Position {
	at := Position{LeaderEpoch: r.state.LeaderEpoch, Offset: r.log.EndOffset(), LastEpoch: -1, StartOffset: r.log.StartOffset()}
	if hole, found := r.log.Hole(); found {
		at.Offset = hole // the leader must not count on what lies beyond
	}
	switch {
	case at.Offset > at.StartOffset:
		at.LastEpoch = r.log.Epochs().At(at.Offset - 1)
	case at.Offset > 0:
		// Its records are deleted, but the log remembers the epoch that it ended in.
		at.LastEpoch = r.log.Epochs().At(at.Offset)
	}
	return at
}

// leaderAnswered makes the follower's log a little more like the leader's.
//
// In Kafka: AbstractFetcherThread.processFetchRequest. Lab 12.
func (r *replica) leaderAnswered(asked Position, got answer) error {
	if asked != r.position() {
		return nil // things have changed while the answer was on its way
	}
	switch hole, hasHole := r.log.Hole(); {
	case hasHole && (got.err == nil || errors.Is(got.err, kerr.OffsetOutOfRange)):
		return r.refetchFrom(hole)
	case errors.Is(got.err, kerr.OffsetOutOfRange):
		if err := r.keepAsideIfCommitted(got.startOffset); err != nil {
			return err
		}
		r.say(events.StateChange.Warn("log-restarted",
			"{partition} starts again at offset {start}, where the log of broker {leader} starts: offset {offset} is not in it",
			"partition", r.name, "start", got.startOffset, "leader", r.state.Leader, "offset", asked.Offset))
		return r.log.RestartAt(got.startOffset)
	case got.err != nil:
		return got.err
	case got.diverged != nil:
		return r.truncate(*got.diverged)
	}
	r.markInDoubt = false // the leader has all that we have
	if len(got.records) > 0 {
		if err := r.log.AppendAsFollower(got.records); err != nil {
			return err
		}
	}
	// The follower hears of the high watermark one fetch late, which is why it
	// must never truncate to it: that was the bug that KIP-101 fixed.
	r.log.SetHighWatermark(max(r.log.HighWatermark(), min(got.highWatermark, r.log.EndOffset())))
	if start := min(got.startOffset, r.log.HighWatermark()); start > r.log.StartOffset() {
		return r.log.AdvanceStartOffset(start)
	}
	return nil
}

// truncate cuts records that the leader does not have. The logs cannot agree
// beyond the point where either one's shared epoch ends. They may part earlier
// still, and then the next fetch finds that out (KIP-279).
//
// In Kafka: AbstractFetcherThread.getOffsetTruncationState. Lab 13.
func (r *replica) truncate(leaders EpochEnd) error {
	end := r.log.EndOffset()
	_, ours := r.log.Epochs().EndOf(leaders.Epoch, end)
	cut := min(leaders.End, ours)
	if err := r.keepAsideIfCommitted(cut); err != nil {
		return err
	}
	r.say(events.StateChange.Warn("log-truncated",
		"{partition} is cut from offset {end} back to {offset}, which drops {dropped} record(s) that broker {leader} does not have: "+
			"epoch {epoch} ends at {leader_end} there and at {own_end} here",
		"partition", r.name, "end", end, "offset", cut, "dropped", end-cut, "leader", r.state.Leader,
		"epoch", leaders.Epoch, "leader_end", leaders.End, "own_end", ours))
	return r.log.TruncateTo(cut)
}
