// Package doctor walks the steps that every Kafka client takes, one at a time,
// and says which one fails and what to change.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/events"
	"glassbroker/internal/cli"
)

// Command is glass doctor.
func Command() *cobra.Command {
	var servers, configFile string
	var timeoutMs int32
	command := &cobra.Command{
		Use:     "doctor",
		Short:   "Find out why a client cannot reach a cluster, Apache Kafka's too",
		Example: "  glass doctor --bootstrap-server localhost:9092\n  glass doctor --bootstrap-server kafka:9094 --command-config client.properties",
		Args:    cli.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			properties, err := cli.LoadProperties(nil, configFile, nil)
			if err != nil {
				return err
			}
			servers = cmp.Or(servers, properties["bootstrap.servers"])
			if strings.Trim(servers, ", ") == "" {
				return cli.Missing("bootstrap-server")
			}
			if timeoutMs < 1 {
				return errors.New("--timeout-ms must be at least 1")
			}
			settings := properties.Read()
			security := cli.ReadSecurity(settings)
			settings.PassOver(cli.JavaNames) // the file is a client's, and only its security matters here
			if err := settings.Finish(command.ErrOrStderr()); err != nil {
				return err
			}
			d := &doctor{out: command.OutOrStdout(), security: security, timeout: time.Duration(timeoutMs) * time.Millisecond}
			for address := range strings.SplitSeq(servers, ",") {
				if address = strings.TrimSpace(address); address != "" {
					d.examine(command.Context(), address)
				}
			}
			if d.failures > 0 {
				return cli.ExitCode(1)
			}
			fmt.Fprintln(d.out, "A client on this machine can reach every broker.")
			return nil
		},
	}
	command.Flags().StringVar(&servers, "bootstrap-server", "", "the addresses that the client is given, as host:port with commas between")
	command.Flags().StringVar(&configFile, "command-config", "", "the client's `FILE` of properties, for its security settings")
	command.Flags().Int32Var(&timeoutMs, "timeout-ms", 5000, "how long to wait at each step")
	return command
}

type doctor struct {
	out      io.Writer
	security cli.Security
	timeout  time.Duration
	failures int
}

// examine does what a client does with one bootstrap address.
func (d *doctor) examine(ctx context.Context, bootstrap string) {
	fmt.Fprintf(d.out, "Bootstrap address %s\n", events.Text(bootstrap))
	first, cluster := d.reach(ctx, bootstrap, bootstrapAdvice)
	if first == nil {
		return
	}
	defer first.Close()
	if len(cluster.Brokers) == 0 {
		d.fail("brokers", errors.New("the answer lists none"), "No broker is registered and alive under this listener's name yet. Read the broker's server.log.")
	}
	// Only a failure pays for this search, and only the first.
	otherListener := sync.OnceValues(func() (listener, bool) { return d.findOtherListener(ctx, first, cluster) })
	for _, broker := range cluster.Brokers {
		d.visit(ctx, broker, cluster, func(error) string {
			if other, found := otherListener(); found {
				return otherListenerAdvice(other)
			}
			return advertisedAdvice(broker, bootstrap, first.isLoopback())
		})
	}
}

// visit goes to the address that a broker advertises.
func (d *doctor) visit(ctx context.Context, broker kmsg.MetadataResponseBroker, cluster *kmsg.MetadataResponse, advice func(error) string) {
	fmt.Fprintf(d.out, "Broker %d advertises %s\n", broker.NodeID, events.Text(addressOf(broker)))
	if conn, seen := d.reach(ctx, addressOf(broker), advice); conn != nil {
		d.confirmIdentity(conn, broker.NodeID, clusterID(cluster), clusterID(seen), advice)
		_ = conn.Close()
	}
}

// reach takes the steps to one address. It returns nil if one fails.
func (d *doctor) reach(ctx context.Context, address string, advice func(error) string) (*connection, *kmsg.MetadataResponse) {
	candidates, err := resolve(ctx, address, d.timeout)
	if err != nil {
		d.fail("resolve", err, advice(err))
		return nil, nil
	}
	d.pass("resolve", strings.Join(candidates, ", "))

	conn, err := connect(ctx, candidates, d.timeout)
	if err != nil {
		d.fail("connect", err, advice(err))
		return nil, nil
	}
	d.pass("connect", conn.RemoteAddr().String())

	var cluster *kmsg.MetadataResponse
	step, err := d.secure(ctx, conn, hostOf(address))
	if err == nil {
		step = "metadata"
		cluster, err = conn.metadata()
	}
	if err != nil {
		_ = conn.Close()
		if mismatch := d.securityAdvice(ctx, conn, hostOf(address), err); mismatch != "" {
			d.fail(step, err, mismatch)
		} else {
			d.fail(step, err, advice(err))
		}
		return nil, nil
	}
	d.pass("metadata", fmt.Sprintf("cluster %s, brokers: %d", clusterID(cluster), len(cluster.Brokers)))
	return conn, cluster
}

// confirmIdentity catches an address that answers, but for somebody else: three
// containers that all advertise localhost:9092 look healthy up to here.
func (d *doctor) confirmIdentity(conn *connection, nodeID int32, wanted, found string, advice func(error) string) {
	err := conn.askAboutItself(nodeID)
	switch {
	case wanted != found:
		d.fail("identity", fmt.Errorf("this address leads to cluster %s, not %s", found, wanted), advice(nil))
	case errors.Is(err, kerr.InvalidRequest):
		d.fail("identity", fmt.Errorf("this address leads to another broker than %d", nodeID), advice(nil))
	case err != nil:
		fmt.Fprintf(d.out, "  ?     %-9s the broker would not say: %s\n", "identity", events.Text(err))
	default:
		d.pass("identity", fmt.Sprintf("broker %d", nodeID))
	}
}

func (d *doctor) pass(step, finding string) {
	fmt.Fprintf(d.out, "  ok    %-9s %s\n", step, events.Text(finding))
}

func (d *doctor) fail(step string, err error, advice string) {
	d.failures++
	fmt.Fprintf(d.out, "  FAIL  %-9s %s\n", step, events.Text(err))
	for line := range strings.SplitSeq(advice, "\n") {
		fmt.Fprintf(d.out, "        %s\n", line)
	}
}

func clusterID(response *kmsg.MetadataResponse) string {
	if response.ClusterID == nil {
		return "(no id)"
	}
	return *response.ClusterID
}
