// Package worker is the consumer application of the labs. It prints each step
// of its poll loop, and can be slow or crash on cue. labs/java/Worker.java is
// the same program on the official Java client.
package worker

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"glassbroker/internal/cli"
	"glassbroker/internal/pollloop"
)

// Command is `glass worker`.
func Command() *cobra.Command {
	var (
		w          worker
		group      string
		properties []string
	)
	command := &cobra.Command{
		Use:   "worker",
		Short: "Run a consumer that prints each poll, assignment and commit",
		Example: "  glass worker --bootstrap-server localhost:9092 --topic orders --group billing --name A \\\n" +
			"    --work-ms 1000 --commit sync --command-property max.poll.records=2",
	}
	connection := cli.Connect(command)
	flags := command.Flags()
	flags.StringVar(&w.topic, "topic", "", "the `TOPIC` to read")
	flags.StringVar(&group, "group", "", "the consumer `GROUP` to join")
	flags.StringVar(&w.name, "name", "worker", "the client.id, which also starts each line")
	flags.StringArrayVar(&properties, "command-property", nil, "a consumer property, as `KEY=VALUE`")
	flags.UintVar(&w.workMillis, "work-ms", 0, "how long each record takes")
	flags.StringVar(&w.commit, "commit", "", "commit by hand, in `MODE` sync or async (after each poll's work) or before (ahead of it)")
	flags.UintVar(&w.crashAfter, "crash-after", 0, "die after `N` records, without a commit or a goodbye")
	flags.UintVar(&w.maxRecords, "max-records", 0, "close after the poll that reaches `N` records")

	command.RunE = func(*cobra.Command, []string) error {
		switch {
		case w.topic == "":
			return cli.Missing("topic")
		case group == "":
			return cli.Missing("group")
		case !slices.Contains([]string{"", "sync", "async", "before"}, w.commit):
			return fmt.Errorf("--commit is sync, async or before, not %q", w.commit)
		}
		defaults := cli.Properties{"group.id": group, "client.id": w.name, "enable.auto.commit": fmt.Sprint(w.commit == "")}
		all, err := connection.Properties(defaults, properties)
		if err != nil {
			return err
		}
		read := all.Read()
		settings := pollloop.ReadSettings(read)
		if err := read.Finish(command.ErrOrStderr()); err != nil {
			return err
		}
		w.out = command.OutOrStdout()
		return cli.UntilSignal(command, func(ctx context.Context) error {
			consumer, err := pollloop.New(ctx, settings, &w.report, command.ErrOrStderr(), false)
			if err != nil {
				return err
			}
			err = w.run(ctx, consumer)
			consumer.Close()
			if err != nil && !errors.Is(err, context.Canceled) {
				w.say("failed %s: %s", exception(err), cli.Message(err, ""))
				return cli.ExitCode(1)
			}
			w.say("totals records=%d polls=%d fetches=%d", w.records, w.polls, w.fetches)
			w.say("closed")
			return nil
		})
	}
	return command
}
