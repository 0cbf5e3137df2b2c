// Package consoleproducer is kafka-console-producer.sh.
package consoleproducer

import (
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"
	"github.com/twmb/franz-go/pkg/kgo"

	"glassbroker/internal/cli"
)

// propertyFlags are the flags that only set a property. Their defaults are this
// tool's, and several differ from those of a producer in an application.
var propertyFlags = []struct{ flag, property, fallback, meaning string }{
	{"request-required-acks", "acks", "-1", "who must have a record before it counts as sent: 0, 1, or all (-1)"},
	{"compression-codec", "compression.type", "none", "none, gzip (if no value follows), snappy, lz4 or zstd"},
	{"timeout", "linger.ms", "1000", "how long a record waits for others to join its batch"},
	{"batch-size", "batch.size", "16384", "the bytes at which a batch is sent without waiting"},
	{"message-send-max-retries", "retries", "3", "how often a refused batch is sent again"},
	{"retry-backoff-ms", "retry.backoff.ms", "100", "the wait before a retry"},
	{"request-timeout-ms", "request.timeout.ms", "1500", "how long to wait for a broker's answer"},
	{"max-block-ms", "max.block.ms", "60000", "how long to wait for the topic to exist"},
	{"metadata-expiry-ms", "metadata.max.age.ms", "300000", "how often to ask for metadata when nothing has failed"},
}

type options struct {
	connection                   *cli.Connection
	topic, readerConfig          string
	properties, readerProperties []string
	sync, trace                  bool
}

// Command is `glass console-producer`.
func Command() *cobra.Command {
	command := &cobra.Command{
		Use:   "console-producer",
		Short: "Send each line of standard input to a topic",
		Example: "  glass console-producer --bootstrap-server localhost:9092 --topic test\n" +
			"  echo 'kim:paid' | glass console-producer --bootstrap-server localhost:9092 --topic test \\\n" +
			"    --reader-property parse.key=true --reader-property key.separator=:",
	}
	o := &options{connection: cli.Connect(command)}
	flags := command.PersistentFlags()
	flags.StringVar(&o.topic, "topic", "", "the `TOPIC` to write to")
	flags.StringArrayVar(&o.properties, "command-property", nil, "a producer property, as `KEY=VALUE`")
	flags.StringArrayVar(&o.readerProperties, "reader-property", nil, "`KEY=VALUE`: parse.key, key.separator, parse.headers, "+
		"headers.delimiter, headers.separator, headers.key.separator, null.marker, ignore.error")
	flags.StringVar(&o.readerConfig, "reader-config", "", "a `FILE` of reader properties")
	flags.BoolVar(&o.sync, "sync", false, "send one record at a time, and exit with 1 at the first failure")
	flags.BoolVar(&o.trace, "trace", false, cli.TraceUsage)
	for _, f := range propertyFlags {
		flags.String(f.flag, f.fallback, f.meaning+" (`"+f.property+"`)")
	}
	cli.OldName(flags, "broker-list", "bootstrap-server")
	cli.OldName(flags, "property", "reader-property")
	cli.OldName(flags, "producer-property", "command-property")
	cli.OldName(flags, "producer.config", "command-config")
	cli.OldName(flags, "max-partition-memory-bytes", "batch-size")

	// The codec's name is optional, so the parser leaves it behind as a loose word.
	codec := flags.Lookup("compression-codec")
	codec.NoOptDefVal = "gzip"
	command.Args = func(_ *cobra.Command, args []string) error {
		if codec.Changed && len(args) == 1 {
			return codec.Value.Set(args[0])
		}
		return cli.NoArgs(command, args)
	}

	command.RunE = func(*cobra.Command, []string) error {
		defaults := cli.Properties{"client.id": "console-producer"}
		for _, f := range propertyFlags {
			defaults[f.property] = f.fallback
			if flag := flags.Lookup(f.flag); flag.Changed || flag.Value.String() != f.fallback {
				o.properties = append(o.properties, f.property+"="+flag.Value.String())
			}
		}
		return cli.UntilSignal(command, func(ctx context.Context) error { return o.run(ctx, command, defaults) })
	}
	return command
}

func (o *options) run(ctx context.Context, command *cobra.Command, defaults cli.Properties) error {
	if o.topic == "" {
		return cli.Missing("topic")
	}
	log := command.ErrOrStderr()
	properties, err := o.connection.Properties(defaults, o.properties)
	if err != nil {
		return err
	}
	readerProperties, err := cli.LoadProperties(nil, o.readerConfig, o.readerProperties)
	if err != nil {
		return err
	}
	read, readReader := properties.Read(), readerProperties.Read()
	sender := &sender{settings: readSettings(read), topic: o.topic, sync: o.sync, log: log, rejected: command.Context()}
	reader := &reader{syntax: readSyntax(readReader), limit: sender.maxRequestSize, prompt: io.Discard}
	if err := errors.Join(read.Finish(log), readReader.Finish(log)); err != nil {
		return err
	}
	if cli.IsTerminal(command.InOrStdin()) && cli.IsTerminal(command.OutOrStdout()) {
		reader.prompt = command.OutOrStdout()
	}

	sender.clientOptions = append(sender.clientOptions, cli.Watch(log, o.trace), kgo.WithHooks(&sender.attempts))
	if sender.client, err = cli.Dial(ctx, sender.clientOptions...); err != nil {
		return err
	}
	defer func() { sender.client.Close() }()
	cli.WarnIfMisspelt(ctx, log, sender.client, o.topic)

	lines := make(chan line, 1024)
	go reader.readAll(command.InOrStdin(), lines)
	return sender.sendAll(ctx, lines)
}
