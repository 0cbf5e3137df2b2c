package sender

import (
	"errors"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/internal/cli"
)

const noOffset = -1

// run is the sender goroutine. It ends when Close has been called and no batch is left.
func (p *Producer) run() {
	defer close(p.finished)
	for more := true; more; {
		p.awaitWork()
		p.mu.Lock()
		now := time.Now()
		p.expireBatches(now)
		p.refreshMetadata(now)
		p.sendReadyBatches(now)
		more = !p.closing || p.freeMemory < p.settings.BufferMemory
		callbacks := p.dueCallbacks
		p.dueCallbacks = nil
		p.mu.Unlock()
		for _, callback := range callbacks {
			callback()
		}
	}
}

// expireBatches gives up by the clock alone. A batch that is in flight may yet be written.
func (p *Producer) expireBatches(now time.Time) {
	for _, q := range p.queues {
		for len(q.batches) > 0 && now.Sub(q.batches[0].createdAt) >= p.settings.DeliveryTimeout {
			p.finish(q, noOffset, expired(q, now))
		}
	}
}

func expired(q *queue, now time.Time) error {
	b := q.batches[0]
	return cli.Timeout("Expiring %d record(s) for %s-%d:%d ms has passed since batch creation. "+
		"The request has not been sent, or no server response has been received yet.",
		len(b.callbacks), q.topic, q.partition, now.Sub(b.createdAt).Milliseconds())
}

func (p *Producer) sendReadyBatches(now time.Time) {
	for _, q := range p.queues {
		if p.canSend(q, now) && p.isReady(q, now) && p.hasProducerID(now) {
			p.produce(q.leader, p.drain(q.leader, now))
		}
	}
}

func (p *Producer) canSend(q *queue, now time.Time) bool {
	if len(q.batches) == 0 || q.leader < 0 || p.busy[q.leader] {
		return false
	}
	return !q.batches[0].inFlight && !now.Before(q.batches[0].retryAt)
}

// isReady says whether a partition's first batch has waited enough.
func (p *Producer) isReady(q *queue, now time.Time) bool {
	first := q.batches[0]
	full := len(q.batches) > 1 || first.size() >= p.settings.BatchSize
	lingered := now.Sub(first.createdAt) >= p.settings.Linger
	return full || lingered || first.attempts > 0 || p.blocked > 0 || p.closing
}

// drain fills one request. Once it must go, it takes that broker's other
// partitions along, ready or not.
func (p *Producer) drain(broker int32, now time.Time) map[*queue]*batch {
	taken := map[*queue]*batch{}
	size := 0
	for i := range p.queues {
		q := p.queues[(p.requests+i)%len(p.queues)] // each has its turn to be first
		if q.leader != broker || !p.canSend(q, now) {
			continue
		}
		b := q.batches[0]
		size += b.size()
		if size > p.settings.MaxRequestSize && len(taken) > 0 {
			break
		}
		if b.attempts == 0 {
			p.number(q, b)
		}
		b.attempts++
		b.inFlight = true
		taken[q] = b
	}
	p.requests++
	return taken
}

// complete acts on the broker's answer for one batch, or on the lack of one.
func (p *Producer) complete(q *queue, b *batch, baseOffset int64, err error) {
	b.inFlight = false
	if len(q.batches) == 0 || q.batches[0] != b {
		return // it has expired, and the application has been told that it failed
	}
	switch {
	case err == nil || b.attempts > p.settings.Retries:
		p.finish(q, baseOffset, err)
	case errors.Is(err, kerr.OutOfOrderSequenceNumber), errors.Is(err, kerr.UnknownProducerID):
		p.abandonSequence(b)
		b.attempts = 0 // it was not written, so it may have new numbers
	case kerr.IsRetriable(err):
		b.retryAt = time.Now().Add(p.settings.RetryBackoff)
		p.metadataIsStale = true // the leader may have moved
	default:
		p.finish(q, noOffset, err)
	}
}
