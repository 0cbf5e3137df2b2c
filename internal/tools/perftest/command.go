// Package perftest is kafka-producer-perf-test.sh.
package perftest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/spf13/cobra"

	"glassbroker/internal/cli"
)

const (
	largestRecord = 512 << 20
	// Random values are made in advance, so that making them is not what is measured.
	randomBytes = 4 << 20
)

type options struct {
	connection         *cli.Connection
	topic, payloadFile string
	properties         []string
	records, size      int
	throughput         float64
}

// Command is `glass producer-perf-test`.
func Command() *cobra.Command {
	command := &cobra.Command{
		Use:   "producer-perf-test",
		Short: "Send records as fast as they are taken, and print the rate and the latency",
		Example: "  glass producer-perf-test --bootstrap-server localhost:9092 --topic test --num-records 100000 \\\n" +
			"    --record-size 1000 --throughput -1 --command-property batch.size=65536 linger.ms=10",
	}
	o := &options{connection: cli.Connect(command)}
	flags := command.PersistentFlags()
	flags.StringVar(&o.topic, "topic", "", "the `TOPIC` to write to")
	flags.IntVar(&o.records, "num-records", 0, "how many records to send")
	flags.IntVar(&o.size, "record-size", 0, "the `BYTES` of each value, which is random capital letters")
	flags.StringVar(&o.payloadFile, "payload-file", "", "a `FILE` whose lines are the values, in random order")
	flags.Float64Var(&o.throughput, "throughput", 0, "at most so many records a second, or -1 for no limit")
	flags.StringArrayVar(&o.properties, "command-property", nil, "producer properties, as `KEY=VALUE`...")
	cli.OldName(flags, "producer-props", "command-property")
	cli.OldName(flags, "producer.config", "command-config")

	// Several properties may follow one flag, and the parser leaves the rest as loose words.
	command.Args = func(_ *cobra.Command, args []string) error {
		if len(o.properties) > 0 {
			o.properties, args = append(o.properties, args...), nil
		}
		return cli.NoArgs(command, args)
	}
	command.RunE = func(*cobra.Command, []string) error {
		for _, name := range []string{"topic", "num-records", "throughput"} {
			if !flags.Changed(name) {
				return cli.Missing(name)
			}
		}
		switch {
		case flags.Changed("record-size") == flags.Changed("payload-file"):
			return errors.New("give one of --record-size and --payload-file")
		case o.records < 1:
			return errors.New("--num-records must be at least 1")
		case o.size < 0 || o.size > largestRecord:
			return fmt.Errorf("--record-size must be from 0 to %d", largestRecord)
		case o.throughput == 0:
			return errors.New("--throughput must be above 0, or -1 for no limit")
		}
		values, err := o.values()
		if err != nil {
			return err
		}
		return cli.UntilSignal(command, func(ctx context.Context) error { return o.run(ctx, command, values) })
	}
	return command
}

func (o *options) values() (values [][]byte, _ error) {
	if o.payloadFile == "" {
		for range max(1, min(o.records, randomBytes/max(o.size, 100))) {
			value := make([]byte, o.size)
			for i := range value {
				value[i] = 'A' + rand.N[byte](26)
			}
			values = append(values, value)
		}
		return values, nil
	}
	text, err := cli.ReadText(o.payloadFile)
	if err != nil {
		return nil, err
	}
	values = slices.Collect(bytes.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }))
	if len(values) == 0 {
		return nil, fmt.Errorf("%s has no lines to send", o.payloadFile)
	}
	rand.Shuffle(len(values), func(i, j int) { values[i], values[j] = values[j], values[i] })
	return values, nil
}
