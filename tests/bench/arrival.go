package main

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

// tally checks that each numbered record arrives, whole and once. The client has
// verified each batch's checksum by then.
type tally struct {
	seen          []bool
	size, missing int
}

func newTally(records, size int) *tally { return &tally{make([]bool, records), size, records} }

func (t *tally) add(value []byte) (number uint64, err error) {
	if len(value) != t.size {
		return 0, fmt.Errorf("a record has %d bytes, and had %d", len(value), t.size)
	}
	switch number = binary.BigEndian.Uint64(value); {
	case number >= uint64(len(t.seen)):
		return 0, fmt.Errorf("record %d was never sent", number)
	case t.seen[number]:
		return 0, fmt.Errorf("record %d arrived twice", number)
	}
	t.seen[number] = true
	t.missing--
	return number, nil
}

// receive polls until nothing is missing, and tells arrived of each record.
func (t *tally) receive(ctx context.Context, consumer *kgo.Client, arrived func(number uint64)) error {
	for t.missing > 0 {
		fetches := consumer.PollFetches(ctx)
		if err := fetches.Err(); err != nil {
			return fmt.Errorf("%d records have not arrived: %w", t.missing, err)
		}
		for record := range fetches.RecordsAll() {
			number, err := t.add(record.Value)
			if err != nil {
				return err
			}
			arrived(number)
		}
	}
	return nil
}

// readBack consumes a whole topic, and returns how long that took.
func readBack(ctx context.Context, c *contender, topic string, expected *tally) (time.Duration, error) {
	if err := checkCount(ctx, c, topic, expected.missing); err != nil {
		return 0, err
	}
	began := time.Now()
	consumer := c.client(kgo.ConsumeTopics(topic))
	defer consumer.Close()
	err := expected.receive(ctx, consumer, func(uint64) {})
	return time.Since(began), err
}

// checkCount compares a topic's end offsets with what was acknowledged.
func checkCount(ctx context.Context, c *contender, topic string, sent int) error {
	admin := kadm.NewClient(c.client())
	defer admin.Close()
	ends, err := admin.ListEndOffsets(ctx, topic)
	if err := errors.Join(err, ends.Error()); err != nil {
		return err
	}
	held := 0
	ends.Each(func(end kadm.ListedOffset) { held += int(end.Offset) })
	if held != sent {
		return fmt.Errorf("%s holds %d records, and %d were sent", topic, held, sent)
	}
	return nil
}
