package probes

import (
	"fmt"

	"github.com/spf13/cobra"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cli"
)

// unregisterCommand is kafka-cluster.sh unregister.
func unregisterCommand(connection *cli.Connection) *cobra.Command {
	command := &cobra.Command{
		Use:     "unregister",
		Short:   "Make the cluster forget a broker that is gone",
		Example: "  glass cluster unregister --bootstrap-server localhost:9092 --id 3",
		Args:    cli.NoArgs,
	}
	id := command.Flags().Int32P("id", "i", 0, "the broker's `ID`")
	command.RunE = func(*cobra.Command, []string) error {
		if !command.Flags().Changed("id") {
			return cli.Missing("id")
		}
		client, err := connection.Client(command.Context())
		if err != nil {
			return err
		}
		defer client.Close()
		response, err := (&kmsg.UnregisterBrokerRequest{BrokerID: *id}).RequestWith(command.Context(), client)
		if err != nil {
			return err
		}
		if err := cli.Refusal(response.ErrorCode, response.ErrorMessage); err != nil {
			return err
		}
		fmt.Fprintf(command.OutOrStdout(), "Broker %d is no longer registered.\n", *id)
		return nil
	}
	return command
}
