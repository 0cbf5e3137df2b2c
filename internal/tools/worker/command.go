// Package worker is the consumer application of the labs. It prints each step
// of its poll loop, and can be slow or crash on cue. labs/java/Worker.java is
// the same program on the official Java client. For lab 18 it also copies a
// topic, or writes transactions from its standard input.
package worker

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"github.com/twmb/franz-go/pkg/kgo"

	"glassbroker/client/pollloop"
	"glassbroker/internal/cli"
)

// Command is `glass worker`.
func Command() *cobra.Command {
	var (
		w          worker
		group      string
		id         string
		properties []string
	)
	command := &cobra.Command{
		Use:   "worker",
		Short: "Run a consumer that prints each poll, assignment and commit",
		Example: "  glass worker --bootstrap-server localhost:9092 --topic orders --group billing --name A \\\n" +
			"    --work-ms 1000 --commit sync --command-property max.poll.records=2\n" +
			"  glass worker --bootstrap-server localhost:9092 --topic orders --group copier --copy-to copies --transactional-id copier-1\n" +
			"  printf 'debits ann -10\\ncredits bob +10\\ncommit\\n' | glass worker --bootstrap-server localhost:9092 --transactional-id teller",
	}
	connection := cli.Connect(command)
	flags := command.Flags()
	flags.StringVar(&w.topic, "topic", "", "the `TOPIC` to read")
	flags.StringVar(&group, "group", "", "the consumer `GROUP` to join")
	flags.StringVar(&w.name, "name", "worker", "the client.id, which also starts each line")
	flags.StringArrayVar(&properties, "command-property", nil, "a consumer property, as `KEY=VALUE`")
	flags.UintVar(&w.workMillis, "work-ms", 0, "how long each record takes")
	flags.StringVar(&w.waitFor, "wait-for", "", "finish no record until this `FILE` exists")
	flags.StringVar(&w.commit, "commit", "", "commit by hand, in `MODE` sync or async (after each poll's work) or before (ahead of it)")
	flags.UintVar(&w.crashAfter, "crash-after", 0, "die after `N` records, without a commit or a goodbye")
	flags.UintVar(&w.maxRecords, "max-records", 0, "close after the poll that reaches `N` records")
	flags.StringVar(&w.copyTo, "copy-to", "", "write each record to this `TOPIC`, and commit after each poll's records")
	flags.StringVar(&id, "transactional-id", "", "with --copy-to, make each poll's copies and commit one transaction under this `ID`. "+
		"Without --topic, follow the lines of standard input: TOPIC VALUE, commit or abort")

	command.RunE = func(*cobra.Command, []string) error {
		if err := w.checkFlags(group, id); err != nil {
			return err
		}
		all, err := connection.Properties(w.defaults(group, id), properties)
		if err != nil {
			return err
		}
		w.out = command.OutOrStdout()
		read, log := all.Read(), command.ErrOrStderr()
		var settings pollloop.Settings
		if w.topic != "" {
			settings = pollloop.ReadSettings(read)
		}
		var producerOptions []kgo.Opt
		if w.topic == "" || w.copyTo != "" {
			producerOptions = w.producer.readSettings(read)
		}
		if w.copyTo != "" && settings.AutoCommit {
			read.Refuse("enable.auto.commit", "A copier commits by itself, after its copies are written")
		}
		if err := read.Finish(log); err != nil {
			return err
		}
		return cli.UntilSignal(command, func(ctx context.Context) error {
			if producerOptions != nil {
				if w.producer.client, err = cli.Dial(ctx, append(producerOptions, cli.Watch(log, false))...); err != nil {
					return err
				}
				defer w.producer.client.Close()
			}
			if w.topic == "" {
				return w.finish(w.write(ctx, command.InOrStdin()))
			}
			consumer, err := pollloop.New(ctx, settings, &w.report, log, false)
			if err != nil {
				return err
			}
			loop := w.run
			if w.copyTo != "" {
				loop = w.copy
			}
			err = loop(ctx, consumer)
			consumer.Close()
			return w.finish(err)
		})
	}
	return command
}

func (w *worker) checkFlags(group, transactionalID string) error {
	isWriter := transactionalID != "" && group == "" && w.copyTo == ""
	switch {
	case w.topic == "" && !isWriter:
		return cli.Missing("topic")
	case w.topic == "" && (w.commit+w.waitFor != "" || w.workMillis+w.crashAfter+w.maxRecords > 0):
		return errors.New("--commit, --work-ms, --wait-for, --crash-after and --max-records are for a worker that reads a --topic")
	case w.topic != "" && group == "":
		return cli.Missing("group")
	case w.topic != "" && transactionalID != "" && w.copyTo == "":
		return errors.New("a transaction needs something to write: add --copy-to, or leave out --topic and --group")
	case w.copyTo != "" && w.copyTo == w.topic:
		return errors.New("--copy-to must be another topic than --topic, or the copies would be copied for ever")
	case w.copyTo != "" && w.commit != "":
		return errors.New("--copy-to commits after each poll's records, so leave out --commit")
	case !slices.Contains([]string{"", "sync", "async", "before"}, w.commit):
		return fmt.Errorf("--commit is sync, async or before, not %q", w.commit)
	}
	return nil
}

func (w *worker) defaults(group, transactionalID string) cli.Properties {
	defaults := cli.Properties{"client.id": w.name}
	if w.topic != "" {
		defaults["group.id"] = group
		defaults["enable.auto.commit"] = fmt.Sprint(w.commit == "" && w.copyTo == "")
	}
	if w.copyTo != "" {
		defaults["isolation.level"] = "read_committed"
	}
	if transactionalID != "" {
		defaults["transactional.id"] = transactionalID
	}
	return defaults
}

// finish prints the last lines, and turns a failure into the exit code.
func (w *worker) finish(err error) error {
	w.producer.abandon()
	if err != nil && !errors.Is(err, context.Canceled) {
		w.say("failed %s: %s", exception(err), cli.Message(err, ""))
		return cli.ExitCode(1)
	}
	if w.topic != "" {
		w.say("totals records=%d polls=%d fetches=%d", w.records, w.polls, w.fetches)
	}
	w.say("closed")
	return nil
}
