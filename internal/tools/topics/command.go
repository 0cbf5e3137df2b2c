// Package topics is kafka-topics.sh.
package topics

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"github.com/twmb/franz-go/pkg/kgo"

	"glassbroker/internal/cli"
)

// How long the controller may take over a change, and over --describe's question.
const (
	changePatience   = 30 * time.Second
	describePatience = 5 * time.Second
)

type tool struct {
	topic, topicID, assignment             string
	partitions, replicationFactor          int32
	configs                                []string
	ifExists, ifNotExists, excludeInternal bool

	given       func(flag string) bool
	client      *kgo.Client
	out, errOut io.Writer
}

var actions = []struct {
	flag, usage string
	run         func(*tool, context.Context) error
	requires    []string
}{
	{"list", "list the topics", (*tool).list, nil},
	{"describe", "show each partition's leader, replicas and ISR", (*tool).describe, nil},
	{"create", "create a topic", (*tool).create, []string{"topic"}},
	{"alter", "add partitions; keys then map to other partitions than before", (*tool).alter, []string{"topic", "partitions"}},
	{"delete", "delete topics, with all of their records", (*tool).delete, []string{"topic"}},
}

// onlyWith names the actions that a flag makes sense with.
var onlyWith = map[string][]string{
	"config": {"create"}, "replication-factor": {"create"}, "if-not-exists": {"create"},
	"partitions": {"create", "alter"}, "replica-assignment": {"create", "alter"},
	"if-exists": {"alter", "delete", "describe"}, "exclude-internal": {"list", "describe"},
	"topic-id": {"describe"}, withOverrides: {"describe"},
	underReplicated: {"describe"}, unavailable: {"describe"}, underMinISR: {"describe"}, atMinISR: {"describe"},
}

// Command returns the tool.
func Command() *cobra.Command {
	command := &cobra.Command{
		Use:   "topics",
		Short: "Create, list, describe, grow and delete topics",
		Example: "  glass topics --bootstrap-server localhost:9092 --create --topic test --partitions 3\n" +
			"  glass topics --bootstrap-server localhost:9092 --describe --topic test",
	}
	connection, flags := cli.Connect(command), command.Flags()
	t := &tool{given: flags.Changed}
	for _, action := range actions {
		flags.Bool(action.flag, false, action.usage)
	}
	flags.StringVar(&t.topic, "topic", "", "the topic's `NAME`; a regular expression, except with --create")
	flags.StringVar(&t.topicID, "topic-id", "", "the `ID` of the topic to describe")
	flags.Int32Var(&t.partitions, "partitions", 0, "the `NUMBER` of partitions (without it, the broker's num.partitions)")
	flags.Int32Var(&t.replicationFactor, "replication-factor", 0, "the `NUMBER` of replicas (without it, the broker's default.replication.factor)")
	flags.StringVar(&t.assignment, "replica-assignment", "", "each partition's brokers, as a `LIST` such as 1:2,2:3")
	flags.StringArrayVar(&t.configs, "config", nil, "a setting of the new topic, as `NAME=VALUE`; may be repeated")
	flags.BoolVar(&t.ifExists, "if-exists", false, "do not fail if there is no such topic")
	flags.BoolVar(&t.ifNotExists, "if-not-exists", false, "do not fail if the topic exists")
	flags.BoolVar(&t.excludeInternal, "exclude-internal", false, "leave out __consumer_offsets and __transaction_state")
	flags.Bool(withOverrides, false, "only topics with a setting that is not the default")
	flags.Bool(underReplicated, false, "only partitions with a replica outside the ISR")
	flags.Bool(unavailable, false, "only partitions with no leader")
	flags.Bool(underMinISR, false, "only partitions whose ISR is smaller than min.insync.replicas")
	flags.Bool(atMinISR, false, "only partitions whose ISR is exactly min.insync.replicas")

	command.RunE = func(command *cobra.Command, _ []string) error {
		run, err := t.chooseAction()
		if err != nil {
			return err
		}
		if t.client, err = connection.Client(command.Context()); err != nil {
			return err
		}
		defer t.client.Close()
		t.out, t.errOut = command.OutOrStdout(), command.ErrOrStderr()
		if err := run(t, command.Context()); err != nil {
			return t.report(err)
		}
		return nil
	}
	return command
}

//nolint:staticcheck // Kafka's words
func (t *tool) chooseAction() (func(*tool, context.Context) error, error) {
	chosen := actions[:0:0]
	for _, action := range actions {
		if t.given(action.flag) {
			chosen = append(chosen, action)
		}
	}
	if len(chosen) != 1 {
		return nil, errors.New("Command must include exactly one action: --list, --describe, --create, --alter or --delete")
	}
	action := chosen[0]
	const clash = `Option "[%s]" can't be used with option "[%s]"`
	if action.flag == "alter" && t.given("config") {
		return nil, fmt.Errorf(clash+" (To alter topic configurations, the kafka-configs tool can be used.)", "config", "alter")
	}
	for flag, allowed := range onlyWith {
		if t.given(flag) && !slices.Contains(allowed, action.flag) {
			return nil, fmt.Errorf(clash, flag, action.flag)
		}
	}
	for _, flag := range []string{"partitions", "replication-factor"} {
		if action.flag == "create" && t.given("replica-assignment") && t.given(flag) {
			return nil, fmt.Errorf(clash, "replica-assignment", flag)
		}
	}
	for _, flag := range action.requires {
		if !t.given(flag) {
			return nil, cli.Missing(flag)
		}
	}
	return action.run, nil
}

// timeoutMillis shortens a patience to the client's default.api.timeout.ms.
func (t *tool) timeoutMillis(patience time.Duration) int32 {
	limit, _ := t.client.OptValue(kgo.RetryTimeout).(time.Duration)
	return int32(min(patience, limit).Milliseconds())
}

// badArgument is a mistake that the tool finds without the broker's help.
type badArgument string

func (b badArgument) Error() string { return string(b) }

// report prints a failure as Kafka's tool does, on both streams.
func (t *tool) report(err error) error {
	exception := cli.Exception(err, "")
	if _, ours := errors.AsType[badArgument](err); ours {
		exception = "java.lang.IllegalArgumentException: " + err.Error()
	}
	fmt.Fprintln(t.out, "Error while executing topic command :", cli.Message(err, ""))
	cli.Log(t.errOut, "ERROR", "%s", exception)
	return cli.ExitCode(1)
}
