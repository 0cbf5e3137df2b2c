package perftest

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"github.com/twmb/franz-go/pkg/kgo"

	"glassbroker/internal/cli"
	"glassbroker/internal/tools/consoleproducer"
)

const (
	batchOverhead = 100 // the headers of a batch and of one record, at most
	smallestBatch = 512 // that kgo can be limited to
)

func (o *options) run(ctx context.Context, command *cobra.Command, values [][]byte) error {
	properties, err := o.connection.Properties(cli.Properties{"client.id": "perf-producer-client"}, o.properties)
	if err != nil {
		return err
	}
	read, log := properties.Read(), command.ErrOrStderr()
	longest := slices.MaxFunc(values, func(a, b []byte) int { return len(a) - len(b) })
	clientOptions := readOptions(read, len(longest))
	if err := read.Finish(log); err != nil {
		return err
	}
	client, err := cli.Dial(ctx, append(clientOptions, cli.Watch(log, false))...)
	if err != nil {
		return err
	}
	defer client.Close()
	cli.WarnIfMisspelt(ctx, log, client, o.topic)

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

// readOptions gives the Java producer's defaults. There a record that is larger
// than batch.size gets a batch to itself, where kgo would refuse it.
func readOptions(read *cli.Settings, longest int) []kgo.Opt {
	batchSize, requestSize := read.Int("batch.size", 16384, 0), read.Int("max.request.size", 1<<20, smallestBatch)
	limit, buffered := min(max(batchSize, longest+batchOverhead), requestSize, largestRecord), math.MaxInt32
	if limit < smallestBatch {
		buffered = limit / (longest + batchOverhead)
	}
	return slices.Concat(cli.CommonOptions(read), consoleproducer.ProducerOptions(read, batchSize, read.Int("retries", math.MaxInt32, 0)), []kgo.Opt{
		kgo.AllowAutoTopicCreation(),
		kgo.ProducerBatchMaxBytes(int32(max(limit, smallestBatch))),
		kgo.ProducerLinger(read.Millis("linger.ms", 5*time.Millisecond)),
		kgo.MaxBufferedRecords(buffered),
		kgo.MaxBufferedBytes(read.Int("buffer.memory", 32<<20, 1)),
		kgo.RecordDeliveryTimeout(read.Millis("delivery.timeout.ms", 2*time.Minute)),
	})
}
