package main

import (
	"context"
	"log"

	"github.com/segmentio/kafka-go"
)

type kafkaGo target

func (k kafkaGo) client() *kafka.Client { return &kafka.Client{Addr: kafka.TCP(k.brokers...)} }

func (k kafkaGo) create(ctx context.Context, replicas int) error {
	response, err := k.client().CreateTopics(ctx, &kafka.CreateTopicsRequest{
		Topics: []kafka.TopicConfig{{Topic: k.topic, NumPartitions: partitions, ReplicationFactor: replicas}},
	})
	if err != nil {
		return err
	}
	return response.Errors[k.topic]
}

func (k kafkaGo) produce(ctx context.Context, codec string) error {
	// A Writer's own default is acks=0, which no broker can keep from losing records.
	writer := &kafka.Writer{Addr: kafka.TCP(k.brokers...), Topic: k.topic, RequiredAcks: kafka.RequireAll}
	if err := writer.Compression.UnmarshalText([]byte(codec)); err != nil {
		return err
	}
	defer writer.Close()
	return sendInput(func(records []record) error {
		var messages []kafka.Message
		for _, r := range records {
			messages = append(messages, kafka.Message{Key: []byte(r.key), Value: []byte(r.value)})
		}
		return insist(func() error { return writer.WriteMessages(ctx, messages...) })
	})
}

func (k kafkaGo) consume(ctx context.Context, group string, committedOnly bool) error {
	config := kafka.ReaderConfig{Brokers: k.brokers, Topic: k.topic, GroupID: group}
	if committedOnly {
		config.IsolationLevel = kafka.ReadCommitted
	}
	reader := kafka.NewReader(config)
	for ctx.Err() == nil {
		message, err := reader.FetchMessage(ctx)
		if err == nil {
			show(int32(message.Partition), message.Offset, message.Key, message.Value)
			err = reader.CommitMessages(ctx, message)
		}
		if err != nil {
			log.Print(err)
		}
	}
	return reader.Close()
}
