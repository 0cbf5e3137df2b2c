// Package features is kafka-features.sh describe.
package features

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/events"
	"glassbroker/internal/cli"
)

// The kinds of listener, as DescribeCluster numbers them.
const (
	brokerEndpoint     = 1
	controllerEndpoint = 2
)

// Command is `glass features`.
func Command() *cobra.Command {
	describe := &cobra.Command{
		Use:     "describe",
		Short:   "Show the features that a node supports, and the level at which each is in use",
		Example: "  glass features --bootstrap-server localhost:9092 describe",
		Args:    cli.NoArgs,
	}
	command := &cobra.Command{
		Use: "features", Short: describe.Short, Example: describe.Example,
		// So that upgrade --feature … hears of the sub-command, and not of its flag.
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("%q is not offered: the only sub-command is describe, since this broker's features are fixed", args[0])
			}
			return errors.New("add the sub-command describe")
		},
	}
	command.AddCommand(describe)
	connection := cli.Connect(command)
	controllers := command.PersistentFlags().String("bootstrap-controller", "", "controllers to ask in place of brokers, as `HOST:PORT[,...]`")
	nodeID := describe.Flags().Int32("node-id", 0, "ask the node with this `ID`, and not just any")

	describe.RunE = func(*cobra.Command, []string) error {
		var endpoint int8 = brokerEndpoint
		if *controllers != "" && connection.BootstrapServer != "" {
			return errors.New("argument --bootstrap-controller: not allowed with argument --bootstrap-server")
		}
		if *controllers != "" {
			connection.BootstrapServer, endpoint = *controllers, controllerEndpoint
		}
		ctx := describe.Context()
		if describe.Flags().Changed("node-id") {
			address, err := addressOf(ctx, connection, endpoint, *nodeID)
			if err != nil {
				return err
			}
			connection.BootstrapServer = address
		}
		response, err := ask[*kmsg.ApiVersionsResponse](ctx, connection, cli.Greeting())
		if err != nil {
			return err
		}
		printFeatures(describe.OutOrStdout(), response)
		return kerr.ErrorForCode(response.ErrorCode)
	}
	return command
}

// ask tries the bootstrap servers themselves, since a controller names no brokers.
func ask[Response kmsg.Response](ctx context.Context, connection *cli.Connection, request kmsg.Request) (none Response, failures error) {
	client, err := connection.Client(ctx, kgo.RequestRetries(0))
	if err != nil {
		return none, err
	}
	defer client.Close()
	for _, seed := range client.SeedBrokers() {
		response, err := seed.Request(ctx, request)
		if err == nil {
			return response.(Response), nil
		}
		failures = errors.Join(failures, err)
	}
	return none, failures
}

func addressOf(ctx context.Context, connection *cli.Connection, endpoint int8, id int32) (string, error) {
	cluster, err := ask[*kmsg.DescribeClusterResponse](ctx, connection, &kmsg.DescribeClusterRequest{EndpointType: endpoint})
	if err != nil {
		return "", err
	}
	if err := cli.Refusal(cluster.ErrorCode, cluster.ErrorMessage); err != nil {
		return "", err
	}
	var ids []int32
	for _, node := range cluster.Brokers {
		if node.NodeID == id {
			return net.JoinHostPort(node.Host, strconv.Itoa(int(node.Port))), nil
		}
		ids = append(ids, node.NodeID)
	}
	slices.Sort(ids)
	return "", fmt.Errorf("--node-id %d is not one of the nodes %s", id, events.Text(ids))
}

func printFeatures(out io.Writer, response *kmsg.ApiVersionsResponse) {
	epoch := "-"
	if response.FinalizedFeaturesEpoch >= 0 {
		epoch = strconv.FormatInt(response.FinalizedFeaturesEpoch, 10)
	}
	finalized := map[string]int16{}
	for _, feature := range response.FinalizedFeatures {
		finalized[feature.Name] = feature.MaxVersionLevel
	}
	slices.SortFunc(response.SupportedFeatures, func(a, b kmsg.ApiVersionsResponseSupportedFeature) int { return cmp.Compare(a.Name, b.Name) })
	for _, f := range response.SupportedFeatures {
		fmt.Fprintf(out, "Feature: %-40s  SupportedMinVersion: %-15s  SupportedMaxVersion: %-15s  FinalizedVersionLevel: %-15s  Epoch: %s\n",
			events.Text(f.Name), levelName(f.Name, f.MinVersion), levelName(f.Name, f.MaxVersion), levelName(f.Name, finalized[f.Name]), epoch)
	}
}

// metadataVersions are Apache Kafka's names for the levels of metadata.version.
var metadataVersions = strings.Fields(`3.3-IV3 3.4-IV0 3.5-IV0 3.5-IV1 3.5-IV2 3.6-IV0 3.6-IV1 3.6-IV2 3.7-IV0 3.7-IV1 3.7-IV2
	3.7-IV3 3.7-IV4 3.8-IV0 3.9-IV0 4.0-IV0 4.0-IV1 4.0-IV2 4.0-IV3 4.1-IV0 4.1-IV1 4.2-IV0 4.2-IV1 4.3-IV0 4.4-IV0 4.4-IV1 4.4-IV2`)

const firstMetadataLevel = 7

func levelName(feature string, level int16) string {
	index := int(level) - firstMetadataLevel
	switch {
	case feature != "metadata.version":
		return strconv.Itoa(int(level))
	case index < 0 || index >= len(metadataVersions):
		return fmt.Sprint("UNKNOWN ", level)
	}
	return metadataVersions[index]
}
