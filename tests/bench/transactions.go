package main

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	transactionalProducers = 10
	transactionRecords     = 10 // dealt to the partitions in turn
	transactionRecordSize  = 100
)

// commitTransactions has each producer commit one transaction after another. Its
// figure is how many are committed in a second.
func commitTransactions(ctx context.Context, c *contender, sync durability) (figures, error) {
	each := scaled(300)
	return c.withTopic(ctx, 1, sync, func(topic string) (figures, error) {
		producers := make([]*kgo.Client, transactionalProducers)
		for i := range producers {
			producers[i] = c.transactional(topic, i)
			defer producers[i].Close()
			if _, _, err := producers[i].ProducerID(ctx); err != nil {
				return nil, err
			}
		}
		began := time.Now()
		err := together(len(producers), func(i int) (err error) {
			for number := i * each; number < (i+1)*each && err == nil; number++ {
				err = commit(ctx, producers[i], number)
			}
			return err
		})
		took := time.Since(began)
		if err != nil {
			return nil, err
		}
		count := each * len(producers)
		return figures{float64(count) / took.Seconds()}, readCommitted(ctx, c, topic, count)
	})
}

// useTransactionalIDs has each of them begin, commit one transaction and leave, ten at a time.
func useTransactionalIDs(ctx context.Context, c *contender, count int) error {
	topic, err := c.createTopic(ctx, topicPartitions, 1, byDefault)
	if err != nil {
		return err
	}
	err = tenAtATime(count, func(i int) error {
		producer := c.transactional(topic, i)
		defer producer.Close()
		return commit(ctx, producer, i)
	})
	if err != nil {
		return err
	}
	return readCommitted(ctx, c, topic, count)
}

func (c *contender) transactional(topic string, id int) *kgo.Client {
	return c.client(kgo.DefaultProduceTopic(topic), kgo.TransactionalID(fmt.Sprint("producer-", id)),
		kgo.ProducerLinger(0), kgo.RecordPartitioner(kgo.RoundRobinPartitioner()))
}

// commit writes the transaction that has this number.
func commit(ctx context.Context, producer *kgo.Client, number int) error {
	if err := producer.BeginTransaction(); err != nil {
		return err
	}
	records := make([]*kgo.Record, transactionRecords)
	for i := range records {
		records[i] = kgo.SliceRecord(make([]byte, transactionRecordSize))
		binary.BigEndian.PutUint64(records[i].Value, uint64(number*transactionRecords+i))
	}
	return errors.Join(producer.ProduceSync(ctx, records...).FirstErr(), producer.EndTransaction(ctx, kgo.TryCommit))
}

func readCommitted(ctx context.Context, c *contender, topic string, transactions int) error {
	consumer := c.client(kgo.ConsumeTopics(topic), kgo.FetchIsolationLevel(kgo.ReadCommitted()))
	defer consumer.Close()
	return newTally(transactions*transactionRecords, transactionRecordSize).receive(ctx, consumer, func(uint64) {})
}
