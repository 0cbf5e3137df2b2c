package transactions

import (
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/events"
	"glassbroker/broker/records"
)

// EndRequest is a call of commitTransaction or abortTransaction.
type EndRequest struct {
	Producer records.Producer
	Commit   bool
	NewEpoch bool // the producer follows KIP-890, and expects a new epoch in the response
}

// end decides a transaction. The producer is answered as soon as the decision is
// replicated, and so a little before any consumer can see the records.
//
// In Kafka: TransactionCoordinator.endTransaction. Lab 18.
func (t *transaction) end(now time.Time, request EndRequest, respond func(records.Producer, error)) error {
	if !t.stored {
		return kerr.ConcurrentTransactions
	}
	if t.isRepeated(request) {
		return t.answerAgain(request, respond)
	}
	if err := t.checkWriter(request.Producer); err != nil {
		return err
	}
	// Under KIP-890 a producer cannot know whether a write that failed has begun a transaction.
	abortsNothing := request.NewEpoch && !request.Commit
	if t.state != Ongoing && !abortsNothing {
		return kerr.InvalidTxnState
	}
	if request.NewEpoch {
		if err := t.reserveNextProducerID(); err != nil { // nothing to do, unless the epochs have run out
			return err
		}
		t.bumpEpoch()
	}
	t.newEpoch = request.NewEpoch
	successor := t.successor()
	t.prepare(now, request.Commit, func(err error) { respond(successor, err) })
	return nil
}

// prepare is the first phase: one record, after which the outcome cannot change.
func (t *transaction) prepare(now time.Time, commit bool, respond func(error)) {
	if t.state != Ongoing {
		t.startedAt = now
	}
	t.state = PrepareAbort
	if commit {
		t.state = PrepareCommit
	}
	t.store(now, respond) // then the second phase: it sends the markers
}

// complete follows the last marker, and frees the id for its next transaction.
//
// In Kafka: TransactionMetadata.prepareComplete.
func (t *transaction) complete(now time.Time) {
	if t.state == PrepareCommit {
		t.state = CompleteCommit
	} else {
		t.state = CompleteAbort
	}
	t.partitions = nil
	t.producer = t.successor()
	t.nextProducerID = NoProducer.ID
	t.store(now, func(error) {})
}

// timeOut ends the transaction of a producer that has gone silent. Until then it holds
// back every read_committed consumer of its partitions.
//
// In Kafka: TransactionCoordinator.abortTimedOutTransactions. Lab 18.
func (t *transaction) timeOut(now time.Time) {
	t.say(events.Transactions.Warn("transaction-timed-out",
		"the transaction of {id} is aborted: it has been open for {age}, and its transaction.timeout.ms is {timeout}",
		"id", t.id, "age", now.Sub(t.startedAt), "timeout", t.timeout))
	t.abortAndFence(now, func(error) {})
}

// abortAndFence is an abort that the producer did not ask for. Its markers carry a higher
// epoch, so that each partition refuses whatever the producer may still send.
func (t *transaction) abortAndFence(now time.Time, respond func(error)) {
	t.bumpEpoch()
	t.newEpoch = true
	t.prepare(now, false, respond)
}

// isRepeated reports whether a request is about a transaction that has been decided
// already. The answer was lost, or the coordinator aborted it first.
func (t *transaction) isRepeated(request EndRequest) bool {
	if t.state == Empty || t.state == Ongoing {
		return false
	}
	if request.NewEpoch {
		return t.newEpoch && request.Producer == t.previous
	}
	return request.Producer == t.producer
}

func (t *transaction) answerAgain(request EndRequest, respond func(records.Producer, error)) error {
	committed := t.state == PrepareCommit || t.state == CompleteCommit
	if request.Commit != committed {
		return kerr.InvalidTxnState
	}
	if t.isPrepared() {
		return kerr.ConcurrentTransactions
	}
	producer := t.producer
	t.out.Reply(func() { respond(producer, nil) })
	return nil
}
