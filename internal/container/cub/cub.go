// Package cub is the two commands of Confluent's tool of that name with which
// Compose files wait for a cluster. The Docker image has it as cub.
package cub

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/go-zookeeper/zk"
	"github.com/spf13/cobra"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/config"
	"glassbroker/internal/cli"
	"glassbroker/internal/cluster"
)

// attemptPatience keeps one silent address from using up the time of the others.
const attemptPatience = 2 * time.Second

// Command is glass cub.
func Command() *cobra.Command {
	command := &cobra.Command{Use: "cub", Short: "Wait for a cluster, as Confluent's cub does", Hidden: true}
	command.AddCommand(kafkaReady(), &cobra.Command{
		Use:     "zk-ready CONNECT SECONDS",
		Short:   "Wait until ZooKeeper answers",
		Example: "  cub zk-ready zookeeper:2181 30",
		Args:    cobra.ExactArgs(2),
		RunE: func(command *cobra.Command, args []string) error {
			return await(command, args[1], func(ctx context.Context) error {
				_, err := children(ctx, args[0], "")
				return err
			})
		},
	})
	return command
}

func kafkaReady() *cobra.Command {
	command := &cobra.Command{
		Use:     "kafka-ready BROKERS SECONDS",
		Short:   "Wait until a cluster has at least so many brokers",
		Example: "  cub kafka-ready -b kafka:29092 1 30",
		Args:    cobra.ExactArgs(2),
	}
	servers := command.Flags().StringP("bootstrap_broker_list", "b", "", "brokers to ask, as host:port with commas between")
	connect := command.Flags().StringP("zookeeper_connect", "z", "", "a ZooKeeper to ask instead")
	file := command.Flags().StringP("config", "c", "", "a `FILE` of client properties, for a listener with TLS or SASL")
	command.RunE = func(command *cobra.Command, args []string) error {
		wanted, err := strconv.ParseUint(args[0], 10, 31)
		if err != nil {
			return fmt.Errorf("%q is not a number of brokers", args[0])
		}
		if (len(config.Split(*servers)) == 0) == (*connect == "") {
			return errors.New("give either -b with brokers, or -z with a ZooKeeper")
		}
		properties, err := cli.LoadProperties(nil, *file, nil)
		if err != nil {
			return err
		}
		settings := properties.Read()
		security := cli.ReadSecurity(settings)
		if err := settings.Finish(io.Discard); err != nil { // often the broker's own file, of which the rest is not for a client
			return err
		}
		return await(command, args[1], func(ctx context.Context) (err error) {
			var found int
			if *connect != "" {
				found, err = children(ctx, *connect, "/brokers/ids")
			} else {
				found, err = countBrokers(ctx, security, config.Split(*servers))
			}
			if err == nil && found < int(wanted) {
				return fmt.Errorf("the cluster has %d of the %d brokers", found, wanted)
			}
			return err
		})
	}
	return command
}

func await(command *cobra.Command, seconds string, check func(context.Context) error) error {
	patience, err := time.ParseDuration(seconds + "s")
	if err != nil || patience <= 0 {
		return fmt.Errorf("%q is not a number of seconds", seconds)
	}
	ctx, cancel := context.WithTimeout(command.Context(), patience)
	defer cancel()
	var last error
	err = cluster.Wait(ctx, func() error {
		err := check(ctx)
		// An attempt that the deadline cut short says nothing about the cluster.
		if deadline, _ := ctx.Deadline(); last == nil || time.Now().Before(deadline) {
			last = err
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("not ready after %v: %w", patience, last)
	}
	return nil
}

func countBrokers(ctx context.Context, security cli.Security, addresses []string) (int, error) {
	var failures error
	for _, address := range addresses {
		if _, rest, hasListenerName := strings.Cut(address, "://"); hasListenerName {
			address = rest
		}
		client, err := kgo.NewClient(append(security.Options(), kgo.SeedBrokers(address), kgo.DisableClientMetrics())...)
		if err != nil {
			return 0, err
		}
		attempt, cancel := context.WithTimeout(ctx, attemptPatience)
		response, err := client.SeedBrokers()[0].Request(attempt, &kmsg.MetadataRequest{Topics: []kmsg.MetadataRequestTopic{}})
		cancel()
		client.Close()
		if err == nil {
			return len(response.(*kmsg.MetadataResponse).Brokers), nil
		}
		failures = errors.Join(failures, err)
	}
	return 0, failures
}

// children counts the children of a znode under the chroot, or with "" of the root.
func children(ctx context.Context, connect, znode string) (int, error) {
	servers, chroot, _ := strings.Cut(connect, "/")
	conn, _, err := zk.Connect(config.Split(servers), 3*attemptPatience, zk.WithLogger(log.New(io.Discard, "", 0)))
	if err != nil {
		return 0, err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, conn.Close)()
	if znode == "" {
		chroot = "" // the first broker makes it
	}
	names, _, err := conn.Children(path.Join("/", chroot, znode))
	return len(names), err
}
