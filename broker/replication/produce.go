package replication

import (
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/logs"
)

// Write is a batch that is in the leader's log and has not been acknowledged.
type Write struct {
	logs.Appended
	partition *Partition
	acks      int16
	reign     int
}

// Append checks a batch and writes it to the leader's log. It finishes no other
// request, so the caller may hold a lock of its own. Await must follow.
//
// In Kafka: ReplicaManager.appendToLocalLog. Lab 1.
func (p *Partition) Append(records []byte, acks int16, leaderEpoch int32) (Write, error) {
	// Checking is most of the work, and is done before the lock is taken.
	batch, err := p.disk.Validate(records)
	if err != nil {
		return Write{}, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := p.admitWrite(acks, leaderEpoch); err != nil {
		return Write{}, err
	}
	appended, err := p.disk.AppendAsLeader(batch, p.state.LeaderEpoch)
	if err != nil {
		return Write{}, err
	}
	p.wrote(appended.EndOffset, acks, time.Now())
	return Write{appended, p, acks, p.reign}, nil
}

// Await tells waiting fetches about the writes, and calls done when each is as
// safe as its acks asked for. A write that times out stays in the log and may yet
// be committed: an error here means "not known", never "not written".
//
// In Kafka: DelayedProduce. Lab 13.
func (m *Manager) Await(writes []Write, timeout time.Duration, done func([]error)) (stopWaiting func()) {
	results := make([]error, len(writes))
	answered := make([]bool, len(writes))
	partitions := make([]*Partition, len(writes))
	for i, write := range writes {
		partitions[i], answered[i] = write.partition, write.acks != AcksAll
		write.partition.announce()
	}
	ready := func() (all bool) {
		all = true
		for i, write := range writes {
			if !answered[i] {
				write.partition.locked(func() { answered[i], results[i] = write.partition.acknowledges(write.EndOffset, write.reign) })
			}
			all = all && answered[i]
		}
		return all
	}
	return m.writes.Park(partitions, timeout, ready, func(bool) {
		for i := range writes {
			if !answered[i] {
				results[i] = kerr.RequestTimedOut
			}
		}
		done(results)
	})
}
