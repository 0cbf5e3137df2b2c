package replication

import (
	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/logs"
)

// The times that are not times, in a ListOffsets request.
const (
	Latest       = -1
	Earliest     = -2
	MaxTimestamp = -3
)

// NotFound is the answer when no record is as late as the time asked for.
var NotFound = logs.Found{Offset: -1, Timestamp: -1, LeaderEpoch: -1}

// OffsetAt returns the first committed offset at or after a time. "Latest" is the
// high watermark: the offset of the next record, not of the last one.
//
// In Kafka: Partition.fetchOffsetForTimestamp. Lab 10.
func (p *Partition) OffsetAt(time int64, leaderEpoch int32) (logs.Found, error) {
	committed, epoch, unsure, err := p.committed(leaderEpoch)
	if err != nil {
		return NotFound, err
	}

	var found logs.Found
	var exists bool
	switch time {
	case Earliest:
		start := p.replica.log.LogStartOffset()
		return logs.Found{Offset: start, Timestamp: -1, LeaderEpoch: p.replica.log.Epochs().At(start)}, nil
	case Latest:
		found = logs.Found{Offset: committed, Timestamp: -1, LeaderEpoch: epoch}
		exists = !unsure
	case MaxTimestamp:
		found, exists, err = p.replica.log.MaxTimestamp(committed)
	default:
		found, exists, err = p.replica.log.OffsetForTime(time, committed)
	}
	switch {
	case err == nil && exists:
		return found, nil
	case err == nil && unsure:
		return NotFound, kerr.OffsetNotAvailable
	}
	return NotFound, err
}

// committed returns the leader's high watermark and epoch. A new leader's high
// watermark may be behind one that its predecessor has shown. Then it is unsure, and
// says "not yet" rather than let the end of the log seem to go back (KIP-207).
func (p *Partition) committed(leaderEpoch int32) (highWatermark int64, epoch int32, unsure bool, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	r := &p.replica
	if err := r.checkLeader(leaderEpoch); err != nil {
		return 0, 0, false, err
	}
	highWatermark = r.log.HighWatermark()
	return highWatermark, r.state.LeaderEpoch, highWatermark < r.leading.epochStartOffset, nil
}
