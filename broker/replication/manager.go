package replication

import (
	"sync/atomic"

	"glassbroker/broker/config"
	"glassbroker/broker/logs"
	"glassbroker/broker/metadata"
	"glassbroker/broker/threads"
)

// Manager is all the replicas on this broker.
//
// In Kafka: ReplicaManager.
type Manager struct {
	config *config.Broker
	logs   *logs.Manager
	hosted atomic.Pointer[hosted] // the partitions; replaced whole, so it needs no lock

	// Where requests wait for a partition to change.
	produces  *threads.Purgatory[*Partition]
	fetches   *threads.Purgatory[*Partition]
	deletions *threads.Purgatory[*Partition]

	flusher        *flusher
	alterPartition *alterPartitionSender
	hosting        // the fetchers, and mu, which is held while an image is applied
}

// Apply makes this broker's replicas what the image says they should be. The
// controller gives no orders: each broker works out its own part.
//
// host opens and deletes logs, calls replica.apply on each replica, and gives each
// follower to a fetcher. Then the parked requests are looked at: those that wait on an
// old leader fail, and a Produce that waited for a follower succeeds if that has left the ISR.
//
// In Kafka: ReplicaManager.applyDelta. Lab 12.
func (m *Manager) Apply(image *metadata.Image) {
	changed := m.host(image)
	for _, p := range changed {
		p.checkAndComplete()
	}
}

// Leader returns a partition that this broker leads. A broker never passes a
// request on: the error sends the client to ask for metadata again.
//
// In Kafka: ReplicaManager.getPartitionOrException. Lab 11.
func (m *Manager) Leader(tp metadata.TopicPartition) (*Partition, error) {
	p, err := m.Partition(tp)
	if err != nil {
		return nil, err // it has no replica here, or does not exist
	}
	// It takes the lock, and asks the replica.
	if err := p.checkLeader(); err != nil {
		return nil, err
	}
	return p, nil
}
