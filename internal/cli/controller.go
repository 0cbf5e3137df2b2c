package cli

import (
	"context"
	"errors"
	"net"
	"slices"
	"strconv"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// BrokerOrController connects for requests that any broker takes. Given the value
// of --bootstrap-controller, it connects to the active controller instead.
func (c *Connection) BrokerOrController(ctx context.Context, controllers string) (server kmsg.Requestor, closeServer func(), err error) {
	if controllers != "" {
		c.BootstrapServer = controllers
	}
	client, err := c.Client(ctx)
	if err != nil {
		return nil, nil, err
	}
	if controllers == "" {
		return client, client.Close, nil
	}
	defer client.Close()
	var failures error
	for _, seed := range client.SeedBrokers() {
		active, err := activeController(ctx, client, seed)
		if err == nil {
			return active.SeedBrokers()[0], active.Close, nil
		}
		failures = errors.Join(failures, err)
	}
	return nil, nil, failures
}

func activeController(ctx context.Context, client *kgo.Client, asked kmsg.Requestor) (*kgo.Client, error) {
	const controllerEndpoint = 2
	cluster, err := (&kmsg.DescribeClusterRequest{EndpointType: controllerEndpoint}).RequestWith(ctx, asked)
	if err != nil {
		return nil, err
	}
	if err := Refusal(cluster.ErrorCode, cluster.ErrorMessage); err != nil {
		return nil, errors.New(Exception(err, ""))
	}
	for _, node := range cluster.Brokers {
		if node.NodeID == cluster.ControllerID {
			return Redial(client, node.Host, node.Port)
		}
	}
	return nil, errors.New(Exception(kerr.NotController, "no controller is active. Is a majority of the voters running?"))
}

// Redial makes a client like this one, with its credentials, whose only seed is that address.
func Redial(client *kgo.Client, host string, port int32) (*kgo.Client, error) {
	seed := kgo.SeedBrokers(net.JoinHostPort(host, strconv.Itoa(int(port))))
	return kgo.NewClient(append(slices.Clone(client.Opts()), seed)...)
}
