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
	var err error
	var committed int64
	var epoch int32
	var unsure bool
	p.locked(func() {
		err = p.checkLeader(leaderEpoch)
		committed, epoch = p.log.HighWatermark(), p.state.LeaderEpoch
		// A new leader's mark may be behind one that its predecessor has shown. It
		// says "not yet" rather than let the end of the log seem to go back (KIP-207).
		unsure = err == nil && committed < p.leading.epochStart
	})
	if err != nil {
		return NotFound, err
	}

	var found logs.Found
	var exists bool
	switch time {
	case Earliest:
		start := p.disk.StartOffset()
		return logs.Found{Offset: start, Timestamp: -1, LeaderEpoch: p.disk.Epochs().At(start)}, nil
	case Latest:
		found, exists = logs.Found{Offset: committed, Timestamp: -1, LeaderEpoch: epoch}, !unsure
	case MaxTimestamp:
		found, exists, err = p.disk.MaxTimestamp(committed)
	default:
		found, exists, err = p.disk.OffsetForTime(time, committed)
	}
	switch {
	case err == nil && exists:
		return found, nil
	case err == nil && unsure:
		return NotFound, kerr.OffsetNotAvailable
	}
	return NotFound, err
}

// EndOfEpoch says where an epoch ends in the leader's log. A consumer asks after
// an election, to learn whether the records that it has read still exist (KIP-320).
func (p *Partition) EndOfEpoch(epoch, leaderEpoch int32) (EpochEnd, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := p.checkLeader(leaderEpoch); err != nil {
		return EpochEnd{-1, -1}, err
	}
	found, end := p.log.Epochs().EndOf(epoch, p.log.EndOffset())
	return EpochEnd{found, end}, nil
}
