package sender

import (
	"fmt"
	"time"

	"glassbroker/broker/records"
	"glassbroker/internal/cli"
)

// queue is one partition's batches, oldest first. Records join the last, and
// only the first is ever sent, so a retry cannot be overtaken.
type queue struct {
	topic     string
	partition int32
	leader    int32 // -1 if there is none
	batches   []*batch

	producer     records.Producer // whose sequence numbers these are
	nextSequence int32
}

// batch holds its memory from its first record until its callbacks.
type batch struct {
	createdAt time.Time
	memory    int
	records   []byte     // encoded
	callbacks []Callback // one for each record
	latest    time.Time  // when the last record was added

	attempts int
	inFlight bool
	retryAt  time.Time
	producer records.Producer
	sequence int32
}

// accumulate adds a record to the partition's last batch, or begins a new one.
func (p *Producer) accumulate(q *queue, record Record, callback Callback, deadline time.Time) error {
	if p.closing {
		return ErrClosed
	}
	defer p.wakeSender()
	if len(q.batches) > 0 && q.batches[len(q.batches)-1].tryAppend(record, callback) {
		return nil
	}
	memory := max(p.settings.BatchSize, upperBound(record))
	if err := p.allocate(memory, deadline); err != nil {
		return err
	}
	fresh := &batch{createdAt: time.Now(), memory: memory}
	fresh.tryAppend(record, callback)
	q.batches = append(q.batches, fresh)
	return nil
}

// tryAppend refuses a record that does not fit. It also refuses once the batch
// has been sent, since a retry must be the same batch.
func (b *batch) tryAppend(record Record, callback Callback) bool {
	now := time.Now()
	encoded := b.encodeRecord(record, now)
	if b.attempts > 0 || records.HeaderSize+len(b.records)+len(encoded) > b.memory {
		return false
	}
	b.records = append(b.records, encoded...)
	b.callbacks = append(b.callbacks, callback)
	b.latest = now
	return true
}

// allocate is where Send blocks. Memory comes back only when a batch ends.
func (p *Producer) allocate(size int, deadline time.Time) error {
	for p.freeMemory < size {
		if !time.Now().Before(deadline) {
			return p.bufferExhausted(size)
		}
		p.awaitMemory(deadline)
		if p.closing {
			return ErrClosed
		}
	}
	p.freeMemory -= size
	return nil
}

// awaitMemory lets go of the mutex until a batch ends, or the deadline comes.
func (p *Producer) awaitMemory(deadline time.Time) {
	alarm := time.AfterFunc(time.Until(deadline), func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.memoryFreed.Broadcast()
	})
	defer alarm.Stop()
	p.blocked++
	p.wakeSender()
	p.memoryFreed.Wait()
	p.blocked--
}

func (p *Producer) bufferExhausted(size int) error {
	return cli.JavaError{
		Class: "org.apache.kafka.clients.producer.BufferExhaustedException",
		Text: fmt.Sprintf("Failed to allocate %d bytes within the configured max blocking time %d ms. "+
			"Total memory: %d bytes. Available memory: %d bytes. Poolable size: %d bytes",
			size, p.settings.MaxBlock.Milliseconds(), p.settings.BufferMemory, p.freeMemory, p.settings.BatchSize),
	}
}

// finish ends a partition's first batch, which began at that offset or failed.
func (p *Producer) finish(q *queue, baseOffset int64, err error) {
	b := q.batches[0]
	q.batches[0] = nil
	q.batches = q.batches[1:]
	p.freeMemory += b.memory
	p.memoryFreed.Broadcast()
	if err != nil {
		p.abandonSequence(b)
	}
	for i, callback := range b.callbacks {
		result := Result{Partition: q.partition, Offset: baseOffset, Err: err}
		if baseOffset >= 0 {
			result.Offset += int64(i)
		}
		p.dueCallbacks = append(p.dueCallbacks, func() { callback(result) })
	}
}
