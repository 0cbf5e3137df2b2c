package replication

import (
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/logs"
	"glassbroker/broker/metadata"
)

// Produce is a request to append a batch to each of some partitions.
type Produce struct {
	Acks       int16 // 0, 1 or AcksAll
	Timeout    time.Duration
	Partitions []*ProducePartition
}

// ProducePartition is one batch of a Produce, and what has become of it.
type ProducePartition struct {
	metadata.TopicPartition
	Records []byte

	Err            error
	Appended       *logs.Appended // nil unless it is in the leader's log
	LogStartOffset int64

	partition    *Partition
	resignations int  // the replica's count at the append
	waiting      bool // for the high watermark to pass it

	transactional // unused by an ordinary batch
}

// Produce appends the batches, and calls done when each is as safe as acks asks for.
//
// In Kafka: ReplicaManager.appendRecords. Labs 1 and 13.
func (m *Manager) Produce(produce *Produce, done func()) (giveUp func()) {
	for _, entry := range produce.Partitions {
		var partition *Partition
		if entry.Err == nil {
			partition, entry.Err = m.Leader(entry.TopicPartition)
		}
		if entry.Err == nil {
			entry.Err = partition.Append(entry, produce.Acks, anyEpoch)
		}
	}
	return m.AwaitAcks(produce, done)
}

// Append checks a batch and writes it to the leader's log. It finishes no other
// request, so the caller may hold a lock of its own. AwaitAcks must follow.
//
// In Kafka: Partition.appendRecordsToLeader. Lab 1.
func (p *Partition) Append(entry *ProducePartition, acks int16, leaderEpoch int32) error {
	r := &p.replica
	entry.LogStartOffset = r.log.LogStartOffset()
	// Checking is most of the work, and is done before the lock is taken.
	batch, err := entry.validate(r.log) // calls records.Validate
	if err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := r.admitProduce(acks, leaderEpoch); err != nil {
		return err
	}
	appended, err := entry.appendTo(r.log, batch, r.state.LeaderEpoch) // calls Log.AppendAsLeader
	if err != nil {
		return err
	}
	r.recordAppend(appended.EndOffset, acks, time.Now())
	p.maybeStartFlush() // the disk works while the request's next batch is being checked
	entry.Appended = &appended
	entry.partition = p
	entry.resignations = r.resignations
	entry.waiting = acks == AcksAll
	return nil
}

// AwaitAcks hands the new records to the followers' parked fetches, and parks the
// Produce until they have them. With acks=0 or 1 it is ready at once.
//
// A batch that times out stays in the log and may yet be committed: an error here
// means "not known", never "not written".
//
// In Kafka: DelayedProduce. Lab 13.
func (m *Manager) AwaitAcks(produce *Produce, done func()) (giveUp func()) {
	m.countProduce(produce)
	var partitions []*Partition
	for _, entry := range produce.Partitions {
		if entry.Appended != nil {
			partitions = append(partitions, entry.partition)
			entry.partition.checkAndComplete()
		}
	}
	return m.produces.Park(partitions, produce.Timeout, produce.ready, func(bool) {
		for _, entry := range produce.Partitions {
			if entry.waiting {
				entry.Err = kerr.RequestTimedOut
			}
		}
		done()
	})
}

// ready is true once no batch is waiting any more.
func (produce *Produce) ready() bool {
	ready := true
	for _, entry := range produce.Partitions {
		if entry.waiting {
			entry.partition.checkAcks(entry)
		}
		ready = ready && !entry.waiting
	}
	return ready
}

func (p *Partition) checkAcks(entry *ProducePartition) {
	p.mu.Lock()
	defer p.mu.Unlock()
	settled, err := p.replica.checkAcks(entry.Appended.EndOffset, entry.resignations)
	entry.waiting = !settled
	entry.Err = err
}
