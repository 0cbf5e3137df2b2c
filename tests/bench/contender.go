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

type bench struct {
	ours, rival *contender
	kfake, twin *contender // a second peer, and a copy of ours
	heading     string     // of the table that is being printed
}

func newBench(dir string) *bench {
	of := func(name, folder, binary string) *contender {
		return &contender{name: name, spec: cluster.Spec{Dir: filepath.Join(dir, folder), Glass: binary}}
	}
	b := &bench{
		ours: of("Glassbroker", "ours", *glass), rival: of(*against, "rival", *against),
		kfake: of("kfake", "kfake", *kfakeBinary), twin: of("The same build", "twin", *glass),
	}
	if *against == "" {
		b.rival.name, b.rival.spec.KafkaHome = "Kafka", *kafkaHome
	}
	return b
}

// keepUp leaves these contenders running in a setup, and no others. It keeps any that are.
func (b *bench) keepUp(ctx context.Context, s *setup, wanted ...*contender) error {
	for _, c := range []*contender{b.ours, b.rival, b.kfake, b.twin} {
		if c.setup != s || !slices.Contains(wanted, c) {
			c.stop()
		}
	}
	for _, c := range wanted {
		if c.cluster != nil {
			continue
		}
		start := c.start
		if c == b.kfake {
			start = c.startUnprobed
		}
		if err := start(ctx, s); err != nil {
			return err
		}
		log.Printf("%s is up, and its first node is process %d", c.name, c.cluster.Brokers[0].PID())
	}
	return nil
}

func (b *bench) stop() { _ = b.keepUp(context.Background(), nil) } // only a start can fail

// contender is one kind of broker, and its cluster while it has one.
type contender struct {
	name    string
	spec    cluster.Spec
	cluster *cluster.Cluster
	setup   *setup
	reach   []kgo.Opt // how a client connects
	ports   cluster.Ports
	topics  int
}

func (c *contender) start(ctx context.Context, s *setup) error {
	if err := c.layOut(s); err != nil {
		return err
	}
	return c.cluster.Start(ctx)
}

// startUnprobed waits only until the node listens: kfake has no node of the id that a probe looks for.
func (c *contender) startUnprobed(ctx context.Context, s *setup) error {
	if err := c.layOut(s); err != nil {
		return err
	}
	return launchAndListen(ctx, c.cluster.Brokers[0])
}

func (c *contender) stop() {
	if c.cluster != nil {
		c.cluster.Close()
		c.ports.Release()
		c.cluster, c.setup = nil, nil
		_ = os.RemoveAll(c.spec.Dir) // a leftover makes the next start fail, with its name
	}
}

// client has franz-go's defaults (acks=all, idempotent, batches of up to 1 MB),
// but compresses nothing and asks again sooner.
func (c *contender) client(options ...kgo.Opt) *kgo.Client {
	client, err := kgo.NewClient(slices.Concat([]kgo.Opt{
		kgo.ProducerBatchCompression(kgo.NoCompression()), kgo.DisableClientMetrics(),
		kgo.RequestRetries(1000), kgo.MetadataMinAge(10 * time.Millisecond),
		kgo.RetryBackoffFn(func(int) time.Duration { return 10 * time.Millisecond }),
	}, c.reach, options)...)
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
