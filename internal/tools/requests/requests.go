// Package requests prints where a broker's latest requests spent their time.
package requests

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"glassbroker/broker/events"
	"glassbroker/broker/threads"
	"glassbroker/internal/inspect"
)

type filter struct {
	api, clientID string
	last          int
}

// Command is glass requests.
func Command() *cobra.Command {
	var wanted filter
	command := &cobra.Command{
		Use:     "requests PID",
		Short:   "Show recent requests' time in the queue, the handler, the purgatory and the send",
		Example: "  glass requests 4242 --api Fetch --last 5",
		RunE: func(command *cobra.Command, arguments []string) error {
			process, err := inspect.ParseProcess(arguments)
			if err != nil {
				return err
			}
			if wanted.last < 1 {
				return errors.New("--last must be at least 1")
			}
			queues, err := process.Queues(command.Context())
			if err != nil {
				return err
			}
			return printTable(command.OutOrStdout(), wanted.choose(queues))
		},
	}
	command.Flags().StringVar(&wanted.api, "api", "", "only this kind of request, such as Produce or Fetch")
	command.Flags().StringVar(&wanted.clientID, "client-id", "", "only this client's requests")
	command.Flags().IntVar(&wanted.last, "last", 20, "how many to show, of the 1024 that each queue remembers")
	return command
}

func (f filter) choose(queues []inspect.Queue) (chosen []threads.Timing) {
	for _, queue := range queues {
		for _, timing := range queue.Recent {
			if (f.api == "" || strings.EqualFold(f.api, timing.API)) && (f.clientID == "" || f.clientID == timing.ClientID) {
				chosen = append(chosen, timing)
			}
		}
	}
	slices.SortStableFunc(chosen, func(a, b threads.Timing) int { return a.Received.Compare(b.Received) })
	return chosen[max(0, len(chosen)-f.last):]
}

func printTable(out io.Writer, timings []threads.Timing) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "RECEIVED\tAPI\tQUEUE-MS\tHANDLER-MS\tPURGATORY-MS\tSEND-MS\tLISTENER\tCLIENT-ID")
	for _, timing := range timings {
		fmt.Fprintf(table, "%s\t%s\t", timing.Received.Local().Format("15:04:05.000"), timing.API)
		for _, stage := range []time.Duration{timing.Queue, timing.Handler, timing.Purgatory, timing.Send} {
			fmt.Fprintf(table, "%.3f\t", stage.Seconds()*1000)
		}
		fmt.Fprintf(table, "%s\t%s\n", timing.Listener, cmp.Or(events.Text(timing.ClientID), "-"))
	}
	return table.Flush()
}
