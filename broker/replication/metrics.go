package replication

import (
	"errors"
	"slices"
	"sync/atomic"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/metadata"
	"glassbroker/broker/threads"
)

// Counter names one thing that is counted about records.
//
// In Kafka: BrokerTopicMetrics. Lab 21.
type Counter int

// These are counted for each topic, and for all topics together.
const (
	MessagesIn Counter = iota
	BytesIn
	BytesOut // to consumers
	BytesRejected
	ProduceRequests // one for each partition of a Produce
	FailedProduceRequests
	counterCount
)

type traffic [counterCount]atomic.Int64

// Traffic is a copy of the counters, indexed by Counter.
type Traffic [counterCount]int64

func (t *traffic) read() (copied Traffic) {
	for i := range t {
		copied[i] = t[i].Load()
	}
	return copied
}

// counters is what a manager has counted since it started.
type counters struct {
	allTopics                               traffic
	replicationBytesIn, replicationBytesOut atomic.Int64
	isrShrinks, isrExpands                  atomic.Int64
}

// shareTraffic returns the counters of a topic. They last while it has a replica here.
func shareTraffic(topic *metadata.Topic, before *hosted) *traffic {
	shared := before.traffic[topic.ID]
	if shared == nil {
		return &traffic{}
	}
	return shared
}

// count adds to a topic's counter, and to the one for all topics.
//
// An atomic is AtomicLong in Java: many threads add to it at once, and none waits.
func (p *Partition) count(counter Counter, amount int64) {
	p.traffic[counter].Add(amount)
	p.manager.counters.allTopics[counter].Add(amount)
}

// countProduce runs once the batches are in the log, or have been refused. A batch
// whose acks then time out has come in all the same.
//
// In Kafka: ReplicaManager.appendToLocalLog.
func (m *Manager) countProduce(produce *Produce) {
	partitions := m.hosted.Load().partitions
	for _, entry := range produce.Partitions {
		p := partitions[entry.TopicPartition]
		if p == nil {
			continue
		}
		p.count(ProduceRequests, 1)
		switch {
		case entry.Appended != nil:
			p.count(MessagesIn, entry.Appended.EndOffset-entry.Appended.FirstOffset)
			p.count(BytesIn, int64(len(entry.Records)))
		case errors.Is(entry.Err, kerr.MessageTooLarge):
			p.count(BytesRejected, int64(len(entry.Records)))
		case isFailure(entry.Err):
			p.count(FailedProduceRequests, 1)
		}
	}
}

// notFailures are the refusals that Kafka leaves out of FailedProduceRequestsPerSec.
var notFailures = []error{
	kerr.NotLeaderForPartition, kerr.UnknownTopicOrPartition, kerr.RecordListTooLarge, kerr.CorruptMessage, kerr.KafkaStorageError,
	kerr.InvalidRequiredAcks, kerr.InvalidTopicException, kerr.TopicAuthorizationFailed,
}

func isFailure(err error) bool {
	return !slices.ContainsFunc(notFailures, func(expected error) bool { return errors.Is(err, expected) })
}

// CountBytesOut counts the records of a fetch that is being answered.
func (f *Fetch) CountBytesOut() {
	for _, entry := range f.Partitions {
		bytes := int64(entry.Result.Records.Bytes())
		switch {
		case bytes == 0:
		case f.FromFollower():
			entry.partition.manager.counters.replicationBytesOut.Add(bytes)
		default:
			entry.partition.count(BytesOut, bytes)
		}
	}
}

// countCopy follows a fetch response that has been applied. It needs p.mu.
func (p *Partition) countCopy(got fetchResponse) {
	p.manager.counters.replicationBytesIn.Add(int64(len(got.records)))
	p.lag = max(0, got.highWatermark-p.replica.log.LogEndOffset())
}

// countISRChange comes before an image is applied, and needs p.mu. As in Kafka, only a
// change that this leader asked for is counted. When the controller fences a broker it
// changes the ISR by itself, and no leader counts that.
func (p *Partition) countISRChange(image *metadata.Image) {
	r := &p.replica
	if r.leading == nil || r.leading.pendingISR == nil {
		return
	}
	next, _ := image.Partition(r.name)
	asked := r.leading.pendingISR.isr
	switch {
	case next.LeaderEpoch != r.state.LeaderEpoch || len(next.ISR) != len(asked):
	case len(asked) < len(r.state.ISR):
		p.manager.counters.isrShrinks.Add(1)
	case len(asked) > len(r.state.ISR):
		p.manager.counters.isrExpands.Add(1)
	}
}

// Health is a replica's Status, and how well its partition is replicated. Only the
// leader judges that, so that a sum over all brokers counts each partition once.
type Health struct {
	Status
	Failed bool  // its log cannot be used
	Lag    int64 // a follower's, behind the high watermark in its leader's last response

	Replicas, InSync                                    int
	UnderReplicated, UnderMinISR, AtMinISR, Reassigning bool
}

// health compares three numbers: the replicas that there should be, those that are in
// sync, and those that acks=all needs.
//
// In Kafka: Partition.isUnderReplicated, isUnderMinIsr and isAtMinIsr. Lab 21.
func (p *Partition) health() Health {
	health := Health{Status: p.status()}
	p.mu.Lock()
	defer p.mu.Unlock()
	r := &p.replica
	health.Failed = r.log.Failed() != nil
	if r.leading == nil {
		health.Lag = p.lag
		return health
	}
	// A replica that a reassignment is still filling is not missed.
	health.Replicas = len(r.state.Replicas) - len(r.state.Adding)
	health.InSync = len(r.state.ISR)
	minISR := r.state.MinISR(r.settings.MinInSyncReplicas)

	health.UnderReplicated = health.InSync < health.Replicas
	health.AtMinISR = health.InSync == minISR
	health.UnderMinISR = health.InSync < minISR
	health.Reassigning = len(r.state.Adding) > 0 || len(r.state.Removing) > 0
	return health
}

// Metrics is a copy of all that a manager counts, and of its replicas' health.
type Metrics struct {
	Replicas []Health
	Unopened int // replicas that this broker should have, but whose logs would not open

	AllTopics                               Traffic
	Topics                                  map[string]Traffic
	ReplicationBytesIn, ReplicationBytesOut int64
	ISRShrinks, ISRExpands                  int64

	Purgatories map[string]threads.PurgatorySize
}

// Metrics takes each partition's lock in turn, and never two at once.
func (m *Manager) Metrics() Metrics {
	current := m.hosted.Load()
	metrics := Metrics{
		AllTopics: m.counters.allTopics.read(), Topics: map[string]Traffic{},
		ReplicationBytesIn: m.counters.replicationBytesIn.Load(), ReplicationBytesOut: m.counters.replicationBytesOut.Load(),
		ISRShrinks: m.counters.isrShrinks.Load(), ISRExpands: m.counters.isrExpands.Load(),
		Purgatories: map[string]threads.PurgatorySize{
			"Produce": m.produces.Size(), "Fetch": m.fetches.Size(), "DeleteRecords": m.deletions.Size(),
		},
	}
	for id, counted := range current.traffic {
		metrics.Topics[current.image.TopicByID(id).Name] = counted.read()
	}
	for name, state := range current.image.Partitions() {
		p := current.partitions[name]
		if p != nil {
			metrics.Replicas = append(metrics.Replicas, p.health())
		} else if slices.Contains(state.Replicas, m.config.NodeID) {
			metrics.Unopened++
		}
	}
	return metrics
}

// measures is what a partition keeps for the metrics.
type measures struct {
	traffic *traffic // shared with the topic's other partitions on this broker
	lag     int64    // guarded by the partition's lock
}
