package worker

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"

	"glassbroker/client/pollloop"
	"glassbroker/internal/cli"
)

// write follows its input a line at a time, so a transaction stays open until a line ends it.
func (w *worker) write(ctx context.Context, input io.Reader) error {
	if err := w.producer.init(ctx); err != nil {
		return err
	}
	w.say("initialised %s", w.producer.id)
	lines, scanner := make(chan string), bufio.NewScanner(input)
	go func() {
		defer close(lines)
		for scanner.Scan() {
			lines <- strings.TrimSpace(scanner.Text())
		}
	}()
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case line, more := <-lines:
			if !more {
				return scanner.Err()
			}
			if err := w.follow(line); err != nil {
				return err
			}
		}
	}
}

func (w *worker) follow(line string) error {
	topic, value, isRecord := strings.Cut(line, " ")
	switch {
	case line == "":
	case isRecord:
		record := &kgo.Record{Topic: topic, Value: []byte(value)}
		if err := w.producer.send(record); err != nil {
			return err
		}
		w.sayRecord("wrote", record)
	case line == "commit":
		if err := w.producer.end(kgo.TryCommit); err != nil {
			return err
		}
		w.say("transaction-committed")
	case line == "abort":
		if err := w.producer.end(kgo.TryAbort); err != nil {
			return err
		}
		w.say("transaction-aborted")
	default: // going on could commit a transaction with a record missing
		return cli.JavaError{Class: "java.lang.IllegalArgumentException", Text: fmt.Sprintf("%q is not TOPIC VALUE, commit or abort", line)}
	}
	return nil
}

// copy reads one topic and writes another. With a transactional id, each poll's copies and
// their commit take effect together.
func (w *worker) copy(ctx context.Context, consumer *pollloop.Consumer) error {
	if w.producer.id != "" {
		if err := w.producer.init(ctx); err != nil {
			return err
		}
		w.say("initialised %s", w.producer.id)
	}
	consumer.Subscribe(w.topic)
	for w.maxRecords == 0 || w.records < w.maxRecords {
		records, err := consumer.Poll(ctx)
		if err != nil {
			return err
		}
		w.polls++
		w.say("poll records=%d", len(records))

		offsets := map[pollloop.Partition]int64{}
		for _, record := range records {
			if err := w.producer.send(&kgo.Record{Topic: w.copyTo, Key: record.Key, Value: record.Value}); err != nil {
				return err
			}
			offsets[pollloop.Partition{Topic: record.Topic, Partition: record.Partition}] = record.Offset + 1
			w.process(ctx, record)
		}
		if err := w.commitCopies(consumer, offsets); err != nil {
			return err
		}
	}
	return nil
}

func (w *worker) commitCopies(consumer *pollloop.Consumer, offsets map[pollloop.Partition]int64) error {
	if w.producer.id == "" {
		_ = consumer.CommitSync() // a failure is printed by the listener, and the next Poll rejoins
		return nil
	}
	if err := consumer.SendOffsetsToTransaction(w.producer.client, w.producer.id, offsets); err != nil {
		return err
	}
	if err := w.producer.end(kgo.TryCommit); err != nil {
		return err
	}
	w.say("transaction-committed %s", listOffsets(offsets))
	return nil
}
