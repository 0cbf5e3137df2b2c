// Package probes is the two tools of Kafka's that Compose files call as health
// checks: kafka-broker-api-versions.sh and kafka-cluster.sh.
package probes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/events"
	"glassbroker/internal/cli"
)

const requestTimeout = 5 * time.Second

// ClusterCommand is glass cluster.
func ClusterCommand() *cobra.Command {
	id := &cobra.Command{
		Use:     "cluster-id",
		Short:   "Print the cluster's id",
		Example: "  glass cluster cluster-id --bootstrap-server localhost:9092",
		Args:    cli.NoArgs,
	}
	command := &cobra.Command{
		Use: "cluster", Short: "Print the cluster's id, or unregister a broker", Example: id.Example,
		RunE: func(*cobra.Command, []string) error {
			return errors.New("the sub-commands are cluster-id and unregister")
		},
	}
	connection := cli.Connect(command)
	command.AddCommand(id, unregisterCommand(connection))
	id.RunE = func(command *cobra.Command, _ []string) error {
		return withCluster(command.Context(), connection, func(_ *kgo.Client, cluster *kmsg.MetadataResponse) {
			if cluster.ClusterID == nil {
				fmt.Fprintln(command.OutOrStdout(), "No cluster ID found. The Kafka version is probably too old.")
				return
			}
			fmt.Fprintln(command.OutOrStdout(), "Cluster ID:", events.Text(*cluster.ClusterID))
		})
	}
	return command
}

// VersionsCommand is glass broker-api-versions.
func VersionsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "broker-api-versions",
		Short:   "List the APIs that each broker serves, with their versions",
		Example: "  glass broker-api-versions --bootstrap-server localhost:9092",
		Args:    cli.NoArgs,
	}
	connection := cli.Connect(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		return withCluster(command.Context(), connection, func(client *kgo.Client, cluster *kmsg.MetadataResponse) {
			for _, broker := range cluster.Brokers {
				printVersions(command.Context(), command.OutOrStdout(), client, broker)
			}
		})
	}
	return command
}

// withCluster asks only the bootstrap servers. A health check runs inside the
// container, where an address that is advertised for the host may lead nowhere.
func withCluster(ctx context.Context, connection *cli.Connection, use func(*kgo.Client, *kmsg.MetadataResponse)) error {
	client, err := connection.Client(ctx)
	if err != nil {
		return err
	}
	defer client.Close()
	var failures error
	for _, seed := range client.SeedBrokers() {
		response, err := ask(ctx, seed, &kmsg.MetadataRequest{Topics: []kmsg.MetadataRequestTopic{}})
		if err == nil {
			use(client, response.(*kmsg.MetadataResponse))
			return nil
		}
		failures = errors.Join(failures, err)
	}
	return failures
}

func ask(ctx context.Context, broker *kgo.Broker, request kmsg.Request) (kmsg.Response, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	return broker.Request(ctx, request)
}

// printVersions reports a broker that does not answer and goes on, as Kafka's tool does.
func printVersions(ctx context.Context, out io.Writer, client *kgo.Client, broker kmsg.MetadataResponseBroker) {
	rack := *cmp.Or(broker.Rack, new("null"))
	address := net.JoinHostPort(broker.Host, fmt.Sprint(broker.Port))
	fmt.Fprintf(out, "%s (id: %d rack: %s isFenced: false) -> ", events.Text(address), broker.NodeID, events.Text(rack))

	response, err := ask(ctx, client.Broker(int(broker.NodeID)), cli.Greeting())
	if err == nil {
		err = kerr.ErrorForCode(response.(*kmsg.ApiVersionsResponse).ErrorCode)
	}
	if err != nil {
		fmt.Fprintln(out, "ERROR:", err)
		return
	}
	apis := response.(*kmsg.ApiVersionsResponse).ApiKeys
	slices.SortFunc(apis, func(a, b kmsg.ApiVersionsResponseApiKey) int { return cmp.Compare(a.ApiKey, b.ApiKey) })
	var lines []string
	for _, api := range apis {
		lines = append(lines, "\t"+describe(api))
	}
	fmt.Fprintf(out, "(\n%s\n)\n", strings.Join(lines, ",\n"))
}

// javaSpelling turns kmsg's InitProducerID and DescribeACLs into Kafka's names.
var javaSpelling = strings.NewReplacer("ID", "Id", "ACL", "Acl", "SASL", "Sasl", "SCRAM", "Scram", "PartitionAssignments", "PartitionReassignments")

func describe(api kmsg.ApiVersionsResponseApiKey) string {
	versions := fmt.Sprint(api.MinVersion)
	if api.MaxVersion != api.MinVersion {
		versions += fmt.Sprint(" to ", api.MaxVersion)
	}
	known := kmsg.RequestForKey(api.ApiKey)
	if known == nil {
		return fmt.Sprintf("UNKNOWN(%d): %s", api.ApiKey, versions)
	}
	name := javaSpelling.Replace(kmsg.NameForKey(api.ApiKey))
	return fmt.Sprintf("%s(%d): %s [usable: %d]", name, api.ApiKey, versions, min(api.MaxVersion, known.MaxVersion()))
}
