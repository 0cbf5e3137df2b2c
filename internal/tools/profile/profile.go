// Package profile shows where each kind of broker thread spends its CPU time.
package profile

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/google/pprof/profile"
	"github.com/spf13/cobra"

	"glassbroker/internal/inspect"
)

const longestSeconds = 3600

type options struct {
	seconds, top int
	flame        bool
	output       string
}

// Command is glass profile.
func Command() *cobra.Command {
	var o options
	command := &cobra.Command{
		Use:     "profile PID",
		Short:   "Sample a broker's CPU, and print the top functions for each kind of thread",
		Example: "  glass profile 4242 --seconds 10\n  glass profile 4242 --flame",
		RunE:    o.run,
	}
	command.Flags().IntVar(&o.seconds, "seconds", 5, "how long to sample")
	command.Flags().IntVar(&o.top, "top", 5, "how many functions to print for each kind of thread")
	command.Flags().BoolVar(&o.flame, "flame", false, "open the flame graph in a browser, and serve it on loopback until Ctrl-C")
	command.Flags().StringVar(&o.output, "output", "", "also save the profile to this file, for go tool pprof")
	return command
}

func (o *options) run(command *cobra.Command, arguments []string) error {
	process, err := inspect.ParseProcess(arguments)
	if err != nil {
		return err
	}
	if o.seconds < 1 || o.seconds > longestSeconds || o.top < 1 {
		return fmt.Errorf("--seconds must be from 1 to %d, and --top at least 1", longestSeconds)
	}
	data, err := process.Profile(command.Context(), time.Duration(o.seconds)*time.Second)
	if err != nil {
		return err
	}
	samples, err := profile.ParseData(data)
	if err != nil {
		return err
	}
	printSummary(command.OutOrStdout(), samples, o.top)
	if o.output != "" {
		err = os.WriteFile(o.output, data, 0o600)
	}
	if o.flame && len(samples.Sample) > 0 {
		err = errors.Join(err, serveFlameGraph(samples))
	}
	return err
}
