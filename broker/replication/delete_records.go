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
func (m *Manager) DeleteRecords(deletions []*Deletion, timeout time.Duration, done func()) (stopWaiting func()) {
	waiting := map[*Deletion]*Partition{}
	var partitions []*Partition
	for _, deletion := range deletions {
		var p *Partition
		if p, deletion.Err = m.Leader(deletion.TopicPartition); deletion.Err == nil {
			p.update(func(time.Time) bool {
				deletion.Err = p.deleteBefore(deletion)
				return true
			})
		}
		if deletion.LowWatermark = -1; deletion.Err == nil {
			waiting[deletion], partitions = p, append(partitions, p)
		}
	}
	for deletion, p := range waiting {
		// The first of these writes the checkpoint for all.
		if deletion.Err = p.disk.KeepOffsets(); deletion.Err != nil {
			delete(waiting, deletion)
		}
	}
	ready := func() bool {
		for deletion, p := range waiting {
			p.locked(func() { deletion.LowWatermark, deletion.Err = p.lowWatermark() })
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

func (r *replica) deleteBefore(deletion *Deletion) error {
	if deletion.Before == Latest {
		deletion.Before = r.log.HighWatermark()
	}
	switch err := r.checkLeader(anyEpoch); {
	case err != nil:
		return err
	case r.name.Topic == metadata.OffsetsTopic:
		return kerr.InvalidTopicException
	case !r.settings.Delete:
		return wire.Errorf(kerr.PolicyViolation, "Records of partition %s can not be deleted due to the configured policy", r.name)
	case deletion.Before < 0 || deletion.Before > r.log.HighWatermark():
		return kerr.OffsetOutOfRange
	}
	return r.log.AdvanceStartOffset(deletion.Before)
}

func (r *replica) lowWatermark() (int64, error) {
	if err := r.checkLeader(anyEpoch); err != nil {
		return -1, err
	}
	lowest := r.log.StartOffset()
	for _, id := range r.state.Replicas {
		if id != r.broker && r.image.Alive(id) {
			lowest = min(lowest, r.leading.progressOf(id).start)
		}
	}
	return lowest, nil
}
