// Package metrics prints some of the figures that nodes serve to Prometheus.
package metrics

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"glassbroker/internal/metrics"
)

const timeout = 10 * time.Second

// Command is glass metrics.
func Command() *cobra.Command {
	return &cobra.Command{
		Use:   "metrics HOST:PORT[,HOST:PORT]... [NAME]... [LABEL=VALUE]...",
		Short: "Show nodes' metrics, as Prometheus would scrape them",
		Long: "Show the metrics that nodes serve at their metrics.address, or that a JMX exporter serves for Apache Kafka.\n" +
			"A NAME is a metric's whole name, or what follows one of its underscores. Without any, all are shown.\n" +
			"The exit code is 1 if a node does not answer, or nothing matches.",
		Example: "  glass metrics 127.0.0.1:9404,127.0.0.1:9405 UnderReplicatedPartitions\n" +
			"  glass metrics 127.0.0.1:9404 TotalTimeMs RemoteTimeMs request=Produce quantile=0.99",
		RunE: func(command *cobra.Command, arguments []string) error {
			if len(arguments) == 0 {
				return errors.New("give a node's metrics.address, such as 127.0.0.1:9404")
			}
			addresses := strings.Split(arguments[0], ",")
			for _, address := range addresses {
				_, port, _ := net.SplitHostPort(address) // without one, the port is empty
				if _, err := strconv.ParseUint(port, 10, 16); err != nil {
					return fmt.Errorf("%q is not HOST:PORT. Give a node's metrics.address, such as 127.0.0.1:9404", address)
				}
			}
			return show(command.Context(), command.OutOrStdout(), addresses, arguments[1:])
		},
	}
}

// show goes on past a node that is down, since that is when people look.
func show(ctx context.Context, out io.Writer, addresses, words []string) (err error) {
	shown := 0
	for _, address := range addresses {
		page, cause := read(ctx, address)
		err = errors.Join(err, cause)
		for _, key := range page.Select(words...) {
			if len(addresses) > 1 {
				fmt.Fprintf(out, "%s  ", address)
			}
			fmt.Fprintln(out, key, strconv.FormatFloat(page[key].Value, 'f', -1, 64))
			shown++
		}
	}
	if err == nil && shown == 0 {
		return fmt.Errorf("no metric matches %s", strings.Join(words, " "))
	}
	return err
}

func read(ctx context.Context, address string) (metrics.Page, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return metrics.Read(ctx, address)
}
