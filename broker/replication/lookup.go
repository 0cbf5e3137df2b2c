package replication

import (
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/logs"
	"glassbroker/broker/metadata"
	"glassbroker/broker/security"
)

// Partition returns this broker's replica of a partition, whatever its role.
func (m *Manager) Partition(tp metadata.TopicPartition) (*Partition, error) {
	current := m.hosted.Load()
	if p := current.partitions[tp]; p != nil {
		return p, nil
	}
	switch state, exists := current.image.Partition(tp); {
	case !exists:
		return nil, kerr.UnknownTopicOrPartition
	case slices.Contains(state.Replicas, m.config.NodeID):
		return nil, kerr.KafkaStorageError
	}
	return nil, kerr.NotLeaderForPartition
}

// findPartitions looks up the replicas that a fetch names, and returns those it finds.
func (m *Manager) findPartitions(fetch *Fetch) (found []*Partition) {
	for _, entry := range fetch.Partitions {
		if entry.Err != nil {
			continue
		}
		p, err := m.Partition(entry.TopicPartition)
		// The topic may have been deleted and made again since its name was looked up.
		if err == nil && entry.TopicID != (metadata.UUID{}) && entry.TopicID != p.replica.topicID {
			err = kerr.InconsistentTopicID
		}
		entry.Err = err
		if err == nil {
			entry.partition = p
			found = append(found, p)
		}
	}
	return found
}

func (p *Partition) checkLeader() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.replica.checkLeader(anyEpoch)
}

// LogStartOffset is the first offset that can be read.
func (p *Partition) LogStartOffset() int64 { return p.replica.log.LogStartOffset() }

// HighWatermark is the end of what is committed.
func (p *Partition) HighWatermark() int64 { return p.replica.log.HighWatermark() }

// LogEndOffset is the offset that the next record will get.
func (p *Partition) LogEndOffset() int64 { return p.replica.log.LogEndOffset() }

// Records decodes the log from an offset to its end, committed or not.
func (p *Partition) Records(from int64) iter.Seq2[logs.Entry, error] {
	return p.replica.log.Records(from)
}

// ActiveProducers is the last batch of each producer that the log remembers.
func (p *Partition) ActiveProducers() []logs.ProducerBatch { return p.replica.log.ActiveProducers() }

// Status is a replica as its own broker sees it.
type Status struct {
	metadata.TopicPartition
	Leading                                     bool
	StartOffset, EndOffset, HighWatermark, Size int64
	LastStableOffset                            int64
}

// Statuses describes every replica on this broker, in order.
func (m *Manager) Statuses() (statuses []Status) {
	partitions := m.hosted.Load().partitions
	for _, tp := range slices.SortedFunc(maps.Keys(partitions), metadata.TopicPartition.Compare) {
		statuses = append(statuses, partitions[tp].status())
	}
	return statuses
}

func (p *Partition) status() Status {
	p.mu.Lock()
	defer p.mu.Unlock()
	r := &p.replica
	return Status{
		TopicPartition: r.name, Leading: r.leading != nil, Size: r.log.Size(),
		StartOffset: r.log.LogStartOffset(), EndOffset: r.log.LogEndOffset(), HighWatermark: r.log.HighWatermark(),
		LastStableOffset: r.log.LastStableOffset(),
	}
}

// Laggard is a follower that is in an ISR, and lacks something that its leader has.
type Laggard struct {
	metadata.TopicPartition
	Broker int32
	// It last had everything at CaughtUp. The leader's first check after Deadline drops it.
	CaughtUp, Deadline time.Time
}

// Laggards lists them for the partitions that this broker leads, in no order.
func (m *Manager) Laggards() (all []Laggard) {
	for _, p := range m.hosted.Load().partitions {
		all = append(all, p.laggards()...)
	}
	return all
}

func (p *Partition) laggards() (all []Laggard) {
	p.mu.Lock()
	defer p.mu.Unlock()
	r := &p.replica
	if r.leading == nil {
		return nil
	}
	for _, id := range r.state.ISR {
		if id == r.brokerID {
			continue
		}
		follower := r.leading.followerState(id)
		if follower.logEndOffset != r.log.LogEndOffset() {
			caughtUp := follower.lastCaughtUpTime
			all = append(all, Laggard{TopicPartition: r.name, Broker: id, CaughtUp: caughtUp, Deadline: caughtUp.Add(r.maxLag)})
		}
	}
	return all
}

// EndOfEpoch says where an epoch ends in the leader's log. A consumer asks after
// an election, to learn whether the records that it has read still exist (KIP-320).
func (p *Partition) EndOfEpoch(epoch, leaderEpoch int32) (EpochEndOffset, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := p.replica.checkLeader(leaderEpoch); err != nil {
		return EpochEndOffset{-1, -1}, err
	}
	found, end := p.replica.log.Epochs().EndOf(epoch, p.replica.log.LogEndOffset())
	return EpochEndOffset{found, end}, nil
}

// CurrentLeader is the leader of a partition as this broker knows it, or -1. A replica
// hears of a change before the image does, and refuses its parked requests at once.
func (m *Manager) CurrentLeader(tp metadata.TopicPartition) (leader, epoch int32) {
	current := m.hosted.Load()
	p := current.partitions[tp]
	if p != nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		return p.replica.state.Leader, p.replica.state.LeaderEpoch
	}
	state, exists := current.image.Partition(tp)
	if !exists {
		return metadata.NoLeader, -1
	}
	return state.Leader, state.LeaderEpoch
}

// UncommittedOffsetAt is OffsetAt for a replica or a tool, which may see the whole log.
// "Latest" is then the log end offset.
func (p *Partition) UncommittedOffsetAt(time int64, leaderEpoch int32, anyReplica bool) (logs.Found, error) {
	end, err := p.logEnd(leaderEpoch, anyReplica)
	if err != nil {
		return NotFound, err
	}
	log := p.replica.log
	var found logs.Found
	var exists bool
	switch time {
	case Earliest:
		start := log.LogStartOffset()
		return logs.Found{Offset: start, Timestamp: -1, LeaderEpoch: log.Epochs().At(start)}, nil
	case Latest:
		return end, nil
	case MaxTimestamp:
		found, exists, err = log.MaxTimestamp(end.Offset)
	default:
		found, exists, err = log.OffsetForTime(time, end.Offset)
	}
	if err != nil || !exists {
		return NotFound, err
	}
	return found, nil
}

func (p *Partition) logEnd(leaderEpoch int32, anyReplica bool) (logs.Found, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	r := &p.replica
	check := r.checkLeader
	if anyReplica {
		check = r.checkEpoch
	}
	return logs.Found{Offset: r.log.LogEndOffset(), Timestamp: -1, LeaderEpoch: r.state.LeaderEpoch}, check(leaderEpoch)
}

// ToLeaders is how this broker connects to the leader of a partition that it does not lead.
func (m *Manager) ToLeaders() security.Dialer { return m.toLeaders }
