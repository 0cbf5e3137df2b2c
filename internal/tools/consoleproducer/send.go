package consoleproducer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cli"
)

// What a batch adds to the bytes of its lines, at most, as Java counts it.
const batchOverhead = 88

// sender gathers lines for linger.ms or up to batch.size, delivers them, and
// only then takes more. So a record that must be sent again is never overtaken.
type sender struct {
	settings
	topic    string
	sync     bool
	log      io.Writer
	client   *kgo.Client
	attempts attempts
	// rejected ends if a broker and this client fail to authenticate. A signal does not end it.
	rejected context.Context

	waiting []*kgo.Record
	bytes   int
	due     <-chan time.Time // when the oldest has lingered enough
}

// sendAll ends at the end of the input or on a signal, with all that was read delivered.
func (s *sender) sendAll(ctx context.Context, lines <-chan line) error {
	for {
		var err error
		select {
		case next, more := <-lines:
			if !more || next.err != nil {
				return errors.Join(s.flush(), next.err)
			}
			err = s.add(next)
		case <-s.due:
			err = s.flush()
		case <-ctx.Done():
			for range len(lines) {
				if next := <-lines; next.err == nil {
					err = errors.Join(err, s.add(next))
				}
			}
			return errors.Join(err, s.flush())
		}
		if err != nil {
			return err
		}
	}
}

func (s *sender) add(next line) error {
	if next.size+batchOverhead > s.maxRequestSize {
		return s.fail(next.record, next.size, cli.JavaError{Class: cli.ExceptionName(kerr.MessageTooLarge), Text: fmt.Sprintf(
			"The message is %d bytes when serialized which is larger than %d, which is the value of the max.request.size configuration.",
			next.size+batchOverhead, s.maxRequestSize)})
	}
	size := sizeAfter(s.waiting, next.record)
	if batchOverhead+s.bytes+size > s.batchSize {
		if err := s.flush(); err != nil {
			return err
		}
		size = sizeAfter(s.waiting, next.record) // it is the first of its batch now
	}
	if len(s.waiting) == 0 {
		s.due = time.After(s.linger)
	}
	next.record.Topic = s.topic
	s.waiting, s.bytes = append(s.waiting, next.record), s.bytes+size
	if s.sync {
		return s.flush()
	}
	return nil
}

// sizeAfter is the bytes that a record takes behind others in a batch. It holds
// its distance from the first in time and in offset, and those numbers grow.
func sizeAfter(earlier []*kgo.Record, record *kgo.Record) int {
	encoded := kmsg.Record{OffsetDelta: int32(len(earlier)), Key: record.Key, Value: record.Value}
	if len(earlier) > 0 {
		encoded.TimestampDelta64 = record.Timestamp.UnixMilli() - earlier[0].Timestamp.UnixMilli()
	}
	for _, header := range record.Headers {
		encoded.Headers = append(encoded.Headers, kmsg.Header{Key: header.Key, Value: header.Value})
	}
	length := len(encoded.AppendTo(nil)) - 1 // less its own length, which is still 0
	return kbin.VarintLen(int32(length)) + length
}

// flush delivers what is waiting. kgo retries a broker's refusal, and counts it
// against retries. It would also count each failure to find or to dial a leader,
// where Java waits for delivery.timeout.ms, so those records are sent again here.
func (s *sender) flush() error {
	records := s.waiting
	s.waiting, s.bytes, s.due = nil, 0, nil
	s.attempts.reset()
	for len(records) > 0 {
		started := records[0].Timestamp
		failures, err := s.deliver(records, started.Add(s.deliveryTimeout))
		if err != nil {
			return err
		}
		records = nil
		for _, failed := range failures {
			if err := s.giveUp(failed, time.Since(started), len(failures)); err == nil {
				records = append(records, &kgo.Record{
					Topic: s.topic, Key: failed.Record.Key, Value: failed.Record.Value,
					Headers: failed.Record.Headers, Timestamp: failed.Record.Timestamp,
				})
			} else if err := s.fail(failed.Record, len(failed.Record.Value), err); err != nil {
				return err
			}
		}
		if len(records) > 0 {
			time.Sleep(100 * time.Millisecond)
		}
	}
	return nil
}

// deliver returns the records that failed, in their order.
func (s *sender) deliver(records []*kgo.Record, deadline time.Time) (failures []kgo.ProduceResult, err error) {
	results := make([]error, len(records))
	var answered sync.WaitGroup
	answered.Add(len(records))
	for i, record := range records {
		s.client.Produce(context.Background(), record, func(_ *kgo.Record, err error) {
			results[i] = err
			answered.Done()
		})
	}
	ctx, cancel := context.WithDeadline(s.rejected, deadline)
	defer cancel()
	if s.client.Flush(ctx) != nil {
		// An idempotent client never abandons a batch that may have arrived, unless it is closed.
		s.client.Close()
		if err := context.Cause(s.rejected); err != nil {
			return nil, err
		}
		fresh, err := kgo.NewClient(s.client.Opts()...)
		if err != nil {
			return nil, err
		}
		s.client = fresh
	}
	answered.Wait()
	for i, err := range results {
		if err != nil {
			failures = append(failures, kgo.ProduceResult{Record: records[i], Err: err})
		}
	}
	return failures, nil
}

// giveUp returns the error to report, or nil if Java would go on trying.
func (s *sender) giveUp(failed kgo.ProduceResult, age time.Duration, count int) error {
	dial, _ := errors.AsType[*net.OpError](failed.Err)
	noTopic := errors.Is(failed.Err, kerr.UnknownTopicOrPartition)
	unanswered := errors.Is(failed.Err, kgo.ErrRecordRetries) || dial != nil && dial.Op == "dial"
	noLeader := errors.Is(failed.Err, kerr.LeaderNotAvailable) || unanswered
	switch {
	case unanswered && s.attempts.most() > s.retries:
		return kerr.NetworkException
	case errors.Is(failed.Err, kerr.InvalidTopicException):
		return cli.InvalidTopic(s.topic)
	case errors.Is(failed.Err, kerr.TopicAuthorizationFailed):
		return cli.TopicDenied(s.topic)
	case noTopic && age >= s.maxBlock:
		return cli.Timeout("Topic %s not present in metadata after %d ms.", s.topic, s.maxBlock.Milliseconds())
	case errors.Is(failed.Err, kgo.ErrClientClosed), noLeader && age >= s.deliveryTimeout:
		return cli.Timeout("Expiring %d record(s) for %s-%d:%d ms has passed since batch creation",
			count, s.topic, failed.Record.Partition, age.Milliseconds())
	case noTopic || noLeader:
		return nil
	}
	return failed.Err
}

// fail reports a record that was not delivered. As in Kafka, only --sync stops for it.
func (s *sender) fail(record *kgo.Record, valueSize int, err error) error {
	if s.sync {
		return errors.New(cli.Exception(err, ""))
	}
	size := func(field []byte, length int) string {
		if field == nil && length == 0 {
			return "null"
		}
		return fmt.Sprintf("%d bytes", length)
	}
	cli.Log(s.log, "ERROR", "Error when sending message to topic %s with key: %s, value: %s with error:\n%s",
		s.topic, size(record.Key, len(record.Key)), size(record.Value, valueSize), cli.Exception(err, ""))
	return nil
}
