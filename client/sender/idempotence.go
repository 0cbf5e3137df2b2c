package sender

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/records"
)

var noProducer = records.Producer{ID: -1, Epoch: -1}

// number gives a batch its sequence number. A retry keeps it, and so the broker knows a repeat.
func (p *Producer) number(q *queue, b *batch) {
	b.producer = p.producer
	if !p.settings.Idempotent {
		b.sequence = -1
		return
	}
	if q.producer != p.producer {
		q.producer = p.producer
		q.nextSequence = 0
	}
	b.sequence = q.nextSequence
	q.nextSequence = (q.nextSequence + int32(len(b.callbacks))) & math.MaxInt32
}

// abandonSequence follows a batch that was sent and failed. Nobody knows now which
// number the broker expects, so a new epoch begins, in which it expects 0.
func (p *Producer) abandonSequence(b *batch) {
	switch {
	case !p.settings.Idempotent || b.attempts == 0 || b.producer != p.producer:
	case p.producer.Epoch == math.MaxInt16:
		p.producer = noProducer
	default:
		p.producer.Epoch++
	}
}

// hasProducerID asks a broker for an id if one is needed, and reports whether batches can go.
func (p *Producer) hasProducerID(now time.Time) bool {
	if !p.settings.Idempotent || p.producer != noProducer {
		return true
	}
	if p.initProducer.begin(now) {
		p.inBackground(p.askForProducerID)
	}
	return false
}

func (p *Producer) askForProducerID(ctx context.Context) {
	response, err := kmsg.NewPtrInitProducerIDRequest().RequestWith(ctx, p.client)
	if err == nil {
		err = kerr.ErrorForCode(response.ErrorCode)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.initProducer.end(p.settings.RetryBackoff)
	if err == nil {
		p.producer = records.Producer{ID: response.ProducerID, Epoch: response.ProducerEpoch}
	} else if isRefusal(err) {
		for _, q := range p.queues {
			for len(q.batches) > 0 && q.batches[0].attempts == 0 {
				p.finish(q, noOffset, err)
			}
		}
	}
}

// isRefusal reports whether a broker has answered with an error that asking again will not change.
func isRefusal(err error) bool {
	code, fromBroker := errors.AsType[*kerr.Error](err)
	return fromBroker && !code.Retriable
}
