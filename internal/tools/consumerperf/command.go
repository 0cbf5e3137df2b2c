// Package consumerperf is kafka-consumer-perf-test.sh.
package consumerperf

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"regexp"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"glassbroker/client/pollloop"
	"glassbroker/internal/cli"
)

type options struct {
	connection                       *cli.Connection
	topic, include, group            string
	properties                       []string
	records                          int64
	timeoutMillis, intervalMillis    int64
	fetchSize, socketBuffer          int32
	fromLatest, detailed, hideHeader bool
	dateFormat                       string
}

// Command is `glass consumer-perf-test`.
func Command() *cobra.Command {
	command := &cobra.Command{
		Use:     "consumer-perf-test",
		Short:   "Read records as fast as they come, and print the rate",
		Example: "  glass consumer-perf-test --bootstrap-server localhost:9092 --topic test --num-records 100000",
	}
	o := &options{connection: cli.Connect(command)}
	flags := command.PersistentFlags()
	flags.StringVar(&o.topic, "topic", "", "the `TOPIC` to read")
	flags.StringVar(&o.include, "include", "", "read every topic whose whole name matches this `REGEX`")
	flags.Int64Var(&o.records, "num-records", 0, "stop after the poll that reaches `N` records (required)")
	flags.StringVar(&o.group, "group", "", "the consumer `GROUP` to join and commit for; without it, a new one")
	flags.BoolVar(&o.fromLatest, "from-latest", false, "where the group has no commit, start at the end and not at the oldest record")
	flags.Int32Var(&o.fetchSize, "fetch-size", 1<<20, "the most `BYTES` to fetch from one partition at a time")
	flags.Int32Var(&o.socketBuffer, "socket-buffer-size", 0, "has no effect here: the kernel chooses how many `BYTES`")
	flags.Int64Var(&o.timeoutMillis, "timeout", 10_000, "give up when no record has come for `MS` milliseconds")
	flags.BoolVar(&o.detailed, "show-detailed-stats", false, "print a line for each interval, in place of the summary")
	flags.Int64Var(&o.intervalMillis, "reporting-interval", 5000, "the `MS` between those lines")
	flags.StringVar(&o.dateFormat, "date-format", "yyyy-MM-dd HH:mm:ss:SSS", "how to print a time, as a `PATTERN` of Java's SimpleDateFormat")
	flags.BoolVar(&o.hideHeader, "hide-header", false, "leave out the names of the columns")
	flags.StringArrayVar(&o.properties, "command-property", nil, "a consumer property, as `KEY=VALUE`")
	cli.OldName(flags, "messages", "num-records")
	cli.OldName(flags, "consumer.config", "command-config")
	cli.OldName(flags, "broker-list", "bootstrap-server")

	command.RunE = func(*cobra.Command, []string) error {
		switch {
		case (o.topic == "") == (o.include == ""):
			return usage("Exactly one of the following arguments is required: [topic], [include]")
		case flags.Changed("messages") == flags.Changed("num-records"):
			return usage("Exactly one of the following arguments is required: [messages], [num-records]")
		case o.intervalMillis <= 0:
			return usage("Reporting interval must be greater than 0.")
		}
		return cli.UntilSignal(command, func(ctx context.Context) error { return o.run(ctx, command.OutOrStdout(), command.ErrOrStderr()) })
	}
	return command
}

// usage keeps Kafka's capital letters.
func usage(message string) error { return errors.New(message) }

func (o *options) run(ctx context.Context, out, log io.Writer) error {
	date, err := parseDateFormat(o.dateFormat)
	if err != nil {
		return err
	}
	pattern, err := regexp.Compile("^(?:" + o.include + ")$")
	if err != nil {
		return fmt.Errorf("--include: %w", err)
	}
	settings, err := o.readSettings(log)
	if err != nil {
		return err
	}
	m := &meter{out: out, date: date, now: time.Now}
	consumer, err := pollloop.New(ctx, settings, m, log, false)
	if err != nil {
		return err
	}
	defer consumer.Close()
	if o.topic != "" {
		cli.WarnIfMisspelt(ctx, log, consumer.Client(), o.topic)
		consumer.Subscribe(o.topic)
	} else {
		consumer.SubscribeMatching(pattern)
	}
	if !o.hideHeader {
		m.printHeader(o.detailed)
	}
	m.start()
	if err := o.consume(ctx, consumer, m); err != nil {
		return err
	}
	if !o.detailed {
		m.printSummary()
	}
	return nil
}

// readSettings lets the flags win even at their defaults, as Kafka does. So a file that
// an application uses too cannot make this tool commit for the application's group.
func (o *options) readSettings(log io.Writer) (pollloop.Settings, error) {
	properties, err := o.connection.Properties(cli.Properties{"client.id": "perf-consumer-client"}, o.properties)
	if err != nil {
		return pollloop.Settings{}, err
	}
	group, reset := o.group, "earliest"
	if group == "" {
		group = fmt.Sprint("perf-consumer-", rand.IntN(100_000))
	}
	if o.fromLatest {
		reset = "latest"
	}
	for _, decided := range []struct{ property, value, flag string }{
		{"group.id", group, "--group"},
		{"auto.offset.reset", reset, "--from-latest"},
		{"max.partition.fetch.bytes", strconv.Itoa(int(o.fetchSize)), "--fetch-size"},
	} {
		if written, given := properties[decided.property]; given && written != decided.value {
			cli.Log(log, "WARN", "The configuration %q is %s here: only %s changes it.", decided.property, decided.value, decided.flag)
		}
		properties[decided.property] = decided.value
	}
	if o.socketBuffer != 0 {
		properties["receive.buffer.bytes"] = strconv.Itoa(int(o.socketBuffer))
	}
	read := properties.Read()
	settings := pollloop.ReadSettings(read)
	return settings, read.Finish(log)
}

func (o *options) consume(ctx context.Context, consumer *pollloop.Consumer, m *meter) error {
	for m.total.records < o.records {
		waiting, cancel := context.WithTimeout(ctx, cli.Milliseconds(o.timeoutMillis))
		records, err := consumer.Poll(waiting)
		cancel()
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, context.DeadlineExceeded):
			fmt.Fprintf(m.out, "WARNING: Exiting before consuming the expected number of records: timeout (%d ms) exceeded. "+
				"You can use the --timeout option to increase the timeout.\n", o.timeoutMillis)
			return nil
		case err != nil:
			return errors.New(cli.Exception(err, ""))
		}
		m.count(records)
		if o.detailed {
			m.printProgress(cli.Milliseconds(o.intervalMillis))
		}
	}
	return nil
}
