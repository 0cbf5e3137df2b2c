package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"glassbroker/internal/cluster"
)

var settings = map[string]string{
	// Kafka's defaults are small fixed buffers, and ours leave the size to the kernel.
	"socket.send.buffer.bytes":            "-1",
	"socket.receive.buffer.bytes":         "-1",
	"replica.socket.receive.buffer.bytes": "-1",
	// One run's files must not reach the disk during the next.
	"log.segment.delete.delay.ms":      "0",
	"group.initial.rebalance.delay.ms": "0",
}

type bench struct {
	ours, rival *contender
	heading     string // of the table that is being printed
}

func newBench(dir string) *bench {
	b := &bench{
		ours:  &contender{name: "Glassbroker", spec: cluster.Spec{Dir: filepath.Join(dir, "ours"), Glass: *glass}},
		rival: &contender{name: "Kafka", spec: cluster.Spec{Dir: filepath.Join(dir, "rival"), KafkaHome: *kafkaHome}},
	}
	if *against != "" {
		b.rival.name, b.rival.spec.Glass, b.rival.spec.KafkaHome = *against, *against, ""
	}
	return b
}

// start leaves both sides running with so many nodes, and keeps any that are.
func (b *bench) start(ctx context.Context, nodes int) error {
	for _, c := range []*contender{b.ours, b.rival} {
		if c.cluster != nil && len(c.cluster.Brokers) == nodes {
			continue
		}
		if err := c.start(ctx, nodes); err != nil {
			return err
		}
		log.Printf("%s is up, and its first node is process %d", c.name, c.cluster.Brokers[0].PID())
	}
	return nil
}

func (b *bench) stop() {
	b.ours.stop()
	b.rival.stop()
}

// contender is one kind of broker, and its cluster while it has one.
type contender struct {
	name    string
	spec    cluster.Spec
	cluster *cluster.Cluster
	topics  int
}

// layOut replaces the cluster with a blank one that has not started.
func (c *contender) layOut(nodes int) (err error) {
	c.stop()
	c.spec.Brokers, c.spec.Settings = nodes, settings
	c.cluster, err = cluster.New(c.spec)
	return err
}

func (c *contender) start(ctx context.Context, nodes int) error {
	if err := c.layOut(nodes); err != nil {
		return err
	}
	return c.cluster.Start(ctx)
}

func (c *contender) stop() {
	if c.cluster != nil {
		c.cluster.Close()
		c.cluster = nil
		_ = os.RemoveAll(c.spec.Dir) // a leftover makes the next start fail, with its name
	}
}

// client has franz-go's defaults (acks=all, idempotent, batches of up to 1 MB),
// but compresses nothing and asks again sooner.
func (c *contender) client(options ...kgo.Opt) *kgo.Client {
	client, err := kgo.NewClient(slices.Concat([]kgo.Opt{
		kgo.SeedBrokers(c.cluster.Addresses()...), kgo.ProducerBatchCompression(kgo.NoCompression()), kgo.DisableClientMetrics(),
		kgo.RequestRetries(1000), kgo.MetadataMinAge(10 * time.Millisecond),
		kgo.RetryBackoffFn(func(int) time.Duration { return 10 * time.Millisecond }),
	}, options)...)
	if err != nil {
		panic(err) // the options are all written here
	}
	return client
}

// createTopic returns the name of a new topic, once every partition is served.
func (c *contender) createTopic(ctx context.Context, partitions, replicas int, sync durability) (string, error) {
	c.topics++
	topic, configs := fmt.Sprint("bench-", c.topics), map[string]*string{}
	if sync != byDefault {
		configs["flush.messages"] = new(string(sync))
	}
	admin := kadm.NewClient(c.client())
	defer admin.Close()
	if _, err := admin.CreateTopic(ctx, int32(partitions), int16(replicas), configs, topic); err != nil {
		return "", err
	}
	return topic, cluster.Wait(ctx, func() error {
		ends, err := admin.ListEndOffsets(ctx, topic)
		if err == nil && len(ends[topic]) != partitions {
			err = errors.New("the topic is not listed yet")
		}
		return errors.Join(err, ends.Error())
	})
}

const topicPartitions = 6

// withTopic gives work a new topic, and leaves the disk at rest.
func (c *contender) withTopic(ctx context.Context, replicas int, sync durability, work func(topic string) (figures, error)) (figures, error) {
	topic, err := c.createTopic(ctx, topicPartitions, replicas, sync)
	if err != nil {
		return nil, err
	}
	result, err := work(topic)
	if err != nil {
		return nil, err
	}
	admin := kadm.NewClient(c.client())
	defer admin.Close()
	if _, err := admin.DeleteTopic(ctx, topic); err != nil {
		return nil, err
	}
	defer syscall.Sync() //nolint:errcheck,nolintlint // it has a result on macOS only
	return result, cluster.Wait(ctx, func() error {
		if left, _ := filepath.Glob(filepath.Join(c.spec.Dir, "*", "data", topic+"-*")); len(left) > 0 {
			return fmt.Errorf("%s is still there", left[0])
		}
		return nil
	})
}
