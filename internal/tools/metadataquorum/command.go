// Package metadataquorum is kafka-metadata-quorum.sh: who leads the controllers'
// quorum, and how far behind the others are.
package metadataquorum

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"time"

	"github.com/spf13/cobra"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cli"
)

// The kinds of listener, as DescribeCluster numbers them.
const (
	brokerEndpoint     = 1
	controllerEndpoint = 2
)

// Command is glass metadata-quorum.
func Command() *cobra.Command {
	var controllers string
	var status, replication, humanReadable bool
	describe := &cobra.Command{
		Use:     "describe",
		Short:   "Describe the metadata quorum",
		Example: "  glass metadata-quorum --bootstrap-server localhost:9092 describe --status",
		Args:    cli.NoArgs,
	}
	command := &cobra.Command{
		Use: "metadata-quorum", Short: "Show the active controller and each voter's progress", Example: describe.Example,
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("%q is not offered: the only sub-command is describe, since the set of voters is fixed", args[0])
			}
			return errors.New("add describe --status or describe --replication")
		},
	}
	command.AddCommand(describe)
	connection := cli.Connect(command)
	command.PersistentFlags().StringVar(&controllers, "bootstrap-controller", "", "controllers to ask in place of brokers, as `HOST:PORT[,...]`")
	describe.Flags().BoolVar(&status, "status", false, "a summary")
	describe.Flags().BoolVar(&replication, "replication", false, "a row for each voter and observer")
	describe.Flags().BoolVar(&humanReadable, "human-readable", false, "with --replication, ages in place of timestamps")

	describe.RunE = func(command *cobra.Command, _ []string) error {
		var endpoint int8 = brokerEndpoint
		switch {
		case status && replication:
			return usage("Only one of --status or --replication should be specified with describe sub-command")
		case !status && !replication:
			return usage("One of --status or --replication must be specified with describe sub-command")
		case status && humanReadable:
			return usage("The option --human-readable is only supported along with --replication")
		case controllers != "" && connection.BootstrapServer != "":
			return usage("argument --bootstrap-controller: not allowed with argument --bootstrap-server")
		case controllers != "":
			connection.BootstrapServer, endpoint = controllers, controllerEndpoint
		}
		client, err := connection.Client(command.Context(), kgo.RequestRetries(0))
		if err != nil {
			return err
		}
		defer client.Close()
		found, err := awaitQuorum(command.Context(), client, endpoint)
		if err == nil && status {
			found.printStatus(command.OutOrStdout())
		} else if err == nil {
			found.printReplication(command.OutOrStdout(), humanReadable, time.Now())
		}
		return err
	}
	return command
}

// usage keeps Kafka's capital letters.
func usage(message string) error { return errors.New(message) }

var errNoQuorum = errors.New("this cluster has no metadata quorum. If it uses ZooKeeper, ask: zookeeper-shell.sh HOST:PORT get /controller")

// awaitQuorum asks each bootstrap server in turn, for as long as an election may be all that is wrong.
func awaitQuorum(ctx context.Context, client *kgo.Client, endpoint int8) (quorum, error) {
	patience := client.OptValue(kgo.RetryTimeout).(time.Duration)
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	seeds := client.SeedBrokers()
	for try := 0; ; try++ {
		found, err := ask(ctx, client, seeds[try%len(seeds)], endpoint)
		if code, refused := errors.AsType[*kerr.Error](err); refused && !code.Retriable {
			return found, errors.New(cli.Exception(err, ""))
		}
		if err == nil || errors.Is(err, errNoQuorum) {
			return found, err
		}
		select {
		case <-time.After(50 * time.Millisecond):
		case <-ctx.Done():
			return found, fmt.Errorf("org.apache.kafka.common.errors.TimeoutException: no active controller answered within %d ms "+
				"(default.api.timeout.ms). Is a majority of the voters running?", patience.Milliseconds())
		}
	}
}

func ask(ctx context.Context, client *kgo.Client, server kmsg.Requestor, endpoint int8) (found quorum, err error) {
	versions, err := cli.Greeting().RequestWith(ctx, server)
	if err != nil {
		return found, err
	}
	if versions.ErrorCode == 0 && !serves(versions, kmsg.DescribeQuorum) {
		return found, errNoQuorum
	}
	cluster, err := (&kmsg.DescribeClusterRequest{EndpointType: endpoint}).RequestWith(ctx, server)
	if err != nil {
		return found, err
	}
	if err := cli.Refusal(cluster.ErrorCode, cluster.ErrorMessage); err != nil {
		return found, err
	}
	// A broker passes the request on, but a controller only answers for itself.
	for _, node := range cluster.Brokers {
		if endpoint == controllerEndpoint && node.NodeID == cluster.ControllerID {
			active, err := cli.Redial(client, node.Host, node.Port)
			if err != nil {
				return found, err
			}
			defer active.Close()
			server = active.SeedBrokers()[0]
		}
	}
	response, err := (&kmsg.DescribeQuorumRequest{Topics: []kmsg.DescribeQuorumRequestTopic{
		{Topic: "__cluster_metadata", Partitions: make([]kmsg.DescribeQuorumRequestTopicPartition, 1)},
	}}).RequestWith(ctx, server)
	if err != nil {
		return found, err
	}
	if response.ErrorCode != 0 || len(response.Topics) != 1 || len(response.Topics[0].Partitions) != 1 {
		return found, cmp.Or[error](cli.Refusal(response.ErrorCode, response.ErrorMessage), kerr.UnknownServerError)
	}
	partition := response.Topics[0].Partitions[0]
	return quorum{partition, cluster.ClusterID, response.Nodes}, cli.Refusal(partition.ErrorCode, partition.ErrorMessage)
}

func serves(versions *kmsg.ApiVersionsResponse, key kmsg.Key) bool {
	for _, api := range versions.ApiKeys {
		if api.ApiKey == key.Int16() {
			return true
		}
	}
	return false
}

func address(host string, port int) string { return net.JoinHostPort(host, strconv.Itoa(port)) }
