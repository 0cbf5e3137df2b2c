package transactional

import (
	"errors"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/logs"
	"glassbroker/broker/metadata"
	"glassbroker/broker/records"
	"glassbroker/broker/replication"
	"glassbroker/broker/transactions"
	"glassbroker/broker/wire"
)

// admission is a leader's question to a coordinator: may this producer write to these partitions?
//
// In Kafka: ReplicaManager.maybeSendPartitionsToTransactionCoordinator, and KIP-890.
type admission struct {
	id       string
	producer records.Producer
	// adds is for KIP-890's protocol. In the older one the producer has added the partitions itself.
	adds bool
	// knowsAbortable is false for a client from before TRANSACTION_ABORTABLE.
	knowsAbortable bool

	asked   []metadata.TopicPartition
	refused map[metadata.TopicPartition]error
	// renewals take each guard again.
	renewals []func()
}

// guard is the first step for each partition. It notes those that the coordinator must be asked about.
func (h *Handlers) guard(a *admission, name metadata.TopicPartition, sequence int32) (*logs.Origin, error) {
	partition, err := h.Replicas.Partition(name)
	if err != nil {
		return nil, err
	}
	guard, isOpen, err := partition.Guard(a.producer, sequence)
	if err != nil {
		return nil, err
	}
	origin := &logs.Origin{Guard: guard}
	if !isOpen && (a.adds || h.Config.VerifyTransactionPartitions) {
		a.asked = append(a.asked, name)
		a.renewals = append(a.renewals, func() {
			origin.Guard, _, _ = partition.Guard(a.producer, sequence) // after an error, the append fails too
		})
	}
	return origin, nil
}

// ask fills in refused, and calls done. A transaction that follows closely on the last one
// finds the markers still being written, so the question is repeated for a short while.
// Those markers were expected, and so each repetition has new guards.
func (h *Handlers) ask(a *admission, until time.Time, done func()) {
	a.refused = map[metadata.TopicPartition]error{}
	if len(a.asked) == 0 {
		done()
		return
	}
	leader := transactions.CoordinatorOf(h.Image(), a.id)
	h.Send(leader, a.request(), func(response kmsg.Response, _ error) {
		tooSoon := a.note(response)
		if tooSoon && time.Now().Before(until) {
			time.AfterFunc(h.Config.AddPartitionsBackoff, func() {
				a.renewGuards()
				h.ask(a, until, done)
			})
			return
		}
		done()
	})
}

func (a *admission) renewGuards() {
	for _, renew := range a.renewals {
		renew()
	}
}

func (a *admission) request() *kmsg.AddPartitionsToTxnRequest {
	transaction := kmsg.AddPartitionsToTxnRequestTransaction{
		TransactionalID: a.id, ProducerID: a.producer.ID, ProducerEpoch: a.producer.Epoch, VerifyOnly: !a.adds,
	}
	for _, name := range a.asked {
		transaction.Topics = append(transaction.Topics,
			kmsg.AddPartitionsToTxnRequestTransactionTopic{Topic: name.Topic, Partitions: []int32{name.Partition}})
	}
	return &kmsg.AddPartitionsToTxnRequest{Version: 5, Transactions: []kmsg.AddPartitionsToTxnRequestTransaction{transaction}}
}

// note takes a response, which is nil if none came. A partition that it does not mention is refused.
func (a *admission) note(response kmsg.Response) (tooSoon bool) {
	for _, name := range a.asked {
		a.refused[name] = kerr.CoordinatorNotAvailable
	}
	results, answered := response.(*kmsg.AddPartitionsToTxnResponse)
	if !answered || len(results.Transactions) != 1 {
		return false
	}
	for _, topic := range results.Transactions[0].Topics {
		for _, result := range topic.Partitions {
			err := kerr.ErrorForCode(result.ErrorCode)
			tooSoon = tooSoon || errors.Is(err, kerr.ConcurrentTransactions)
			a.refused[metadata.TopicPartition{Topic: topic.Topic, Partition: result.Partition}] = a.translate(err)
		}
	}
	return tooSoon
}

func (a *admission) translate(err error) error {
	switch {
	case errors.Is(err, kerr.ProducerFenced):
		return kerr.InvalidProducerEpoch // which lets the producer abort, and then find out whether it is fenced
	case errors.Is(err, kerr.TransactionAbortable) && !a.knowsAbortable:
		return wire.Errorf(kerr.InvalidTxnState, "Partition was not added to the transaction")
	case errors.Is(err, kerr.OperationNotAttempted):
		return kerr.CoordinatorNotAvailable // it has yet to hear of one of the topics
	}
	return err
}

// Admit comes before the appends of a Produce that names a transaction. It gives each transactional
// batch an origin or an error, and then calls done, perhaps on another thread.
//
// Version 11 of Produce knows TRANSACTION_ABORTABLE, and from 12 on a write adds its partition.
func (h *Handlers) Admit(request *kmsg.ProduceRequest, produce *replication.Produce, done func()) {
	a := &admission{id: *request.TransactionID, adds: request.Version >= 12, knowsAbortable: request.Version >= 11}
	named := false
	for _, entry := range produce.Partitions {
		batch := records.Batch(entry.Records)
		if entry.Err != nil || len(batch) < records.HeaderSize || !batch.Is(records.Transactional) || batch.ProducerID() < 0 {
			continue // the append judges these
		}
		if named && batch.Producer() != a.producer {
			entry.Err = wire.Errorf(kerr.InvalidProducerIDMapping, "Transactional records contained more than one producer ID")
			continue
		}
		a.producer = batch.Producer()
		named = true
		entry.Origin, entry.Err = h.guard(a, entry.TopicPartition, batch.Sequence(batch.BaseOffset()))
	}
	h.ask(a, time.Now().Add(h.Config.AddPartitionsLongestBackoff), func() {
		for _, entry := range produce.Partitions {
			if entry.Err == nil {
				entry.Err = a.forProducer(a.refused[entry.TopicPartition])
			}
		}
		done()
	})
}

// forProducer turns trouble with the coordinator into an error that every producer retries.
func (a *admission) forProducer(err error) error {
	switch {
	case errors.Is(err, kerr.ConcurrentTransactions) && !a.adds, errors.Is(err, kerr.NotCoordinator),
		errors.Is(err, kerr.CoordinatorNotAvailable), errors.Is(err, kerr.CoordinatorLoadInProgress):
		return wire.Errorf(kerr.NotEnoughReplicas,
			"Unable to verify the partition has been added to the transaction. Underlying error: %s",
			kerr.TypedErrorForCode(wire.Code(err)).Message)
	}
	return err
}
