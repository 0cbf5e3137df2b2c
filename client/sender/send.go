package sender

import (
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/internal/cli"
)

// Record is Java's ProducerRecord. A nil Key is no key.
type Record struct {
	Topic      string
	Key, Value []byte
}

// Result is what became of a record: its place in a log, or why there is none to tell.
type Result struct {
	Partition int32
	Offset    int64 // -1 with acks=0, since the broker does not answer
	Err       error
}

// Callback is called once for each record, usually on the sender goroutine.
// Nothing is sent while it runs.
type Callback func(Result)

// ErrClosed is the result of a Send after Close.
var ErrClosed = errors.New("Cannot perform operation after producer has been closed") //nolint:staticcheck // Java's words

// Send returns once the record is in memory. Only the callback learns more.
func (p *Producer) Send(record Record, callback Callback) {
	err := p.enqueue(record, callback)
	if err != nil {
		callback(Result{Err: err}) // Java does not throw here either
	}
}

func (p *Producer) enqueue(record Record, callback Callback) error {
	deadline := time.Now().Add(p.settings.MaxBlock)
	topic, err := p.awaitMetadata(record.Topic, deadline)
	if err != nil {
		return err
	}
	size := upperBound(record)
	if err := p.checkSize(size); err != nil {
		return err
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	partition := p.choosePartition(topic, record)
	return p.accumulate(topic.queues[partition], record, callback, deadline)
}

// checkSize knows only the producer's own limits. It has not heard of the topic's.
func (p *Producer) checkSize(size int) error {
	var limit string
	switch {
	case size > p.settings.MaxRequestSize:
		limit = fmt.Sprintf("%d, which is the value of the max.request.size configuration", p.settings.MaxRequestSize)
	case size > p.settings.BufferMemory:
		limit = "the total memory buffer you have configured with the buffer.memory configuration"
	default:
		return nil
	}
	return cli.JavaError{
		Class: cli.ExceptionName(kerr.MessageTooLarge),
		Text:  fmt.Sprintf("The message is %d bytes when serialized which is larger than %s.", size, limit),
	}
}
