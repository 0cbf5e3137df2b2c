package pollloop

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"glassbroker/internal/cli"
)

// turn is how long the loops wait before they look round again.
const turn = 50 * time.Millisecond

// patientTurns is how many may fail before that is worth a warning.
const patientTurns = 50

// Poll waits for records, until ctx ends.
//
// Calling it says "I have finished with what you gave me last time". That is
// why this is the only safe place to commit unasked or to give partitions away,
// and why a consumer that stops calling it must lose them.
func (c *Consumer) Poll(ctx context.Context) ([]*kgo.Record, error) {
	c.member.setWorkingSince(time.Time{})
	defer func() { c.member.setWorkingSince(time.Now()) }()

	for ctx.Err() == nil {
		c.maybeAutoCommit()
		if err := c.keepUpWithGroup(ctx); c.mustStop(err) {
			return nil, err
		}
		if err := c.findPositions(ctx); c.mustStop(err) {
			return nil, err
		}
		if len(c.buffer) == 0 {
			if err := c.fetch(ctx); err != nil {
				return nil, err
			}
		}
		if records := withoutMarkers(c.take()); len(records) > 0 {
			return records, nil
		}
	}
	return nil, ctx.Err()
}

// take hands out the front of the buffer. This is all that max.poll.records
// does: a Fetch request is sized in bytes, and has no field for a count.
func (c *Consumer) take() []*kgo.Record {
	count := min(len(c.buffer), c.settings.MaxPollRecords)
	records := c.buffer[:count:count]
	c.buffer = c.buffer[count:]
	for _, record := range records {
		// The position moves now, before the work. A commit stores the position.
		position := c.owned[partitionOf(record)]
		position.offset, position.epoch = record.Offset+1, record.LeaderEpoch
	}
	return records
}

// fetch fills the buffer with whatever the partitions' leaders have sent.
func (c *Consumer) fetch(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, turn)
	defer cancel()
	fetches := c.client.PollFetches(ctx)
	if c.buffer = fetches.Records(); slices.ContainsFunc(c.buffer, isData) {
		c.listener.Fetched(len(c.buffer))
		c.setbacks = 0
	}
	for _, failed := range fetches.Errors() {
		partition := Partition{Topic: failed.Topic, Partition: failed.Partition}
		loss, truncated := errors.AsType[*kgo.ErrDataLoss](failed.Err)
		switch {
		case c.owned[partition] == nil: // the turn ended, or the partition has moved on
		case errors.Is(failed.Err, kerr.OffsetOutOfRange):
			if err := c.outOfRange(partition); err != nil {
				return err
			}
		case errors.Is(failed.Err, kerr.TopicAuthorizationFailed):
			return cli.TopicDenied(failed.Topic)
		case truncated:
			cli.Log(c.log, "WARN", "Truncation detected for partition %s: %v", partition, failed.Err)
			c.Seek(partition, loss.ResetTo) // where the new leader's log parts from the old one's
		case kerr.IsRetriable(failed.Err) && !errors.Is(failed.Err, kerr.CorruptMessage):
		default:
			return cli.JavaError{Class: cli.ExceptionName(failed.Err), Text: "Cannot fetch " + partition.String() + ": " + failed.Err.Error()}
		}
	}
	return nil
}

// mustStop is isFatal, and mentions a passing error that does not pass. Java
// would go on trying in silence, and look merely idle.
func (c *Consumer) mustStop(err error) bool {
	if err != nil && !isFatal(err) {
		if c.setbacks++; c.setbacks == patientTurns {
			cli.Log(c.log, "WARN", "The consumer cannot start reading, and keeps trying: %v", err)
		}
	}
	return isFatal(err)
}

// isFatal is false for what the next turn may cure: a broker that cannot be
// reached, a leader or a coordinator on the move, a rebalance.
func isFatal(err error) bool {
	if code, fromBroker := errors.AsType[*kerr.Error](err); fromBroker {
		return !code.Retriable
	}
	_, fromClient := errors.AsType[cli.JavaError](err)
	return fromClient
}

func partitionOf(record *kgo.Record) Partition {
	return Partition{Topic: record.Topic, Partition: record.Partition}
}

// pause waits for one turn, and reports whether there should be another.
func pause(ctx context.Context) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(turn):
		return true
	}
}
