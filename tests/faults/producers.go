package main

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

// pace keeps the load light. Faults find more than volume does.
func pace() time.Duration { return suspicion / 10 }

// clientOptions make a franz-go client notice changes as fast as they come here.
func (s *stage) clientOptions(options ...kgo.Opt) []kgo.Opt {
	return append(options,
		kgo.SeedBrokers(slices.Collect(maps.Values(s.advertised))...),
		kgo.MetadataMinAge(pace()), kgo.MetadataMaxAge(2*suspicion),
		kgo.RetryBackoffFn(func(int) time.Duration { return pace() }))
}

func (s *stage) client(options ...kgo.Opt) *kgo.Client {
	client, err := kgo.NewClient(s.clientOptions(options...)...)
	if err != nil {
		panic(err) // the options are constants
	}
	return client
}

// produce is an application's producer: idempotent, with acks=all, and retrying
// for as long as it takes.
func (s *stage) produce(ctx context.Context, name string, random *rand.Rand) {
	client := s.client(kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.UnknownTopicRetries(-1),
		kgo.ProduceRequestTimeout(suspicion/2), kgo.RequestTimeoutOverhead(suspicion))
	defer client.Close()
	for turn := 0; pause(ctx, pace()/2); turn++ {
		p := partitions[turn%len(partitions)]
		for range 1 + random.IntN(3) {
			value, settle := s.send(name, p)
			client.Produce(ctx, &kgo.Record{Topic: p.Topic, Partition: p.Index, Value: []byte(value)}, func(r *kgo.Record, err error) {
				if err == nil {
					settle(acknowledged, r.Offset)
				}
			})
		}
	}
}

// produceTo writes to whatever one broker believes that it leads, and never
// retries. A real client soon leaves a deposed leader; this one stays to see
// whether it acknowledges anything.
func (s *stage) produceTo(ctx context.Context, broker int32, random *rand.Rand) {
	for pause(ctx, pace()) {
		conn, err := cluster.Dial(ctx, s.advertised[broker])
		if err != nil {
			continue
		}
		for err == nil && pause(ctx, 2*pace()) {
			err = s.produceOnce(ctx, conn, broker, random)
		}
		_ = conn.Close()
	}
}

func (s *stage) produceOnce(ctx context.Context, conn *cluster.Conn, broker int32, random *rand.Rand) error {
	ctx, cancel := context.WithTimeout(ctx, 2*suspicion)
	defer cancel()
	metadata, err := (&kmsg.MetadataRequest{Version: 9}).RequestWith(ctx, conn)
	if err != nil {
		return err
	}
	view := viewOf(metadata)
	led := slices.DeleteFunc(slices.Clone(partitions), func(p partition) bool { return view[p].Leader != broker })
	if len(led) == 0 {
		return nil
	}
	p := pick(random, led...)
	value, settle := s.send(fmt.Sprint("direct-", broker), p)
	request := harness.Produce(p.Topic, p.Index, harness.NewBatch(value).Bytes())
	request.Version, request.TimeoutMillis = 9, int32(suspicion.Milliseconds()/3)
	response, err := request.RequestWith(ctx, conn)
	if err != nil {
		return err
	}
	switch result := response.Topics[0].Partitions[0]; result.ErrorCode {
	case 0:
		settle(acknowledged, result.BaseOffset)
	case kerr.NotEnoughReplicas.Code, kerr.UnknownTopicOrPartition.Code:
		settle(refused, -1)
	}
	return nil
}
