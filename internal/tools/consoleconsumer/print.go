package consoleconsumer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/signal"
	"slices"
	"syscall"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"glassbroker/client/pollloop"
	"glassbroker/internal/cli"
)

type printer struct {
	groupID string
	*options
	format   formatter
	out, log io.Writer
	count    int64
}

// run prints until it is told to stop. Like Kafka's tool, it reports a failed
// poll, a timeout included, and still exits with 0.
func (p *printer) run(ctx context.Context, consumer *pollloop.Consumer) error {
	// Behind `| head`, the consumer must live to leave its group.
	signal.Ignore(syscall.SIGPIPE)

	for !p.enough() {
		records, err := p.poll(ctx, consumer)
		if errors.Is(err, context.Canceled) {
			return nil
		}
		if errors.Is(err, kerr.GroupAuthorizationFailed) {
			err = cli.JavaError{Class: cli.ExceptionName(err), Text: "Not authorized to access group: " + p.groupID}
		}
		if err != nil {
			cli.Log(p.log, "ERROR", "Error processing message, terminating consumer process: \n%s", cli.Exception(err, ""))
			return nil
		}
		unprinted, err := p.print(records)
		// Closing commits the positions, which must not pass what nobody has seen.
		for _, record := range slices.Backward(unprinted) {
			consumer.Seek(pollloop.Partition{Topic: record.Topic, Partition: record.Partition}, record.Offset)
		}
		if errors.Is(err, errNoReader) {
			fmt.Fprintln(p.log, "Unable to write to standard out, closing consumer.")
			return nil
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *printer) enough() bool { return p.maxMessages >= 0 && p.count >= p.maxMessages }

func (p *printer) poll(ctx context.Context, consumer *pollloop.Consumer) ([]*kgo.Record, error) {
	if p.timeoutMillis >= 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, cli.Milliseconds(p.timeoutMillis))
		defer cancel()
	}
	records, err := consumer.Poll(ctx)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, cli.Timeout("")
	}
	return records, err
}

var errNoReader = errors.New("standard output is closed")

func (p *printer) print(records []*kgo.Record) (unprinted []*kgo.Record, err error) {
	for i, record := range records {
		if p.enough() {
			return records[i:], nil
		}
		text, err := p.format(record)
		if err != nil {
			err = fmt.Errorf("%s-%d, offset %d: %s", record.Topic, record.Partition, record.Offset, cli.Exception(err, ""))
			if !p.skipOnError {
				return records[i:], err
			}
			cli.Log(p.log, "ERROR", "Error processing message, skipping this message: %v", err)
		} else if _, err := p.out.Write(text); err != nil {
			return records[i:], errNoReader
		}
		p.count++
	}
	return nil, nil
}
