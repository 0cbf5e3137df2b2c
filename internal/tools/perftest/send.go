package perftest

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cli"
	"glassbroker/internal/tools/consoleproducer"
)

const (
	batchOverhead = 100 // the headers of a batch and of one record, at most
	leastOverhead = 68  // and at least

	// kgo's own limits.
	smallestBatch = 512
	longestLinger = time.Minute
)

func (o *options) run(ctx context.Context, command *cobra.Command, values [][]byte) error {
	properties, err := o.connection.Properties(cli.Properties{"client.id": "perf-producer-client"}, o.properties)
	if err != nil {
		return err
	}
	read, log := properties.Read(), command.ErrOrStderr()
	longest := slices.MaxFunc(values, func(a, b []byte) int { return len(a) - len(b) })
	clientOptions := readOptions(read, len(longest))
	maxBlock := read.LongMillis("max.block.ms", time.Minute)
	if err := read.Finish(log); err != nil {
		return err
	}
	client, err := cli.Dial(ctx, append(clientOptions, cli.Watch(log, false))...)
	if err != nil {
		return err
	}
	defer client.Close()
	cli.WarnIfMisspelt(ctx, log, client, o.topic)
	if err := awaitTopic(ctx, client, o.topic, maxBlock); err != nil {
		return err
	}

	// A rate means nothing once records are being refused, so the first failure ends the run.
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	began, acknowledged := time.Now(), &stats{}
	for i := 0; i < o.records && ctx.Err() == nil; i++ {
		if o.throughput > 0 {
			select {
			case <-time.After(time.Until(began.Add(time.Duration(float64(i) / o.throughput * float64(time.Second))))):
			case <-ctx.Done():
			}
		}
		sent := time.Now()
		client.Produce(ctx, &kgo.Record{Topic: o.topic, Value: values[i%len(values)]}, func(record *kgo.Record, err error) {
			if err != nil {
				fail(errors.New(cli.Exception(err, "")))
				return
			}
			acknowledged.add(len(record.Value), time.Since(sent)) // kgo runs these one at a time
		})
	}
	if client.Flush(ctx) != nil || ctx.Err() != nil {
		return context.Cause(ctx)
	}
	fmt.Fprintln(command.OutOrStdout(), acknowledged.summary(time.Since(began)))
	return nil
}

// awaitTopic waits as Java's first send does, for a topic that the broker may still be creating.
func awaitTopic(ctx context.Context, client *kgo.Client, topic string, maxBlock time.Duration) error {
	request := kmsg.MetadataRequest{Topics: []kmsg.MetadataRequestTopic{{Topic: &topic}}, AllowAutoTopicCreation: true}
	for deadline := time.Now().Add(maxBlock); ; time.Sleep(20 * time.Millisecond) {
		response, err := request.RequestWith(ctx, client)
		if err != nil {
			return err
		}
		for _, answer := range response.Topics {
			err = kerr.ErrorForCode(answer.ErrorCode)
		}
		switch {
		case err == nil:
			return nil
		case !kerr.IsRetriable(err):
			return errors.New(cli.Exception(err, ""))
		case time.Now().After(deadline):
			return errors.New(cli.Exception(cli.Timeout("Topic %s not present in metadata after %d ms.", topic, maxBlock.Milliseconds()), ""))
		}
	}
}

// readOptions gives the Java producer's defaults. There a record that is larger
// than batch.size gets a batch to itself, where kgo would refuse it.
func readOptions(read *cli.Settings, longest int) []kgo.Opt {
	batchSize, requestSize := read.Int("batch.size", 16384, 0), read.Int("max.request.size", 1<<20, 0)
	if requestSize < smallestBatch && longest+leastOverhead > requestSize { // kgo would send it all the same
		read.Refuse("max.request.size", fmt.Sprintf("A record of %d bytes does not fit in it", longest))
	}
	limit, buffered := min(max(batchSize, longest+batchOverhead), requestSize, largestRecord+batchOverhead), math.MaxInt32
	if limit < smallestBatch {
		buffered = max(1, limit/(longest+batchOverhead))
	}
	linger := read.LongMillis("linger.ms", 5*time.Millisecond)
	if linger > longestLinger {
		read.Warn("A batch waits for at most %d ms here, however long linger.ms is.", longestLinger.Milliseconds())
	}
	return slices.Concat(cli.CommonOptions(read), consoleproducer.ProducerOptions(read, batchSize, read.Int("retries", math.MaxInt32, 0)), []kgo.Opt{
		kgo.AllowAutoTopicCreation(),
		kgo.UnknownTopicRetries(-1), // another broker may hear of a new topic later
		kgo.ProducerBatchMaxBytes(int32(max(limit, smallestBatch))),
		kgo.BrokerMaxWriteBytes(int32(max(limit+1<<20, 100<<20))),
		kgo.ProducerLinger(min(linger, longestLinger)),
		kgo.MaxBufferedRecords(buffered),
		kgo.MaxBufferedBytes(max(1, read.Long("buffer.memory", 32<<20, 0))),
		kgo.RecordDeliveryTimeout(max(time.Second, consoleproducer.DeliveryTimeout(read, linger))),
	})
}
