package replication

import (
	"time"

	"glassbroker/broker/metadata"
	"glassbroker/broker/wire"
)

// Fetch is a consumer's or a follower's request for records.
type Fetch struct {
	ReplicaID   int32 // the follower that asks, or -1 for a consumer
	BrokerEpoch int64 // that follower's
	AnyReplica  bool  // lets a consumer read from a follower (KIP-392)
	MaxWait     time.Duration
	MinBytes    int
	MaxBytes    int
	Partitions  []*FetchPartition

	ReadCommitted bool   // isolation.level, for lab 18
	Rack          string // client.rack, for lab 21
}

// FetchPartition is one partition of a Fetch, and what was found there.
type FetchPartition struct {
	metadata.TopicPartition
	TopicID metadata.UUID
	Position
	MaxBytes int

	Err    error
	Result FetchResult

	partition *Partition // nil if it is not to be read on this broker
}

// FetchResult is what a reader is told about one partition.
type FetchResult struct {
	Records        *wire.Region // nil if there are none
	HighWatermark  int64
	LogStartOffset int64
	DivergingEpoch *EpochEndOffset

	Stability                   // for lab 18
	PreferredReadReplica *int32 // for lab 21
}

// FromFollower tells a follower's fetch from a consumer's.
func (f *Fetch) FromFollower() bool { return f.ReplicaID >= 0 }

// Fetch calls done when there are MinBytes to give, or after MaxWait. This long
// poll is how consumers get records the moment they are committed, though a
// broker never sends anything that was not asked for.
//
// In Kafka: ReplicaManager.fetchMessages and DelayedFetch. Labs 1 and 4.
func (m *Manager) Fetch(fetch *Fetch, done func()) (giveUp func()) {
	partitions := m.findPartitions(fetch)
	m.selectReadReplicas(fetch) // for lab 21
	for _, entry := range fetch.Partitions {
		if entry.partition == nil || !fetch.FromFollower() {
			continue
		}
		// A follower's fetch is also its acknowledgement. If that moves the high
		// watermark, this thread finishes the Produces and Fetches that were waiting.
		news := entry.partition.recordFollowerFetch(fetch, entry.Position)
		if news {
			entry.partition.checkAndComplete()
		}
	}
	return m.fetches.Park(partitions, fetch.MaxWait, fetch.ready, func(bool) {
		fetch.read()
		done()
	})
}

func (p *Partition) recordFollowerFetch(fetch *Fetch, at Position) (news bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.replica.recordFollowerFetch(fetch.ReplicaID, fetch.BrokerEpoch, at, time.Now())
}

// ready is true when there is enough to send, or something that waiting cannot mend.
func (f *Fetch) ready() bool {
	available := 0
	for _, entry := range f.Partitions {
		if entry.partition == nil {
			return true
		}
		bytes, mayWait := entry.partition.readableBytes(f, entry)
		available += bytes
		if !mayWait || available >= f.MinBytes {
			return true
		}
	}
	return len(f.Partitions) == 0
}

// readableBytes is how much a fetch would get now. It may not wait if there is an
// error to report, or a divergence.
//
// Only records count. A follower whose fetch is parked hears of a new high watermark
// with the next record, or when replica.fetch.wait.max.ms is over.
func (p *Partition) readableBytes(fetch *Fetch, entry *FetchPartition) (bytes int, mayWait bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	limit, diverging, err := p.replica.readLimit(fetch, entry.Position)
	if err != nil || diverging != nil {
		return 0, false
	}
	return min(entry.MaxBytes, int(p.replica.log.BytesBetween(entry.FetchOffset, limit))), true
}

// read finds each partition's records. It copies none: they stay in their files.
func (f *Fetch) read() {
	found := 0
	for _, entry := range f.Partitions {
		if entry.partition != nil {
			found += entry.partition.read(f, entry, found)
			entry.annotate(f) // fills in Stability
		}
	}
}

func (p *Partition) read(fetch *Fetch, entry *FetchPartition, foundSoFar int) (bytes int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	log := p.replica.log
	limit, diverging, err := p.replica.readLimit(fetch, entry.Position)
	entry.Result = FetchResult{HighWatermark: log.HighWatermark(), LogStartOffset: log.LogStartOffset(), DivergingEpoch: diverging}
	entry.Err = err
	if err != nil || diverging != nil || entry.FetchOffset >= limit {
		return 0
	}
	// The first batch goes out whatever its size, or a reader whose limit is too
	// low would be stuck on it for ever (KIP-74).
	room := max(0, min(entry.MaxBytes, fetch.MaxBytes-foundSoFar))
	entry.Result.Records, entry.Err = log.Read(entry.FetchOffset, limit, room, foundSoFar == 0)
	bytes = entry.Result.Records.Bytes()
	p.replica.countSent(fetch, bytes) // for lab 21
	return bytes
}

// readLimit is the one real difference between the two kinds of reader. A follower
// may read to the log end offset, and a consumer only what is committed.
//
// In Kafka: FetchIsolation.
func (r *replica) readLimit(fetch *Fetch, at Position) (limit int64, diverging *EpochEndOffset, err error) {
	limit = r.log.HighWatermark()
	if fetch.FromFollower() {
		limit = r.log.LogEndOffset()
	}
	if err := r.checkReader(fetch, at.CurrentLeaderEpoch); err != nil {
		return limit, nil, err
	}
	if r.leaderThrottles(fetch) { // for lab 21
		limit = min(limit, at.FetchOffset)
	}
	diverging, err = r.checkPosition(at)
	return fetch.narrow(limit, r.log), diverging, err // the same limit, unless ReadCommitted is set
}
