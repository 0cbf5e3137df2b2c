// Package reassign is kafka-reassign-partitions.sh.
//
//nolint:staticcheck // Kafka's messages begin with a capital
package reassign

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"glassbroker/internal/cli"
)

type tool struct {
	planFile, topicsFile, brokerList                    string
	ignoreRacks, additional, keepFactor, leaveThrottles bool
	throttle, timeout                                   int64

	out    io.Writer
	client *kgo.Client
	admin  *kadm.Client
}

type action struct {
	name, help         string
	run                func(*tool, context.Context) error
	required, optional []string
}

const planFlag = "reassignment-json-file"

var actions = []action{
	{"generate", "propose where some topics could go, and change nothing", (*tool).generate,
		[]string{"topics-to-move-json-file", "broker-list"}, []string{"disable-rack-aware"}},
	{"execute", "start the moves in the file", (*tool).execute,
		[]string{planFlag}, []string{"additional", "disallow-replication-factor-change", "throttle", "timeout"}},
	{"verify", "say how far the moves in the file have come", (*tool).verify, []string{planFlag}, []string{"preserve-throttles"}},
	{"cancel", "undo the moves in the file that are still under way", (*tool).cancel, []string{planFlag}, []string{"preserve-throttles"}},
	{"list", "list the moves that are under way", (*tool).list, nil, nil},
}

// Command returns glass reassign-partitions.
func Command() *cobra.Command {
	t := &tool{}
	command := &cobra.Command{
		Use:   "reassign-partitions",
		Short: "Move replicas to other brokers, or change how many there are",
		Example: `  echo '{"version":1,"partitions":[{"topic":"test","partition":0,"replicas":[2,1,4]}]}' > plan.json
  glass reassign-partitions --bootstrap-server localhost:9092 --execute --reassignment-json-file plan.json
  glass reassign-partitions --bootstrap-server localhost:9092 --verify --reassignment-json-file plan.json`,
	}
	connection := cli.Connect(command)
	flags := command.Flags()
	for _, a := range actions {
		flags.Bool(a.name, false, a.help)
	}
	flags.StringVar(&t.planFile, planFlag, "", "a `FILE` with the replicas that each partition should have")
	flags.StringVar(&t.topicsFile, "topics-to-move-json-file", "", "a `FILE` such as {\"version\":1,\"topics\":[{\"topic\":\"test\"}]}")
	flags.StringVar(&t.brokerList, "broker-list", "", "the `IDS` of the brokers to propose, such as 1,2,3")
	flags.BoolVar(&t.ignoreRacks, "disable-rack-aware", false, "propose without looking at racks")
	flags.BoolVar(&t.additional, "additional", false, "start these moves although others are under way")
	flags.BoolVar(&t.keepFactor, "disallow-replication-factor-change", false, "refuse a move that changes the number of replicas")
	flags.BoolVar(&t.leaveThrottles, "preserve-throttles", false, "leave the throttles in place when the moves have ended")
	flags.Int64Var(&t.throttle, "throttle", -1, "the `BYTES` a second that each broker may copy for the moves; --verify removes the limit")
	flags.Int64Var(&t.timeout, "timeout", 10_000, "how many `MS` to wait for a replica to appear in the folder that the file names")
	command.RunE = func(*cobra.Command, []string) (err error) {
		chosen, err := choose(flags.Changed)
		if err != nil {
			return err
		}
		if t.client, err = connection.Client(command.Context()); err != nil {
			return err
		}
		defer t.client.Close()
		t.admin, t.out = kadm.NewClient(t.client), command.OutOrStdout()
		err = chosen.run(t, command.Context())
		if _, said := errors.AsType[cli.ExitCode](err); err != nil && !said {
			return t.refuse("Error: " + cli.Message(err, ""))
		}
		return err
	}
	return command
}

func choose(given func(flag string) bool) (action, error) {
	asked := slices.DeleteFunc(slices.Clone(actions), func(a action) bool { return !given(a.name) })
	if len(asked) != 1 {
		return action{}, errors.New("Command must include exactly one action: --generate, --execute, --verify, --cancel, --list")
	}
	chosen := asked[0]
	for _, other := range actions {
		for _, flag := range slices.Concat(other.required, other.optional) {
			required := slices.Contains(chosen.required, flag)
			if required && !given(flag) {
				return chosen, cli.Missing(flag)
			}
			if given(flag) && !required && !slices.Contains(chosen.optional, flag) {
				return chosen, fmt.Errorf(`Option "[%s]" can't be used with action "[%s]"`, flag, chosen.name)
			}
		}
	}
	return chosen, nil
}

// refuse prints on standard output, as Kafka's tool does.
func (t *tool) refuse(message string) error {
	fmt.Fprintln(t.out, message)
	return cli.ExitCode(1)
}
