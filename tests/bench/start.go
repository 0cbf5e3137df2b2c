package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"syscall"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"glassbroker/internal/cluster"
)

// firstRecord starts a blank node. Formatting Kafka's folder is not counted.
func firstRecord(ctx context.Context, c *contender) (figures, error) {
	defer c.stop()
	if err := c.layOut(oneNode); err != nil {
		return nil, err
	}
	if err := c.cluster.Brokers[0].Prepare(ctx); err != nil {
		return nil, err
	}
	syscall.Sync() //nolint:errcheck,nolintlint // it has a result on macOS only
	return launch(ctx, c, "first", 1)
}

// launch starts the one node, and sends a record that will be the topic's
// count-th. Its figures are the time until the acknowledgement, and the memory a
// second later.
func launch(ctx context.Context, c *contender, topic string, count int) (figures, error) {
	began := time.Now()
	if err := launchAndListen(ctx, c.cluster.Brokers[0]); err != nil {
		return nil, err
	}
	client := c.client(kgo.DefaultProduceTopic(topic), kgo.AllowAutoTopicCreation(), kgo.UnknownTopicRetries(-1), kgo.ProducerLinger(0))
	defer client.Close()
	if err := client.ProduceSync(ctx, kgo.StringRecord("hello")).FirstErr(); err != nil {
		return nil, err
	}
	took := time.Since(began)
	time.Sleep(scaled(time.Second))
	used, err := c.usage()
	return figures{milliseconds(took), used.megabytes}, errors.Join(err, checkCount(ctx, c, topic, count))
}

func launchAndListen(ctx context.Context, node *cluster.Node) error {
	if err := node.Launch(ctx); err != nil {
		return err
	}
	for ; ; time.Sleep(2 * time.Millisecond) {
		if conn, err := net.Dial("tcp", node.Address); err == nil {
			return conn.Close()
		}
		if !node.Running() || ctx.Err() != nil {
			return fmt.Errorf("the node did not start: %s", node.Output())
		}
	}
}

// restarts stops and starts a node that holds 10 GB, and one that holds 1 GB.
func restarts(ctx context.Context, b *bench) error {
	b.stop()
	var sides []side
	for _, gigabytes := range []int{10, 1} {
		c := &contender{spec: b.ours.spec}
		c.spec.Dir += fmt.Sprint("-", gigabytes)
		defer c.stop()
		if err := c.start(ctx, oneNode); err != nil {
			return err
		}
		fill := bulk
		fill.records = scaled(gigabytes * 1e9 / bulk.size)
		topic, err := c.createTopic(ctx, topicPartitions, 1, neverSync)
		if err == nil {
			_, err = fill.produce(ctx, c, topic)
		}
		node := c.cluster.Brokers[0]
		if err := errors.Join(err, node.Stop(ctx)); err != nil {
			return err
		}
		sides = append(sides, side{growthSides[len(sides)], func() (figures, error) {
			fill.records++
			result, err := launch(ctx, c, topic, fill.records)
			return result, errors.Join(err, node.Stop(ctx))
		}})
	}
	return b.compare(sides[0], sides[1], []row{
		{"Clean restart with 10 GB and 1 GB of log: time", "ms", atMost(10)},
		{"Clean restart with 10 GB and 1 GB of log: memory", "MB", atMost(10)},
	})
}
