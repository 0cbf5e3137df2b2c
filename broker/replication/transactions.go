package replication

import (
	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/logs"
	"glassbroker/broker/records"
)

// What transactions add to a partition: a guarded write, and a lower limit for some readers.

// Guard comes before a transactional write: see logs.Log.Guard.
func (p *Partition) Guard(producer records.Producer, sequence int32) (guard logs.Guard, isOpen bool, err error) {
	if err := p.checkLeader(); err != nil {
		return 0, false, err
	}
	return p.replica.log.Guard(producer, sequence)
}

// Marker returns the write that ends a transaction in one partition.
func Marker(batch records.Batch, newEpoch bool) *ProducePartition {
	origin := &logs.Origin{NewEpoch: newEpoch}
	return &ProducePartition{Records: batch, transactional: transactional{Origin: origin, isMarker: true}}
}

// transactional is the part of a ProducePartition that only a transaction uses.
type transactional struct {
	// Origin is nil unless the batch has been admitted to a transaction, or is a marker.
	Origin *logs.Origin
	// OnBehalfOf is set for a batch that a coordinator writes in a producer's transaction.
	OnBehalfOf *records.Producer
	isMarker   bool
}

// validate passes a marker as it is. The broker made it, and a topic that refused
// one, for its size or its timestamp, would keep the transaction open for ever.
func (entry *ProducePartition) validate(log partitionLog) (records.Batch, error) {
	if entry.isMarker {
		return entry.Records, nil
	}
	batch, err := log.Validate(entry.Records)
	if err != nil {
		return nil, err
	}
	if entry.OnBehalfOf != nil {
		batch.JoinTransaction(*entry.OnBehalfOf)
	}
	if batch.Is(records.Transactional) && entry.Origin == nil {
		return nil, kerr.TransactionalIDAuthorizationFailed // Kafka's word for a request that names no transaction
	}
	return batch, nil
}

func (entry *ProducePartition) appendTo(log partitionLog, batch records.Batch, leaderEpoch int32) (logs.Appended, error) {
	if entry.Origin != nil {
		return log.AppendToTransaction(batch, leaderEpoch, *entry.Origin)
	}
	return log.AppendAsLeader(batch, leaderEpoch)
}

// Stability is what a reader is told about transactions.
type Stability struct {
	LastStableOffset int64
	// Aborted is only for a read_committed consumer, which drops those records itself.
	Aborted []logs.AbortedTransaction
}

// narrow lowers a consumer's limit to the last stable offset, if it asked for read_committed.
func (f *Fetch) narrow(limit int64, log partitionLog) int64 {
	if f.ReadCommitted && !f.FromFollower() {
		return min(limit, log.LastStableOffset())
	}
	return limit
}

// annotate adds to what a fetch has found.
func (entry *FetchPartition) annotate(fetch *Fetch) {
	result := &entry.Result
	log := entry.partition.replica.log
	result.LastStableOffset = min(log.LastStableOffset(), result.HighWatermark)
	if result.Records == nil || !fetch.ReadCommitted || fetch.FromFollower() {
		return
	}
	result.Aborted, entry.Err = log.AbortedIn(entry.FetchOffset, result.Records)
	if entry.Err != nil {
		result.Records.Release()
		result.Records = nil
	}
}

// LastStableOffset is the end of what a read_committed consumer may read.
func (p *Partition) LastStableOffset() int64 { return p.replica.log.LastStableOffset() }

// Stable narrows what OffsetAt has found to what a read_committed consumer may be told.
func (p *Partition) Stable(found logs.Found, time int64) logs.Found {
	stable := p.LastStableOffset()
	switch {
	case time == Latest:
		found.Offset = min(found.Offset, stable)
	case found.Timestamp >= 0 && found.Offset >= stable:
		return NotFound
	}
	return found
}
