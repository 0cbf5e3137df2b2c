// Package transactions is kafka-transactions.sh: it shows what coordinators and
// partitions know about transactions, and ends one that holds consumers back.
package transactions

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"glassbroker/broker/events"
	"glassbroker/internal/cli"
)

const examplePrefix = "  glass transactions --bootstrap-server localhost:9092 "

// Command is `glass transactions`.
func Command() *cobra.Command {
	command := &cobra.Command{
		Use:     "transactions",
		Short:   "List and describe transactions, and find and abort those that hang",
		Example: examplePrefix + "list\n" + examplePrefix + "describe-producers --topic orders --partition 0",
		// So that a misspelt sub-command is complained of, and not its flags.
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
		Args:               cobra.ArbitraryArgs,
		RunE:               askForSubCommand,
	}
	connection := cli.Connect(command)
	command.AddCommand(listCommand(connection), describeCommand(connection), describeProducersCommand(connection),
		findHangingCommand(connection), abortCommand(connection), terminateCommand(connection))
	return command
}

func askForSubCommand(command *cobra.Command, args []string) error {
	var names []string
	for _, sub := range command.Commands() {
		names = append(names, sub.Name())
	}
	choices := "Add one of: " + strings.Join(names, ", ")
	if len(args) == 0 {
		return errors.New("the sub-command is missing. " + choices)
	}
	return fmt.Errorf("%q is not a sub-command.%s %s", args[0], cli.DidYouMean(args[0], names), choices)
}

func subCommand(name, short, example string) *cobra.Command {
	return &cobra.Command{Use: name, Short: short, Example: strings.TrimRight(examplePrefix+name+" "+example, " "), Args: cli.NoArgs}
}

// required names the first of some flags that was not given.
func required(command *cobra.Command, flags ...string) error {
	for _, flag := range flags {
		if !command.Flags().Changed(flag) {
			return fmt.Errorf("argument --%s is required", flag)
		}
	}
	return nil
}

// tool is one run of a sub-command, once it is connected.
type tool struct {
	client   *kgo.Client
	admin    *kadm.Client
	out, log io.Writer
}

func connected(command *cobra.Command, connection *cli.Connection, run func(context.Context, *tool) error) error {
	client, err := connection.Client(command.Context())
	if err != nil {
		return err
	}
	defer client.Close()
	return run(command.Context(), &tool{client: client, admin: kadm.NewClient(client), out: command.OutOrStdout(), log: command.ErrOrStderr()})
}

// failed words a failure as Kafka's tool does.
func failed(what string, err error) error {
	return errors.New("Failed to " + what + ": " + cli.Message(err, ""))
}

// printTable pads each cell to the width of its column and puts a tab after it, the last one too.
func (t *tool) printTable(titles []any, rows [][]any) {
	lines := make([][]string, len(rows)+1)
	widths := make([]int, len(titles))
	for i, row := range append([][]any{titles}, rows...) {
		for column, value := range row {
			cell := events.Text(fmt.Sprint(value)) // any client may choose a transactional id
			lines[i] = append(lines[i], cell)
			widths[column] = max(widths[column], utf8.RuneCountInString(cell))
		}
	}
	for _, line := range lines {
		for column, cell := range line {
			fmt.Fprintf(t.out, "%-*s\t", widths[column], cell)
		}
		fmt.Fprintln(t.out)
	}
}

// none stands for a time or an offset of -1.
const none = "None"
