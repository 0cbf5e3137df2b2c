package logs

import (
	"math"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/records"
	"glassbroker/broker/wire"
)

// A leader must not let a batch open a transaction that the coordinator does not know
// of: no marker would ever end it. So it asks the coordinator first. But the transaction
// may end while the answer is on its way, and the batch would then land behind its own
// marker. A Guard, taken before asking, notices that.

// Guard is how many markers a log had seen at some moment.
//
// In Kafka: VerificationGuard.
type Guard int64

// admissions is what a leader needs for judging a transaction's first batch.
type admissions struct {
	markers    Guard           // never goes back, not even when the log is cut
	restoredAt Guard           // what came before this is not known any more
	lastMarker map[int64]Guard // by producer id
	// firstTry has the lowest sequence number that a new producer has sent. While that
	// batch is being verified again, the one behind it must not get in first.
	firstTry map[records.Producer]int32
}

const maxFirstTries = 10_000

// Origin says where a batch of a transaction comes from.
type Origin struct {
	// Guard was taken before the coordinator was asked. A marker needs none.
	Guard Guard
	// NewEpoch is for a marker of KIP-890's protocol, whose epoch is the next transaction's.
	NewEpoch bool
}

// Guard is the first step of a transactional write. If the producer's transaction is open
// here already, then the coordinator need not be asked. sequence is -1 if the broker writes.
//
// In Kafka: UnifiedLog.maybeStartTransactionVerification.
func (l *Log) Guard(producer records.Producer, sequence int32) (guard Guard, isOpen bool, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	t := &l.transactions
	if err := l.producers.checkEpoch(producer); err != nil {
		return 0, false, err
	}
	last, known := l.producers.last(producer.ID)
	if !known && sequence != none {
		t.noteFirstTry(producer, sequence)
	}
	return t.markers, known && last.Epoch == producer.Epoch && last.TransactionFirstOffset != none, nil
}

func (a *admissions) noteFirstTry(producer records.Producer, sequence int32) {
	if len(a.firstTry) >= maxFirstTries {
		clear(a.firstTry) // only batches that never got in leave an entry behind
	}
	lowest, tried := a.firstTry[producer]
	if !tried || sequence < lowest {
		a.firstTry[producer] = sequence
	}
}

// AppendToTransaction is AppendAsLeader for a transactional batch or a marker.
func (l *Log) AppendToTransaction(batch records.Batch, leaderEpoch int32, origin Origin) (Appended, error) {
	appended, err := l.appendGuarded(batch, leaderEpoch, origin)
	if err != nil {
		return Appended{}, err
	}
	return appended, l.flushIfDue()
}

func (l *Log) appendGuarded(batch records.Batch, leaderEpoch int32, origin Origin) (Appended, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.Failed(); err != nil {
		return Appended{}, err
	}
	if err := l.producers.checkEpoch(batch.Producer()); err != nil {
		return Appended{}, err
	}
	batch.Stamp(l.LogEndOffset(), leaderEpoch)
	earlier, isRetry := l.producers.findDuplicate(batch)
	if isRetry && hasSequence(batch) {
		return earlier.asDuplicate(), nil
	}
	if err := l.checkInTransaction(batch, origin); err != nil {
		return Appended{}, err
	}
	appended := Appended{FirstOffset: batch.BaseOffset(), EndOffset: batch.LastOffset() + 1}
	appended.LogAppendTime = batch.StampAppendTime(time.Now())
	return appended, l.appendToSegment(batch)
}

func hasSequence(batch records.Batch) bool { return batch.Sequence(batch.BaseOffset()) != none }

func (l *Log) checkInTransaction(batch records.Batch, origin Origin) error {
	marker, isMarker := batch.Marker()
	if isMarker {
		return l.checkMarker(marker, origin)
	}
	t := &l.transactions
	if t.restoredAt > origin.Guard {
		return kerr.NotLeaderForPartition // it has been a follower in between
	}
	if t.lastMarker[batch.ProducerID()] > origin.Guard {
		// It may have been the last transaction's marker. Every producer retries this error, and the coordinator then decides.
		return wire.Errorf(kerr.NotEnoughReplicas,
			"a transaction of producer %d ended while this batch was being verified", batch.ProducerID())
	}
	if !hasSequence(batch) {
		return nil
	}
	sequence := batch.Sequence(batch.BaseOffset())
	lowest, tried := t.firstTry[batch.Producer()]
	if tried && sequence > lowest {
		return wire.Errorf(kerr.OutOfOrderSequenceNumber, "producer %d sent sequence number %d, and the next should be %d",
			batch.ProducerID(), sequence, lowest)
	}
	return l.producers.checkSequence(batch)
}

// checkMarker refuses a marker that comes late, since it would end the wrong transaction.
func (l *Log) checkMarker(marker records.Marker, origin Origin) error {
	last, known := l.producers.last(marker.Producer.ID)
	if !known {
		return nil
	}
	nextHasBegun := last.TransactionFirstOffset != none && last.Epoch == marker.Producer.Epoch && last.Epoch != math.MaxInt16
	if origin.NewEpoch && nextHasBegun {
		return wire.Errorf(kerr.InvalidProducerEpoch,
			"the transaction that is open has epoch %d, so this marker is for the one before", last.Epoch)
	}
	if marker.CoordinatorEpoch < last.CoordinatorEpoch {
		return wire.Errorf(kerr.TransactionCoordinatorFenced, "the marker is from coordinator epoch %d, and %d has written since",
			marker.CoordinatorEpoch, last.CoordinatorEpoch)
	}
	return nil
}

// admit refuses a plain batch if the log has failed, or its producer has a transaction open.
func (l *Log) admit(batch records.Batch) error {
	if err := l.Failed(); err != nil {
		return err
	}
	_, isOpen := l.transactions.open[batch.ProducerID()]
	if isOpen {
		return wire.Errorf(kerr.InvalidTxnState,
			"producer %d has a transaction open, and this batch is not part of it", batch.ProducerID())
	}
	return nil
}

// noteProducer follows every append, on a leader and on a follower.
func (l *Log) noteProducer(batch records.Batch) {
	if l.replayProducer(batch) {
		l.appendAborted()
	}
}

// replayProducer needs all of a marker, and only the header of any other batch.
func (l *Log) replayProducer(batch records.Batch) (aborted bool) {
	t := &l.transactions
	if !batch.Is(records.Transactional) {
		l.producers.remember(batch)
		return false
	}
	delete(t.firstTry, batch.Producer())
	if !batch.Is(records.Control) {
		t.begin(batch)
		l.producers.rememberInTransaction(batch, t.open[batch.ProducerID()])
		return false
	}
	marker, found := batch.Marker()
	if !found {
		return false // compaction has removed it, with all of its transaction
	}
	t.markers++
	t.lastMarker[marker.Producer.ID] = t.markers
	l.producers.rememberMarker(marker, batch.MaxTimestamp())
	return t.end(marker, batch.BaseOffset())
}
