// Package jstack prints a broker's threads, as the JDK's jstack prints Kafka's.
package jstack

import (
	"fmt"

	"github.com/spf13/cobra"

	"glassbroker/internal/inspect"
)

// Command is glass jstack.
func Command() *cobra.Command {
	return &cobra.Command{
		Use:     "jstack PID",
		Short:   "Print a broker's threads, with their CPU times and stacks",
		Example: "  glass jstack 4242 | grep data-plane-kafka-network-thread",
		RunE: func(command *cobra.Command, arguments []string) error {
			process, err := inspect.ParseProcess(arguments)
			if err != nil {
				return err
			}
			dump, err := process.Threads(command.Context())
			if err != nil {
				return err
			}
			_, err = fmt.Fprint(command.OutOrStdout(), dump)
			return err
		},
	}
}
