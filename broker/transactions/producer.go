package transactions

import (
	"math"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/events"
	"glassbroker/broker/records"
)

// NoProducer is what a process that has just started knows about itself.
var NoProducer = records.Producer{ID: -1, Epoch: -1}

// lastEpoch is the highest that a producer is given. One more is kept for fencing it.
const lastEpoch = math.MaxInt16 - 1

// InitRequest is a call of initTransactions.
type InitRequest struct {
	Timeout time.Duration
	// Current is NoProducer, unless a running producer wants a new epoch after an error (KIP-360).
	Current records.Producer
}

// initProducer gives the id to the process that asks, under a new epoch.
//
// Suppose that payments-1 hangs in mid-transaction, and is started again elsewhere. The
// first process may yet wake up. So its transaction is aborted, and the epoch goes up. When
// the new process gets its answer, the old one can neither write nor commit.
//
// In Kafka: TransactionCoordinator.handleInitProducerId. Lab 18.
func (t *transaction) initProducer(now time.Time, request InitRequest, respond func(records.Producer, error)) error {
	if !t.stored || t.isPrepared() {
		return kerr.ConcurrentTransactions
	}
	isNewProcess := request.Current == NoProducer || t.producer == NoProducer
	isRetry := !isNewProcess && request.Current == t.previous && t.state != Ongoing
	if !isNewProcess && !isRetry && request.Current != t.producer {
		return kerr.ProducerFenced
	}
	if t.state == Ongoing {
		t.say(events.Transactions.Warn("transaction-fenced",
			"the open transaction of {id} is aborted, and epoch {epoch} is fenced: a producer has asked to start under that id",
			"id", t.id, "epoch", t.producer.Epoch))
		// The producer asks again, and finds the abort complete.
		t.abortAndFence(now, func(error) { respond(NoProducer, kerr.ConcurrentTransactions) })
		return nil
	}
	if !isRetry || t.producer.Epoch > lastEpoch {
		if err := t.nextEpoch(); err != nil {
			return err
		}
	}
	if isNewProcess {
		t.previous = NoProducer // whoever had that epoch was another process, and gets no second chance
	}
	t.state = Empty
	t.timeout = request.Timeout
	t.startedAt = never
	producer := t.producer
	t.say(events.Transactions.Info("producer-initialised", "{id} is now producer {producer} with epoch {epoch}",
		"id", t.id, "producer", producer.ID, "epoch", producer.Epoch))
	t.store(now, func(err error) { respond(producer, err) })
	return nil
}

// nextEpoch takes a new producer id when there is none yet, or its epochs have run out.
func (t *transaction) nextEpoch() error {
	if t.producer != NoProducer && t.producer.Epoch < lastEpoch {
		t.bumpEpoch()
		return nil
	}
	id, err := t.newProducerID()
	if err != nil {
		return err
	}
	t.previous = t.producer
	t.producer = records.Producer{ID: id, Epoch: 0}
	return nil
}
