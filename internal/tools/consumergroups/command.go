// Package consumergroups is kafka-consumer-groups.sh.
package consumergroups

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"glassbroker/internal/cli"
)

type tool struct {
	groups, topics []string
	states, types  optionalValue
	target         target
	timeoutMillis  int64

	flags       *pflag.FlagSet
	client      *kgo.Client
	admin       *kadm.Client
	out, errOut io.Writer
}

var actions = []struct {
	flag, usage string
	check       func(*tool) error
	run         func(*tool, context.Context) error
	takes       []string
}{
	{"list", "list the groups", (*tool).checkList, (*tool).list, []string{"state", "type", "all-groups"}},
	{"describe", "show a group's commits and lag, or its --members or --state", (*tool).checkDescribe, (*tool).describe,
		[]string{"group", "all-groups", "offsets", "members", "state", "verbose", "all-topics"}},
	{"delete", "delete groups that have no members, with their commits", (*tool).checkDelete, (*tool).delete, []string{"group", "all-groups"}},
	{"reset-offsets", "move the commits of a group that has no members", (*tool).checkReset, (*tool).reset,
		append([]string{"group", "all-groups", "topic", "all-topics", "dry-run", "execute", "export"}, scenarios...)},
	{"delete-offsets", "delete a group's commits for some topics", (*tool).checkDeleteOffsets, (*tool).deleteOffsets, []string{"group", "topic"}},
}

// Command returns the tool.
func Command() *cobra.Command {
	command := &cobra.Command{
		Use:   "consumer-groups",
		Short: "List, describe, rewind and delete consumer groups",
		Example: "  glass consumer-groups --bootstrap-server localhost:9092 --describe --group billing\n" +
			"  glass consumer-groups --bootstrap-server localhost:9092 --reset-offsets --group billing --topic orders --to-earliest --execute",
	}
	t := &tool{flags: command.Flags()}
	command.Args = t.takeOptionalValues
	connection := cli.Connect(command)
	t.defineFlags()
	command.RunE = func(command *cobra.Command, _ []string) error {
		t.out, t.errOut = command.OutOrStdout(), command.ErrOrStderr()
		run, err := t.chooseAction()
		if err != nil {
			return err
		}
		if t.client, err = connection.Client(command.Context()); err != nil {
			return err
		}
		defer t.client.Close()
		t.admin = kadm.NewClient(t.client)
		ctx, cancel := context.WithTimeout(command.Context(), cli.Milliseconds(t.timeoutMillis))
		defer cancel()
		err = run(t, ctx)
		if _, usage := errors.AsType[badUsage](err); usage || err == nil {
			return err
		}
		// Kafka's tool exits with 0 after all but bad usage, and scripts rely on what it prints.
		t.printError("Executing consumer group command failed due to %s", cli.Message(err, ""))
		return nil
	}
	return command
}

func (t *tool) defineFlags() {
	for _, action := range actions {
		t.flags.Bool(action.flag, false, action.usage)
	}
	t.flags.StringArrayVar(&t.groups, "group", nil, "the group's `NAME`; may be repeated")
	t.flags.Bool("all-groups", false, "every consumer group")
	t.flags.StringArrayVar(&t.topics, "topic", nil, "a `TOPIC`, or some of its partitions as TOPIC:0,1; may be repeated")
	t.flags.Bool("all-topics", false, "every partition that the group has a commit for")
	t.flags.Bool("offsets", false, "with --describe: a row for each partition (the default)")
	t.flags.Bool("members", false, "with --describe: a row for each member")
	t.flags.Bool("verbose", false, "with --describe: more columns, such as each member's partitions")
	t.states.define(t.flags, "state", "with --describe: the group's state. With --list: each group's state, or only groups in these `STATES`")
	t.types.define(t.flags, "type", "with --list: each group's type, or only groups of these `TYPES`")
	t.flags.Bool("dry-run", false, "only show what --reset-offsets would do (the default)")
	t.flags.Bool("execute", false, "let --reset-offsets commit")
	t.flags.Bool("export", false, "print the new offsets as CSV, for --from-file")
	t.flags.Int64Var(&t.timeoutMillis, "timeout", 60_000, "how many `MILLISECONDS` to wait for the brokers")
	t.target.define(t.flags)
}

func (t *tool) chooseAction() (func(*tool, context.Context) error, error) {
	chosen := actions[:0:0]
	misplaced := map[string]bool{}
	for _, action := range actions {
		if t.given(action.flag) {
			chosen = append(chosen, action)
		}
		for _, flag := range t.among(action.takes...) {
			misplaced[flag] = true
		}
	}
	if len(chosen) != 1 {
		return nil, usagef("Command must include exactly one action: --list, --describe, --delete, --reset-offsets, --delete-offsets")
	}
	action := chosen[0]
	if err := action.check(t); err != nil {
		return nil, err
	}
	for _, flag := range slices.Sorted(maps.Keys(misplaced)) {
		if !slices.Contains(action.takes, flag) {
			return nil, clash(flag, action.flag)
		}
	}
	return action.run, nil
}

func (t *tool) given(flag string) bool { return t.flags.Changed(flag) }

// among returns those of the flags that were given.
func (t *tool) among(flags ...string) []string {
	return slices.DeleteFunc(slices.Clone(flags), func(flag string) bool { return !t.given(flag) })
}

func (t *tool) checkGroupsChosen(action string) error {
	switch len(t.among("group", "all-groups")) {
	case 0:
		return usagef("Option [%s] takes one of these options: [all-groups], [group]", action)
	case 2:
		return clash("group", "all-groups")
	}
	return nil
}

// badUsage is a mistake in the command line.
type badUsage string

func (b badUsage) Error() string { return string(b) }

func usagef(format string, arguments ...any) error {
	return badUsage(fmt.Sprintf(format, arguments...))
}

func clash(flag, other string) error {
	return usagef(`Option "[%s]" can't be used with option "[%s]"`, flag, other)
}

func (t *tool) printError(format string, arguments ...any) {
	fmt.Fprintf(t.out, "\nError: "+format+"\n", arguments...)
}
