package logs

import (
	"math"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/records"
	"glassbroker/broker/wire"
)

// rememberedBatches is why an idempotent producer may have no more than five
// requests in flight: any of those may come again.
const rememberedBatches = 5

// producers holds the latest batches of each idempotent producer, by producer id
// and oldest first.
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

// findDuplicate returns the earlier write of a batch that is being retried.
func (p producers) findDuplicate(batch records.Batch) (ProducerBatch, bool) {
	for _, earlier := range p[batch.ProducerID()] {
		sameRange := earlier.LastSequence == batch.Sequence(batch.LastOffset()) && earlier.OffsetDelta == batch.LastOffsetDelta()
		if sameRange && earlier.Epoch == batch.ProducerEpoch() {
			return earlier, true
		}
	}
	return ProducerBatch{}, false
}

// checkSequence refuses a batch that is not its producer's next.
func (p producers) checkSequence(batch records.Batch) error {
	last, known := p.last(batch.ProducerID())
	if !known {
		return nil // it may have been here before, and been forgotten
	}
	if err := p.checkEpoch(batch.Producer()); err != nil {
		return err
	}
	expected := (last.LastSequence + 1) & math.MaxInt32 // after the largest int32 comes 0
	if batch.ProducerEpoch() > last.Epoch {
		expected = 0 // a new producer epoch starts counting again
	}
	sequence := batch.Sequence(batch.BaseOffset())
	if sequence != expected {
		return wire.Errorf(kerr.OutOfOrderSequenceNumber, "producer %d sent sequence number %d, and the next should be %d",
			last.ProducerID, sequence, expected)
	}
	return nil
}

func (p producers) checkEpoch(producer records.Producer) error {
	last, known := p.last(producer.ID)
	if known && producer.Epoch < last.Epoch {
		return wire.Errorf(kerr.InvalidProducerEpoch, "producer %d sent epoch %d, but has already written with epoch %d",
			producer.ID, producer.Epoch, last.Epoch)
	}
	return nil
}

// remember notes a batch that has been appended, if its producer is idempotent. Log.noteProducer calls it.
func (p producers) remember(batch records.Batch) {
	if batch.ProducerID() > none {
		p.add(rememberedBatch(batch))
	}
}
