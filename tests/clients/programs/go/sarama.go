package main

import (
	"context"
	"errors"
	"log"
	"sync"

	"github.com/IBM/sarama"
)

type saramaClient target

func (s saramaClient) create(_ context.Context, replicas int) error {
	admin, err := sarama.NewClusterAdmin(s.brokers, sarama.NewConfig())
	if err != nil {
		return err
	}
	defer admin.Close()
	return admin.CreateTopic(s.topic, &sarama.TopicDetail{NumPartitions: partitions, ReplicationFactor: int16(replicas)}, false)
}

func (s saramaClient) produce(_ context.Context, codec string) error {
	config := sarama.NewConfig()
	config.Producer.Return.Successes = true // a SyncProducer demands it
	if err := config.Producer.Compression.UnmarshalText([]byte(codec)); err != nil {
		return err
	}
	producer, err := sarama.NewSyncProducer(s.brokers, config)
	if err != nil {
		return err
	}
	defer producer.Close()
	return sendInput(func(records []record) error {
		for _, r := range records {
			err := insist(func() error {
				_, _, err := producer.SendMessage(&sarama.ProducerMessage{
					Topic: s.topic, Key: sarama.StringEncoder(r.key), Value: sarama.StringEncoder(r.value),
				})
				return err
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func (s saramaClient) consume(ctx context.Context, group string, committedOnly bool) error {
	config := sarama.NewConfig()
	config.Consumer.Offsets.Initial = sarama.OffsetOldest
	if committedOnly {
		config.Consumer.IsolationLevel = sarama.ReadCommitted
	}
	member, err := sarama.NewConsumerGroup(s.brokers, group, config)
	if err != nil {
		return err
	}
	for ctx.Err() == nil && err == nil { // Consume returns at each rebalance
		err = insist(func() error { return member.Consume(ctx, []string{s.topic}, printer{}) })
	}
	return errors.Join(err, member.Close())
}

type printer struct{}

func (printer) Setup(sarama.ConsumerGroupSession) error   { return nil }
func (printer) Cleanup(sarama.ConsumerGroupSession) error { return nil }

func (printer) ConsumeClaim(session sarama.ConsumerGroupSession, claim sarama.ConsumerGroupClaim) error {
	for message := range claim.Messages() {
		show(message.Partition, message.Offset, message.Key, message.Value)
		session.MarkMessage(message, "")
	}
	return nil
}

func (s saramaClient) transactionalProducer(id string) (sarama.SyncProducer, error) {
	config := sarama.NewConfig()
	config.Producer.Transaction.ID = id
	// A transactional SyncProducer demands these.
	config.Producer.Return.Successes = true
	config.Producer.Idempotent = true
	config.Producer.RequiredAcks = sarama.WaitForAll
	config.Net.MaxOpenRequests = 1
	return sarama.NewSyncProducer(s.brokers, config)
}

func (s saramaClient) transact(_ context.Context, id string) error {
	producer, err := s.transactionalProducer(id)
	if err != nil {
		return err
	}
	defer producer.Close()
	steps := map[string]func() error{"begin": producer.BeginTxn, "commit": producer.CommitTxn, "abort": producer.AbortTxn}
	return transactInput(steps, func(r record) error {
		_, _, err := producer.SendMessage(&sarama.ProducerMessage{
			Topic: s.topic, Key: sarama.StringEncoder(r.key), Value: sarama.StringEncoder(r.value),
		})
		return err
	})
}

func (s saramaClient) copy(ctx context.Context, group, to string) error {
	producer, err := s.transactionalProducer(group)
	if err != nil {
		return err
	}
	defer producer.Close()
	config := sarama.NewConfig()
	config.Consumer.Offsets.Initial = sarama.OffsetOldest
	config.Consumer.Offsets.AutoCommit.Enable = false
	config.Consumer.IsolationLevel = sarama.ReadCommitted
	member, err := sarama.NewConsumerGroup(s.brokers, group, config)
	if err != nil {
		return err
	}
	handler := &copier{producer: producer, group: group, to: to}
	for ctx.Err() == nil && err == nil {
		err = member.Consume(ctx, []string{s.topic}, handler)
	}
	return errors.Join(err, member.Close())
}

type copier struct {
	printer
	turn      sync.Mutex // each partition has a goroutine, and they share the producer
	producer  sarama.SyncProducer
	group, to string
}

func (c *copier) ConsumeClaim(_ sarama.ConsumerGroupSession, claim sarama.ConsumerGroupClaim) error {
	for message := range claim.Messages() {
		if err := c.copy(message); err != nil {
			log.Fatal(err) // sarama would only log a returned error
		}
	}
	return nil
}

func (c *copier) copy(message *sarama.ConsumerMessage) error {
	c.turn.Lock()
	defer c.turn.Unlock()
	if err := c.producer.BeginTxn(); err != nil {
		return err
	}
	_, _, err := c.producer.SendMessage(&sarama.ProducerMessage{
		Topic: c.to, Key: sarama.ByteEncoder(message.Key), Value: sarama.ByteEncoder(message.Value),
	})
	if err != nil {
		return err
	}
	if err := c.producer.AddMessageToTxn(message, c.group, nil); err != nil {
		return err
	}
	return c.producer.CommitTxn()
}
