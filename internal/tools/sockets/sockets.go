// Package sockets prints what lsof -i would about a broker, and whose each socket is.
package sockets

import (
	"cmp"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"glassbroker/broker/events"
	"glassbroker/internal/inspect"
)

// Command is glass sockets.
func Command() *cobra.Command {
	return &cobra.Command{
		Use:     "sockets PID",
		Short:   "List a broker's sockets, with each one's listener, thread and client",
		Example: "  glass sockets 4242",
		RunE: func(command *cobra.Command, arguments []string) error {
			process, err := inspect.ParseProcess(arguments)
			if err != nil {
				return err
			}
			sockets, err := process.Sockets(command.Context())
			if err != nil {
				return err
			}
			return printTable(command.OutOrStdout(), sockets)
		},
	}
}

func printTable(out io.Writer, sockets []inspect.Socket) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "FD\tTYPE\tNAME\tSTATE\tLISTENER\tTHREAD\tCLIENT-ID")
	for _, socket := range sockets {
		family, name := "IPv4", socket.Local.String()
		if socket.IPv6 {
			family = "IPv6"
		}
		if socket.Local.Addr().IsUnspecified() {
			name = fmt.Sprintf("*:%d", socket.Local.Port())
		}
		if socket.Remote.IsValid() {
			name += "->" + socket.Remote.String()
		}
		fmt.Fprintf(table, "%d\t%s\t%s\t(%s)\t%s\t%s\t%s\n", socket.Descriptor, family, name, socket.State,
			cmp.Or(socket.Listener, "-"), cmp.Or(socket.Thread, "-"), cmp.Or(events.Text(socket.ClientID), "-"))
	}
	return table.Flush()
}
