package logs

import (
	"math"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/wire"
)

// rememberedBatches is why an idempotent producer may have no more than five
// requests in flight: any of those may come again.
const rememberedBatches = 5

// producers holds the latest batches of each idempotent producer, oldest first.
//
// A producer that gets no answer cannot know whether its batch was written, so
// it sends it again. It numbers its records, and the log takes only the next
// number. A retry can then neither repeat a record nor overtake one.
//
// All of this is in the batches' headers too, so a follower that becomes leader
// knows it, and so does a broker that restarts.
//
// In Kafka: ProducerStateManager, and KIP-98. Lab 2.
type producers map[int64][]ProducerBatch

// ProducerBatch is one remembered batch, laid out as in a snapshot file.
type ProducerBatch struct {
	ProducerID   int64
	Epoch        int16
	LastSequence int32
	LastOffset   int64
	OffsetDelta  int32
	Timestamp    int64
	// These two are for transactions, and always -1 here.
	CoordinatorEpoch       int32
	TransactionFirstOffset int64
}

// findDuplicate returns the earlier write of a batch that is being retried.
func (p producers) findDuplicate(batch Batch) (ProducerBatch, bool) {
	for _, earlier := range p[batch.ProducerID()] {
		if earlier.Epoch == batch.ProducerEpoch() && earlier.OffsetDelta == batch.lastDelta() &&
			earlier.LastSequence == batch.Sequence(batch.LastOffset()) {
			return earlier, true
		}
	}
	return ProducerBatch{}, false
}

// checkSequence refuses a batch that is not its producer's next.
func (p producers) checkSequence(batch Batch) error {
	last, known := p.last(batch.ProducerID())
	if !known {
		return nil // it may have been here before, and been forgotten
	}
	expected := (last.LastSequence + 1) & math.MaxInt32
	if batch.ProducerEpoch() < last.Epoch {
		return wire.Errorf(kerr.InvalidProducerEpoch, "producer %d sent epoch %d, but has already written with epoch %d",
			last.ProducerID, batch.ProducerEpoch(), last.Epoch)
	}
	if batch.ProducerEpoch() > last.Epoch {
		expected = 0
	}
	if sequence := batch.Sequence(batch.BaseOffset()); sequence != expected {
		return wire.Errorf(kerr.OutOfOrderSequenceNumber, "producer %d sent sequence number %d, and the next should be %d",
			last.ProducerID, sequence, expected)
	}
	return nil
}

func (p producers) last(id int64) (ProducerBatch, bool) {
	if recent := p[id]; len(recent) > 0 {
		return recent[len(recent)-1], true
	}
	return ProducerBatch{}, false
}

func (p producers) remember(batch Batch) {
	if batch.ProducerID() > none {
		p.add(ProducerBatch{
			batch.ProducerID(), batch.ProducerEpoch(), batch.Sequence(batch.LastOffset()),
			batch.LastOffset(), batch.lastDelta(), batch.MaxTimestamp(), none, none,
		})
	}
}

func (p producers) add(batch ProducerBatch) {
	recent := p[batch.ProducerID]
	if len(recent) > 0 && recent[0].Epoch != batch.Epoch {
		recent = recent[:0]
	}
	if len(recent) == rememberedBatches {
		recent = append(recent[:0], recent[1:]...)
	}
	p[batch.ProducerID] = append(recent, batch)
	if len(p) > maxProducers {
		p.forgetLongestIdle()
	}
}

// forgetIdle bounds the memory: every start of a producer takes a new id.
func (p producers) forgetIdle(since int64) {
	for id := range p {
		if last, _ := p.last(id); last.Timestamp <= since {
			delete(p, id)
		}
	}
}
