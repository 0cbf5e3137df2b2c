package main

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/records"
	"glassbroker/internal/cluster"
)

const (
	recordsInBatch = 960 // of 1 KiB, which is as many as franz-go puts in its 1 MB
	produceVersion = 12  // the last that names its topic
)

// readyMade sends bulk's records in requests that were encoded before the clock
// started, and fetches them without decoding them. A client library spends more on
// a record than either broker does, and so hides much of the difference between them.
func readyMade(ctx context.Context, c *contender, sync durability) (figures, error) {
	frames := make([][]byte, scaled(bulk.records/recordsInBatch))
	records := len(frames) * recordsInBatch
	return c.withTopic(ctx, 1, sync, func(topic string) (figures, error) {
		for i := range frames {
			request := &kmsg.ProduceRequest{Version: produceVersion, Acks: -1, TimeoutMillis: 30_000, Topics: []kmsg.ProduceRequestTopic{{
				Topic:      topic,
				Partitions: []kmsg.ProduceRequestTopicPartition{{Partition: int32(i % topicPartitions), Records: numberedBatch(i * recordsInBatch)}},
			}}}
			frames[i] = kmsg.NewRequestFormatter(kmsg.FormatterClientID("bench")).AppendRequest(nil, request, int32(i))
		}
		if err := wakeMemory(c.spec.Dir, records*bulk.size); err != nil {
			return nil, err
		}
		took, err := sendFrames(ctx, c.cluster.Brokers[0].Address, frames)
		if err != nil {
			return nil, err
		}
		fetching, err := fetchUndecoded(ctx, c.cluster.Brokers[0].Address, topic, records)
		if err != nil {
			return nil, err
		}
		_, err = readBack(ctx, c, topic, newTally(records, bulk.size))
		return figures{float64(records) / took.Seconds(), float64(records) / fetching.Seconds()}, err
	})
}

// sendFrames writes as fast as the broker reads, and returns the time until the
// last acknowledgement.
func sendFrames(ctx context.Context, address string, frames [][]byte) (time.Duration, error) {
	conn, err := cluster.Dial(ctx, address)
	if err != nil {
		return 0, err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	began := time.Now()
	go func() {
		for _, frame := range frames {
			if _, err := conn.Write(frame); err != nil {
				return // and the read below fails too
			}
		}
	}()
	for i := range frames {
		response, err := conn.Receive(cluster.Pending{Request: &kmsg.ProduceRequest{Version: produceVersion}, CorrelationID: int32(i)})
		if err == nil {
			err = kerr.ErrorForCode(response.(*kmsg.ProduceResponse).Topics[0].Partitions[0].ErrorCode)
		}
		if err != nil {
			return 0, errors.Join(err, ctx.Err())
		}
	}
	return time.Since(began), nil
}

func numberedBatch(first int) []byte {
	value, numbered := randomBytes(bulk.size), make([]records.Record, recordsInBatch)
	for i := range numbered {
		binary.BigEndian.PutUint64(value, uint64(first+i))
		numbered[i].Value = bytes.Clone(value)
	}
	return records.NewBatch(numbered, time.Now())
}
