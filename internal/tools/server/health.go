package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cli"
	"glassbroker/internal/cluster"
)

// healthPatience ends before the image's health check is cut off, so that the cause is seen.
const healthPatience = 8 * time.Second

// HealthCommand returns glass health, the Docker image's health check. The node's
// pid file says where it listens, so it needs to know nothing of the settings.
func HealthCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "health",
		Short: "Check that the nodes started here are up, and answer on every listener",
		Long: "Check the nodes that were started from this folder, or with the same LOG_DIR.\n" +
			"A broker is up once it has joined its cluster. The exit code is 1 unless all are well.",
		Example: "  glass health\n  docker exec kafka glass health",
		Args:    cli.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			nodes, err := running()
			if err == nil && len(nodes) == 0 {
				err = fmt.Errorf("no running node writes to %s", inLogFolder(serverLog))
			}
			for _, node := range nodes {
				if cause := node.check(command.Context()); cause != nil {
					err = errors.Join(err, fmt.Errorf("node %d: %w", node.NodeID, cause))
				} else {
					fmt.Fprintf(command.OutOrStdout(), "node %d answers on every listener\n", node.NodeID)
				}
			}
			return err
		},
	}
}

func (p *pidFile) check(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, healthPatience)
	defer cancel()
	pid, alive := p.holder()
	if !alive || pid <= 0 {
		return errors.New("it has stopped, or runs in another container")
	}
	if len(p.up.Listeners) == 0 {
		return fmt.Errorf("it is still starting, and %s says what it waits for", inLogFolder(serverLog))
	}
	for _, listener := range slices.Sorted(maps.Keys(p.up.Listeners)) {
		address := p.up.Listeners[listener]
		greet := greetInPlainText
		if slices.Contains(p.up.WithTLS, listener) {
			greet = greetWithTLS
		}
		if err := greet(ctx, address); err != nil {
			return fmt.Errorf("%s does not answer on %s: %w", listener, address, err)
		}
	}
	return nil
}

// greetInPlainText suits a SASL listener too, which answers this request before any login.
func greetInPlainText(ctx context.Context, address string) error {
	_, err := cluster.Request(ctx, address, kmsg.NewPtrApiVersionsRequest())
	return err
}

// greetWithTLS hangs up once the node has shown its certificate. The check has none of its
// own to show, and going on without one would put a warning in the node's log.
func greetWithTLS(ctx context.Context, address string) error {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return err
	}
	defer conn.Close()
	answered := errors.New("it has answered")
	hangUp := func(tls.ConnectionState) error { return errors.Join(answered, conn.Close()) }
	err = tls.Client(conn, &tls.Config{InsecureSkipVerify: true, VerifyConnection: hangUp}).HandshakeContext(ctx)
	if errors.Is(err, answered) {
		return nil
	}
	return err
}
