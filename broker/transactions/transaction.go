package transactions

import (
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/coordinator"
	"glassbroker/broker/metadata"
	"glassbroker/broker/records"
)

// State is where the latest transaction of an id stands.
//
//	Empty ──▶ Ongoing ──▶ PrepareCommit ──▶ CompleteCommit ──▶ Ongoing ...
//	                 └──▶ PrepareAbort  ──▶ CompleteAbort  ──▶ Ongoing ...
//
// In Kafka: TransactionState.
type State int8

// The states, with the numbers that they have in the log.
const (
	Empty State = iota
	Ongoing
	PrepareCommit
	PrepareAbort
	CompleteCommit
	CompleteAbort
)

// transaction is one transactional id, and its latest transaction. It has no lock: it
// is part of one machine of package coordinator.
//
// In Kafka: TransactionMetadata.
type transaction struct {
	id string
	*machine

	producer   records.Producer // the only one that may use the id
	state      State
	partitions []metadata.TopicPartition // where markers must go, in order
	timeout    time.Duration             // transaction.timeout.ms
	startedAt  time.Time
	updatedAt  time.Time
	// newEpoch says that the latest transaction follows KIP-890, so that its end bumps the epoch.
	newEpoch bool

	// previous is what the producer was before its last bump. It may not have heard of that.
	previous records.Producer
	// nextProducerID takes over when this transaction is complete, if the epochs have run out.
	nextProducerID int64

	// stored says that all of the above is replicated. Until then the id answers nobody.
	stored  bool
	retryAt time.Time   // when to write again, after a write has failed
	shown   Description // for the admin tools: the last state that was stored
}

// store writes the whole state as one record, whose key is the id. The topic is compacted,
// so the last record of each id is all that the next coordinator needs.
//
// A write that fails may still be in the log, so there is no going back to the old state.
// The same record is written again until it holds, and the client is told to ask again.
//
// In Kafka: TransactionStateManager.appendTransactionToLog.
func (t *transaction) store(now time.Time, respond func(error)) {
	t.stored = false
	t.retryAt = never
	t.updatedAt = now
	t.out.Write(coordinator.Write{Records: t.encode(), Then: func(now time.Time, err error) {
		t.out.Reply(func() { respond(err) })
		if err != nil {
			t.retryAt = now.Add(retryWriteAfter)
			return
		}
		t.shown = t.describe()
		t.stored = true
		if t.isPrepared() {
			t.sendMarkers() // when every partition has its marker, complete is called
		}
	}})
}

func (t *transaction) isPrepared() bool { return t.state == PrepareCommit || t.state == PrepareAbort }

// checkProducer refuses a request from anyone but the id's present producer.
func (t *transaction) checkProducer(producer records.Producer) error {
	if producer.ID != t.producer.ID {
		return kerr.InvalidProducerIDMapping
	}
	if producer.Epoch != t.producer.Epoch || producer.Epoch > lastEpoch {
		return kerr.ProducerFenced
	}
	return nil
}

// bumpEpoch fences whoever still uses the present epoch.
func (t *transaction) bumpEpoch() {
	t.previous = t.producer
	t.producer.Epoch++
}
