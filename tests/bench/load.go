package main

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

// load is a number of records, and how they are sent.
type load struct {
	records, size         int
	connections, replicas int
	unbatched             bool // each connection waits for one record before it sends the next
}

// run produces the records and reads them back. Its figures are the two rates,
// the brokers' CPU milliseconds for a GB that goes in and out, their memory, and
// the client's share of the CPU in each direction.
func (l load) run(ctx context.Context, c *contender, sync durability) (figures, error) {
	l.records = scaled(l.records)
	return c.withTopic(ctx, l.replicas, sync, func(topic string) (figures, error) {
		if err := wakeMemory(c.spec.Dir, l.records*l.size*l.replicas); err != nil {
			return nil, err
		}
		before, err1 := c.usage()
		producing, err := l.produce(ctx, c, topic)
		if err != nil {
			return nil, err
		}
		between, err2 := c.usage()
		consuming, err := readBack(ctx, c, topic, newTally(l.records, l.size))
		after, err3 := c.usage()
		records := float64(l.records)
		return figures{
			records / producing.Seconds(), records / consuming.Seconds(),
			milliseconds(after.cpu-before.cpu) / (records * float64(l.size) / 1e9), max(between.megabytes, after.megabytes),
			clientShare(before, between), clientShare(between, after),
		}, errors.Join(err, err1, err2, err3)
	})
}

// produce returns the time from the first record to the last acknowledgement.
func (l load) produce(ctx context.Context, c *contender, topic string) (time.Duration, error) {
	options := []kgo.Opt{kgo.DefaultProduceTopic(topic)}
	if l.unbatched {
		options = append(options, kgo.ProducerLinger(0), kgo.RecordPartitioner(kgo.RoundRobinPartitioner()))
	}
	clients := make([]*kgo.Client, l.connections)
	for i := range clients {
		clients[i] = c.client(options...)
		defer clients[i].Close()
		if _, _, err := clients[i].ProducerID(ctx); err != nil {
			return 0, err
		}
	}
	began := time.Now()
	err := together(len(clients), func(i int) error {
		return l.send(ctx, clients[i], i*l.records/len(clients), (i+1)*l.records/len(clients))
	})
	return time.Since(began), err
}

// send numbers each record in the first bytes of its value. It uses records
// again once they are acknowledged, to leave the CPU to the broker.
func (l load) send(ctx context.Context, client *kgo.Client, from, to int) error {
	window := 10_000 // records that may be waiting for an answer
	if l.unbatched {
		window = 1
	}
	free := make(chan *kgo.Record, window)
	for range window {
		free <- kgo.SliceRecord(randomBytes(l.size))
	}
	var failure error // promises run one at a time
	acknowledged := func(record *kgo.Record, err error) {
		if err != nil {
			failure = err
		}
		free <- record
	}
	for number := from; number < to && ctx.Err() == nil; number++ {
		record := <-free
		*record = kgo.Record{Value: record.Value}
		binary.BigEndian.PutUint64(record.Value, uint64(number))
		client.Produce(ctx, record, acknowledged)
	}
	if err := client.Flush(ctx); err != nil {
		return err
	}
	return errors.Join(failure, ctx.Err())
}

func randomBytes(size int) []byte {
	value := make([]byte, size)
	rand.Read(value)
	return value
}

// together runs count jobs at once.
func together(count int, job func(i int) error) error {
	errs := make([]error, count)
	var jobs sync.WaitGroup
	for i := range count {
		jobs.Go(func() { errs[i] = job(i) })
	}
	jobs.Wait()
	for i, err := range errs {
		if err != nil {
			return fmt.Errorf("client %d: %w", i, err)
		}
	}
	return nil
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }
