// Package consoleconsumer is kafka-console-consumer.sh.
package consoleconsumer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"glassbroker/client/pollloop"
	"glassbroker/internal/cli"
)

type options struct {
	connection                 *cli.Connection
	topic, include, group      string
	offset, isolationLevel     string
	partition                  int32
	fromBeginning, skipOnError bool
	trace                      bool
	maxMessages, timeoutMillis int64
	properties                 []string
	formatter, formatterConfig string
	formatterProperties        []string
	keyDeserializer            string
	valueDeserializer          string
	hasPartition               bool
}

// Command is `glass console-consumer`.
func Command() *cobra.Command {
	command := &cobra.Command{
		Use:   "console-consumer",
		Short: "Read records from a topic and print them",
		Example: "  glass console-consumer --bootstrap-server localhost:9092 --topic test --from-beginning\n" +
			"  glass console-consumer --bootstrap-server localhost:9092 --topic test --group billing \\\n" +
			"    --formatter-property print.key=true --formatter-property print.partition=true",
	}
	o := &options{connection: cli.Connect(command)}
	flags := command.PersistentFlags()
	flags.StringVar(&o.topic, "topic", "", "the `TOPIC` to read")
	flags.StringVar(&o.include, "include", "", "read every topic whose whole name matches this `REGEX`")
	flags.StringVar(&o.group, "group", "", "the consumer `GROUP` to join; without it, a new group that commits nothing")
	flags.BoolVar(&o.fromBeginning, "from-beginning", false, "where the group has no commit, start at the oldest record and not at the end")
	flags.Int32Var(&o.partition, "partition", 0, "read only this `PARTITION`, without a group")
	flags.StringVar(&o.offset, "offset", "", "with --partition: an `OFFSET`, earliest or latest (the default)")
	flags.Int64Var(&o.maxMessages, "max-messages", -1, "exit after `N` records")
	flags.Int64Var(&o.timeoutMillis, "timeout-ms", -1, "exit when no record has come for `MS` milliseconds")
	flags.StringVar(&o.isolationLevel, "isolation-level", "", "`LEVEL` is read_uncommitted (the default) or read_committed")
	flags.StringArrayVar(&o.properties, "command-property", nil, "a consumer property, as `KEY=VALUE`")
	flags.StringVar(&o.formatter, "formatter", formatterPackage+"DefaultMessageFormatter",
		"the `CLASS` that prints a record; in the same package, OffsetsMessageFormatter and GroupMetadataMessageFormatter "+
			"are for __consumer_offsets, and TransactionLogMessageFormatter for __transaction_state")
	flags.StringArrayVar(&o.formatterProperties, "formatter-property", nil, "`KEY=VALUE`: print.timestamp, print.partition, print.offset, "+
		"print.epoch, print.headers, print.key, print.value, key.separator, line.separator, headers.separator, null.literal")
	flags.StringVar(&o.formatterConfig, "formatter-config", "", "a `FILE` of formatter properties")
	flags.StringVar(&o.keyDeserializer, "key-deserializer", "", "print keys with this `CLASS`, such as "+deserializerPackage+"LongDeserializer")
	flags.StringVar(&o.valueDeserializer, "value-deserializer", "", "print values with this `CLASS`")
	flags.BoolVar(&o.skipOnError, "skip-message-on-error", false, "go on after a record that cannot be printed")
	flags.BoolVar(&o.trace, "trace", false, cli.TraceUsage)
	cli.OldName(flags, "property", "formatter-property")
	cli.OldName(flags, "consumer-property", "command-property")
	cli.OldName(flags, "consumer.config", "command-config")
	cli.OldName(flags, "whitelist", "include")
	cli.OldName(flags, "broker-list", "bootstrap-server")

	command.RunE = func(*cobra.Command, []string) error {
		o.hasPartition = flags.Changed("partition")
		return cli.UntilSignal(command, func(ctx context.Context) error { return o.run(ctx, command) })
	}
	return command
}

func (o *options) run(ctx context.Context, command *cobra.Command) error {
	log := command.ErrOrStderr()
	start, err := o.source()
	if err != nil {
		return err
	}
	properties, err := o.consumerProperties()
	if err != nil {
		return err
	}
	read := properties.Read()
	settings := pollloop.ReadSettings(read)
	format, formatErr := o.newFormatter(command.OutOrStdout(), log)
	if err := errors.Join(read.Finish(log), formatErr); err != nil {
		return err
	}

	consumer, err := pollloop.New(ctx, settings, nil, log, o.trace)
	if err != nil {
		return err
	}
	if o.topic != "" {
		cli.WarnIfMisspelt(ctx, log, consumer.Client(), o.topic)
	}
	start(consumer)
	printer := printer{options: o, groupID: settings.GroupID, format: format, out: command.OutOrStdout(), log: log}
	err = printer.run(ctx, consumer)
	consumer.Close()
	fmt.Fprintf(log, "Processed a total of %d messages\n", printer.count)
	return err
}

// usage is one of Kafka's complaints, which are whole sentences.
func usage(format string, args ...any) error { return fmt.Errorf(format, args...) }

// source checks the flags that say what to read, and returns how to start on it.
func (o *options) source() (func(*pollloop.Consumer), error) {
	switch {
	case o.topic == "" && o.include == "" && o.group != "":
		return nil, usage("Exactly one of the following arguments is required: [topic], [include]\n"+
			"--group names the readers. If %s is what you want to read, give it as --topic.", cli.ShellQuote(o.group))
	case (o.topic == "") == (o.include == ""):
		return nil, usage("Exactly one of the following arguments is required: [topic], [include]")
	case o.hasPartition && o.topic == "":
		return nil, usage("The topic is required when partition is specified.")
	case o.offset != "" && !o.hasPartition:
		return nil, usage("The partition is required when offset is specified.")
	case o.offset != "" && o.fromBeginning:
		return nil, usage("Options from-beginning and offset cannot be specified together.")
	case o.partition < 0:
		return nil, usage("Partitions are numbered from 0.")
	case o.hasPartition:
		offset, err := o.startOffset()
		return func(c *pollloop.Consumer) {
			c.Assign(pollloop.Partition{Topic: o.topic, Partition: o.partition}, offset)
		}, err
	case o.include != "":
		pattern, err := regexp.Compile("^(?:" + o.include + ")$")
		return func(c *pollloop.Consumer) { c.SubscribeMatching(pattern) }, err
	}
	return func(c *pollloop.Consumer) { c.Subscribe(o.topic) }, nil
}

func (o *options) startOffset() (int64, error) {
	switch {
	case o.fromBeginning || strings.EqualFold(o.offset, "earliest"):
		return pollloop.Earliest, nil
	case o.offset == "" || strings.EqualFold(o.offset, "latest"):
		return pollloop.Latest, nil
	}
	offset, err := strconv.ParseInt(o.offset, 10, 64)
	if err != nil || offset < 0 {
		return 0, usage("The provided offset value '%s' is incorrect. Valid values are 'earliest', 'latest', or a non-negative long.", o.offset)
	}
	return offset, nil
}

func (o *options) consumerProperties() (cli.Properties, error) {
	properties, err := o.connection.Properties(cli.Properties{"client.id": "console-consumer"}, o.properties)
	if err != nil {
		return nil, err
	}
	named := strings.TrimSpace(properties["group.id"])
	group := cmp.Or(o.group, named)
	reset, resetGiven := properties["auto.offset.reset"]
	switch {
	case named != "" && named != group:
		return nil, usage("The group ids provided in different places (directly using '--group', via '--command-property', "+
			"or via '--command-config') do not match. Detected group ids: '%s', '%s'", group, named)
	case group != "" && o.hasPartition:
		return nil, usage("Options group and partition cannot be specified together.")
	case o.fromBeginning && resetGiven && strings.TrimSpace(reset) != "earliest":
		return nil, usage("Can't simultaneously specify --from-beginning and 'auto.offset.reset=%s', please remove one option", reset)
	case o.fromBeginning:
		properties["auto.offset.reset"] = "earliest"
	}
	if group == "" {
		// Nobody will come back to this group, so its commits would only be litter.
		group = fmt.Sprintf("console-consumer-%d", rand.IntN(100_000))
		properties["enable.auto.commit"] = cmp.Or(properties["enable.auto.commit"], "false")
	}
	properties["group.id"] = group
	if o.isolationLevel != "" {
		properties["isolation.level"] = o.isolationLevel
	}
	return properties, nil
}
