package transactions

import (
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/metadata"
	"glassbroker/broker/records"
)

// AddRequest names the partitions that a producer is about to write to.
type AddRequest struct {
	Producer   records.Producer
	Partitions []metadata.TopicPartition
	NewEpoch   bool // it comes from a leader, for a producer that follows KIP-890
}

// addPartitions notes where markers will have to go. A broker never hears of
// beginTransaction: the first partition begins the transaction, and starts its clock.
//
// In Kafka: TransactionCoordinator.handleAddPartitionsToTransaction. Lab 18.
func (t *transaction) addPartitions(now time.Time, request AddRequest, respond func(error)) error {
	if !t.stored {
		return kerr.ConcurrentTransactions
	}
	if err := t.checkWriter(request.Producer); err != nil {
		return err
	}
	partitions := slices.Concat(t.partitions, request.Partitions)
	slices.SortFunc(partitions, metadata.TopicPartition.Compare)
	partitions = slices.Compact(partitions)
	if t.state == Ongoing && len(partitions) == len(t.partitions) {
		t.out.Reply(func() { respond(nil) })
		return nil
	}
	if err := checkSize(partitions); err != nil {
		return err
	}
	if t.state != Ongoing {
		t.state = Ongoing
		t.startedAt = now
	}
	t.partitions = partitions
	t.newEpoch = request.NewEpoch
	t.store(now, respond)
	return nil
}

// checkWriter makes the next transaction wait for the markers of the last one, which
// would otherwise end it too. Clients try again by themselves.
func (t *transaction) checkWriter(producer records.Producer) error {
	isSuccessor := producer.ID == t.nextProducerID && producer.Epoch == 0
	if t.isPrepared() && (isSuccessor || producer == t.producer) {
		return kerr.ConcurrentTransactions
	}
	return t.checkProducer(producer)
}

// verify tells a leader whether a producer of the older protocol has added a partition.
//
// A batch can be delayed in the network until after its transaction has been aborted. If
// the leader appended it, it would open a transaction that no marker ever ends, and
// read_committed consumers would stand still for good. That is a hanging transaction.
//
// In Kafka: TransactionCoordinator.handleVerifyPartitionsInTransaction, and KIP-890.
func (t *transaction) verify(producer records.Producer, partition metadata.TopicPartition) error {
	if err := t.checkWriter(producer); err != nil {
		return err
	}
	if !slices.Contains(t.partitions, partition) {
		return kerr.TransactionAbortable
	}
	if !t.stored {
		return kerr.ConcurrentTransactions
	}
	return nil
}
