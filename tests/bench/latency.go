package main

import (
	"context"
	"encoding/binary"
	"errors"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

// endToEnd sends a record each millisecond, whether or not the last has been
// answered, so that a stall counts against every record that it delays. Its
// figures are the 99th percentile and the median, from Produce to the poll.
func endToEnd(ctx context.Context, c *contender, sync durability) (figures, error) {
	const size = 100
	settling, measured := scaled(500), scaled(3000) // the first ones wait for connections
	return c.withTopic(ctx, 1, sync, func(topic string) (figures, error) {
		ctx, fail := context.WithCancelCause(ctx)
		defer fail(nil)
		consumer := c.client(kgo.ConsumeTopics(topic))
		defer consumer.Close()
		producer := c.client(kgo.DefaultProduceTopic(topic), kgo.ProducerLinger(0), kgo.RecordPartitioner(kgo.RoundRobinPartitioner()))
		defer producer.Close()

		count := settling + measured
		sent, received := make([]time.Time, count), make([]time.Time, count)
		done := make(chan error, 1)
		go func() {
			done <- newTally(count, size).receive(ctx, consumer, func(number uint64) { received[number] = time.Now() })
		}()
		began := time.Now()
		for number := range count {
			time.Sleep(time.Until(began.Add(time.Duration(number) * time.Millisecond)))
			value := randomBytes(size)
			binary.BigEndian.PutUint64(value, uint64(number))
			sent[number] = time.Now()
			producer.Produce(ctx, kgo.SliceRecord(value), func(_ *kgo.Record, err error) {
				if err != nil {
					fail(err)
				}
			})
		}
		if err := errors.Join(<-done, producer.Flush(ctx), context.Cause(ctx)); err != nil {
			return nil, err
		}
		var delays []float64
		for number := settling; number < count; number++ {
			delays = append(delays, milliseconds(received[number].Sub(sent[number])))
		}
		slices.Sort(delays)
		return figures{delays[measured*99/100], delays[measured/2]}, nil
	})
}
