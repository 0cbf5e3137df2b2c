package playground

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"glassbroker/broker/listeners"
	"glassbroker/internal/cluster"
)

const (
	mostBrokers     = 9
	mostControllers = 5
)

// options are the command's flags.
type options struct {
	listen               string
	brokers, controllers int
	port                 int
	bind, advertise      string
	data                 string
	overrides            []string
}

func (o options) check() error {
	switch {
	case o.brokers < 1 || o.brokers > mostBrokers:
		return fmt.Errorf("--brokers must be from 1 to %d", mostBrokers)
	case o.controllers < 0 || o.controllers > mostControllers:
		return fmt.Errorf("--controllers must be from 0 to %d", mostControllers)
	case o.port < 1 || o.port > 65536-o.brokers:
		return fmt.Errorf("--port must be from 1 to %d", 65536-o.brokers)
	case net.ParseIP(o.advertise).IsUnspecified():
		return fmt.Errorf("no client can dial %s: give it to --bind, and give --advertise a name or address of this machine", o.advertise)
	}
	for _, given := range [][2]string{{"--bind", o.bind}, {"--advertise", o.advertisedHost()}} {
		if flag, host := given[0], given[1]; host == "" || strings.ContainsAny(host, ":/, ") && net.ParseIP(host) == nil {
			return fmt.Errorf("%s takes a host alone, such as 127.0.0.1; --port sets the ports", flag)
		}
	}
	for _, override := range o.overrides {
		name, _, found := strings.Cut(override, "=")
		if !found {
			return fmt.Errorf("--override takes NAME=VALUE, not %q", override)
		}
		if slices.Contains(ownSettings, strings.TrimSpace(name)) {
			return fmt.Errorf("the playground sets %s for each node: see --bind, --advertise, --port and --data", name)
		}
	}
	return nil
}

// ownSettings differ from node to node, or hold the nodes together.
var ownSettings = []string{
	"listeners", "advertised.listeners", "inter.broker.listener.name", "listener.security.protocol.map", "log.dir", "log.dirs",
	"node.id", "broker.id", "process.roles", "controller.listener.names", "controller.quorum.voters", "zookeeper.connect",
	"metrics.address",
}

func (o options) advertisedHost() string {
	if net.ParseIP(o.bind).IsUnspecified() {
		return cmp.Or(o.advertise, "127.0.0.1")
	}
	return cmp.Or(o.advertise, o.bind)
}

// address is the fixed port of the broker with that index, on a host.
func (o options) address(host string, index int) string {
	return net.JoinHostPort(host, strconv.Itoa(o.port+index))
}

func (o options) bootstrap() string {
	var addresses []string
	for i := range o.brokers {
		addresses = append(addresses, o.address(o.advertisedHost(), i))
	}
	return strings.Join(addresses, ",")
}

// layOut starts nothing. Timeouts stay at Kafka's defaults, so that the waits
// that the reader sits through are the real ones.
func (o options) layOut(folder, glass string, network *network) (*cluster.Cluster, error) {
	settings := map[string]string{
		"num.partitions": "3", "offsets.topic.num.partitions": "3", "transaction.state.log.num.partitions": "3",
		"default.replication.factor": strconv.Itoa(min(3, o.brokers)), "min.insync.replicas": "2",
		"group.initial.rebalance.delay.ms": "0", "leader.imbalance.check.interval.seconds": "30",
	}
	if o.brokers < 3 {
		settings["min.insync.replicas"] = "1"
	}
	for _, override := range o.overrides {
		name, value, _ := strings.Cut(override, "=")
		settings[strings.TrimSpace(name)] = value
	}
	c, err := cluster.New(cluster.Spec{Dir: folder, Glass: glass, Brokers: o.brokers, Controllers: o.controllers, Settings: settings, Metrics: true})
	if err != nil {
		return nil, err
	}
	if err := errors.Join(o.placeBrokers(c, network), placeVoters(c, network)); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// placeBrokers gives the brokers and the buttons a loopback listener each. They work even
// where the advertised address leads here only from outside a container.
//
// The buttons' has no relay. In front of a dead broker a relay accepts and then hangs up,
// which a client takes for a wrong security setting, and does not retry.
func (o options) placeBrokers(c *cluster.Cluster, network *network) error {
	for i, broker := range c.Brokers {
		port, err := network.ports.Reserve()
		if err != nil {
			return err
		}
		relay, err := network.front(broker.ID, cluster.Loopback(port))
		if err != nil {
			return err
		}
		buttons := ",BUTTONS://" + broker.Address
		listeners := "PLAINTEXT://" + o.address(o.bind, i) + ",INTERNAL://" + cluster.Loopback(port) + buttons
		if broker.ControllerAddress != "" {
			listeners += ",CONTROLLER://" + broker.ControllerAddress
		}
		broker.Settings["listeners"] = listeners
		broker.Settings["advertised.listeners"] = "PLAINTEXT://" + o.address(o.advertisedHost(), i) + ",INTERNAL://" + relay + buttons
		broker.Settings["listener.security.protocol.map"] = "PLAINTEXT:PLAINTEXT,INTERNAL:PLAINTEXT,BUTTONS:PLAINTEXT,CONTROLLER:PLAINTEXT"
		broker.Settings["inter.broker.listener.name"] = "INTERNAL"
	}
	return nil
}

func placeVoters(c *cluster.Cluster, network *network) error {
	var voters []string
	for _, voter := range c.Controllers {
		relay, err := network.front(voter.ID, voter.ControllerAddress)
		if err != nil {
			return err
		}
		voters = append(voters, fmt.Sprintf("%d@%s", voter.ID, relay))
	}
	for _, node := range c.Nodes() {
		node.Settings["controller.quorum.voters"] = strings.Join(voters, ",")
	}
	return nil
}

func (o options) checkPorts() error {
	for i := range o.brokers {
		listener, err := listeners.Listen(o.address(o.bind, i))
		if err != nil {
			return fmt.Errorf("broker %d cannot have its address: %w; --port and --bind choose others", i+1, err)
		}
		if err := listener.Close(); err != nil {
			return err
		}
	}
	return nil
}

// shapeFile says which flags made a kept folder. Its voters cannot change later.
const shapeFile = "playground.txt"

// folder returns where the nodes live, and makes sure that it is this playground's.
func (o options) folder() (string, error) {
	if o.data == "" {
		return os.MkdirTemp("", "glass-playground-")
	}
	folder, err := filepath.Abs(o.data)
	if err = errors.Join(err, os.MkdirAll(o.data, 0o755)); err != nil {
		return "", err
	}
	shape := fmt.Sprintf("version 1: --brokers %d --controllers %d", o.brokers, o.controllers)
	kept, err := os.ReadFile(filepath.Join(folder, shapeFile))
	if errors.Is(err, os.ErrNotExist) {
		if entries, _ := os.ReadDir(folder); slices.ContainsFunc(entries, func(e os.DirEntry) bool { return strings.HasPrefix(e.Name(), "node-") }) {
			return "", fmt.Errorf("%s has nodes that no playground made: give --data another folder", folder)
		}
		return folder, os.WriteFile(filepath.Join(folder, shapeFile), []byte(shape+"\n"), 0o644)
	}
	if made := strings.TrimSpace(string(kept)); err == nil && made != shape {
		err = fmt.Errorf("%s holds another playground (%s): use those flags, or give --data another folder", folder, made)
	}
	return folder, err
}
