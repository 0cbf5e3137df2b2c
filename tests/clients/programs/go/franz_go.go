package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"log"
	"os"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl/scram"
)

type franzGo target

func (f franzGo) options(others ...kgo.Opt) []kgo.Opt {
	others = append(others, kgo.SeedBrokers(f.brokers...))
	login := scram.Auth{User: os.Getenv("CLIENT_USER"), Pass: os.Getenv("CLIENT_PASSWORD")}
	if login.Pass == "" {
		return others
	}
	authority, err := os.ReadFile(os.Getenv("CLIENT_AUTHORITY"))
	if err != nil {
		log.Fatal(err)
	}
	trusted := x509.NewCertPool()
	trusted.AppendCertsFromPEM(authority)
	return append(others, kgo.DialTLSConfig(&tls.Config{RootCAs: trusted}), kgo.SASL(login.AsSha512Mechanism()))
}

func (f franzGo) with(use func(*kgo.Client) error, options ...kgo.Opt) error {
	client, err := kgo.NewClient(f.options(append(options, kgo.DefaultProduceTopic(f.topic))...)...)
	if err != nil {
		return err
	}
	defer client.Close()
	return use(client)
}

func (f franzGo) create(ctx context.Context, replicas int) error {
	return f.with(func(client *kgo.Client) error {
		_, err := kadm.NewClient(client).CreateTopic(ctx, partitions, int16(replicas), nil, f.topic)
		return err
	})
}

func (f franzGo) produce(ctx context.Context, codec string) error {
	codecs := map[string]kgo.CompressionCodec{
		"none": kgo.NoCompression(), "gzip": kgo.GzipCompression(), "snappy": kgo.SnappyCompression(),
		"lz4": kgo.Lz4Compression(), "zstd": kgo.ZstdCompression(),
	}
	return f.with(func(client *kgo.Client) error {
		return sendInput(func(records []record) error {
			var messages []*kgo.Record
			for _, r := range records {
				messages = append(messages, kgo.KeyStringRecord(r.key, r.value))
			}
			return client.ProduceSync(ctx, messages...).FirstErr()
		})
	}, kgo.ProducerBatchCompression(codecs[codec]))
}

func (f franzGo) consume(ctx context.Context, group string, committedOnly bool) error {
	options := []kgo.Opt{kgo.ConsumerGroup(group), kgo.ConsumeTopics(f.topic)}
	if committedOnly {
		options = append(options, kgo.FetchIsolationLevel(kgo.ReadCommitted()))
	}
	return f.with(func(client *kgo.Client) error {
		for ctx.Err() == nil {
			fetches := client.PollFetches(ctx)
			fetches.EachError(func(_ string, _ int32, err error) { log.Print(err) })
			fetches.EachRecord(func(r *kgo.Record) { show(r.Partition, r.Offset, r.Key, r.Value) })
		}
		return nil
	}, options...)
}

func (f franzGo) transact(ctx context.Context, id string) error {
	return f.with(func(client *kgo.Client) error {
		steps := map[string]func() error{
			"begin":  client.BeginTransaction,
			"commit": func() error { return client.EndTransaction(ctx, kgo.TryCommit) },
			"abort":  func() error { return client.EndTransaction(ctx, kgo.TryAbort) },
		}
		return transactInput(steps, func(r record) error {
			return client.ProduceSync(ctx, kgo.KeyStringRecord(r.key, r.value)).FirstErr()
		})
	}, kgo.TransactionalID(id))
}

func (f franzGo) copy(ctx context.Context, group, to string) error {
	session, err := kgo.NewGroupTransactSession(f.options(kgo.TransactionalID(group),
		kgo.ConsumerGroup(group), kgo.ConsumeTopics(f.topic), kgo.FetchIsolationLevel(kgo.ReadCommitted()))...)
	if err != nil {
		return err
	}
	defer session.Close()
	for fetches := session.PollFetches(ctx); ctx.Err() == nil; fetches = session.PollFetches(ctx) {
		var copies []*kgo.Record
		fetches.EachError(func(_ string, _ int32, err error) { log.Print(err) })
		fetches.EachRecord(func(r *kgo.Record) { copies = append(copies, &kgo.Record{Topic: to, Key: r.Key, Value: r.Value}) })
		if err := session.Begin(); err != nil {
			return err
		}
		if err := session.ProduceSync(ctx, copies...).FirstErr(); err != nil {
			return err
		}
		if _, err := session.End(context.WithoutCancel(ctx), kgo.TryCommit); err != nil {
			return err
		}
	}
	return nil
}
