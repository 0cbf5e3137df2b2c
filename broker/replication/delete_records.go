package replication

import (
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/metadata"
	"glassbroker/broker/wire"
)

// Deletion asks that a partition start at an offset, where -1 is the high watermark.
type Deletion struct {
	metadata.TopicPartition
	Before int64
	// The answer: the lowest start among the live replicas, or an error.
	LowWatermark int64
	Err          error
}

// DeleteRecords moves the start of each log, and calls done once every live
// follower has moved its own. Until then an election could bring the records back.
//
// In Kafka: ReplicaManager.deleteRecords. Lab 10.
func (m *Manager) DeleteRecords(deletions []*Deletion, timeout time.Duration, done func()) (giveUp func()) {
	waiting := map[*Deletion]*Partition{}
	var partitions []*Partition
	for _, deletion := range deletions {
		p, err := m.Leader(deletion.TopicPartition)
		if err == nil {
			err = p.deleteBefore(deletion)
			p.checkAndComplete()
		}
		deletion.LowWatermark, deletion.Err = -1, err
		if err == nil {
			waiting[deletion] = p
			partitions = append(partitions, p)
		}
	}
	for deletion, p := range waiting {
		// The first of these writes the checkpoint for all.
		deletion.Err = p.replica.log.KeepOffsets()
		if deletion.Err != nil {
			delete(waiting, deletion)
		}
	}
	ready := func() bool {
		for deletion, p := range waiting {
			deletion.LowWatermark, deletion.Err = p.lowWatermark()
			if deletion.Err != nil || deletion.LowWatermark >= deletion.Before {
				delete(waiting, deletion)
			}
		}
		return len(waiting) == 0
	}
	return m.deletions.Park(partitions, timeout, ready, func(bool) {
		for deletion := range waiting {
			deletion.Err = kerr.RequestTimedOut
		}
		done()
	})
}

func (p *Partition) deleteBefore(deletion *Deletion) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.replica.deleteBefore(deletion)
}

func (r *replica) deleteBefore(deletion *Deletion) error {
	if deletion.Before == Latest {
		deletion.Before = r.log.HighWatermark()
	}
	switch err := r.checkLeader(anyEpoch); {
	case err != nil:
		return err
	case r.image.IsInternal(r.name.Topic):
		return kerr.InvalidTopicException
	case !r.settings.Delete:
		return wire.Errorf(kerr.PolicyViolation, "Records of partition %s can not be deleted due to the configured policy", r.name)
	case deletion.Before < 0 || deletion.Before > r.log.HighWatermark():
		return kerr.OffsetOutOfRange
	}
	return r.log.AdvanceStartOffset(deletion.Before)
}

func (p *Partition) lowWatermark() (int64, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	r := &p.replica
	if err := r.checkLeader(anyEpoch); err != nil {
		return -1, err
	}
	lowest := r.log.LogStartOffset()
	for _, id := range r.state.Replicas {
		if id != r.brokerID && r.image.Alive(id) {
			lowest = min(lowest, r.leading.followerState(id).logStartOffset)
		}
	}
	return lowest, nil
}

// followLogStart moves the start of a follower's log after its leader's.
func (r *replica) followLogStart(onLeader int64) error {
	if start := min(onLeader, r.log.HighWatermark()); start > r.log.LogStartOffset() {
		return r.log.AdvanceStartOffset(start)
	}
	return nil
}
