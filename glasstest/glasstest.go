// Package glasstest runs real Kafka brokers inside a Go test.
//
//	func TestOrders(t *testing.T) {
//		kafka := glasstest.Start(t)
//		client, err := kgo.NewClient(kgo.SeedBrokers(kafka.Addresses()...))
//		…
//	}
//
// The brokers run in the test's own process, listen on free loopback ports, and keep
// their data in a temporary folder. All of that ends with the test. The controller
// is a node of its own, so a test may stop any of the brokers, or all of them.
package glasstest

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"glassbroker/internal/cluster"
)

// patience bounds each wait. Only a failing test uses it up.
const patience = time.Minute

// An Option changes the cluster that Start makes.
type Option func(*options)

type options struct {
	brokers  int
	settings []string
}

// Brokers asks for n brokers, numbered from 1. There is one otherwise.
func Brokers(n int) Option { return func(o *options) { o.brokers = n } }

// Setting gives every node a line of server.properties, such as
// Setting("auto.create.topics.enable", "false").
func Setting(name, value string) Option {
	return func(o *options) { o.settings = append(o.settings, name+"="+value) }
}

// quick spares a test's first group the wait for more members, and for 50 partitions.
var quick = []string{"group.initial.rebalance.delay.ms=0", "offsets.topic.num.partitions=1"}

// Cluster is some brokers and their controller. Its methods and its brokers' fail the
// test as t.Fatal does, so call them from the test's own goroutine.
type Cluster struct {
	t          testing.TB
	controller *node
	brokers    []*Broker
	ports      cluster.Ports
}

// Start starts a cluster, and returns when each broker serves and knows the others.
// If the test fails, the nodes' log is added to its output.
func Start(t testing.TB, choices ...Option) *Cluster {
	t.Helper()
	o := options{brokers: 1}
	for _, choose := range choices {
		choose(&o)
	}
	if o.brokers < 1 {
		t.Fatalf("glasstest: a cluster needs at least one broker, not %d", o.brokers)
	}
	c := &Cluster{t: t}
	folder := t.TempDir() // before the other cleanups, so that it is removed after them
	showLogOnFailure(t)
	t.Cleanup(c.close)

	c.must(c.layOut(folder, o))
	c.must(c.controller.start())
	for _, b := range c.brokers {
		c.must(b.node.start())
	}
	c.awaitAgreement()
	return c
}

func (c *Cluster) layOut(folder string, o options) error {
	const controllerID = 0
	port, err := c.ports.Reserve()
	if err != nil {
		return err
	}
	controller := cluster.Loopback(port)
	newNode := func(place cluster.Place) *node {
		place.DataDir = filepath.Join(folder, fmt.Sprint("node-", place.ID))
		place.Brokers = o.brokers
		place.Voters = fmt.Sprintf("%d@%s", controllerID, controller)
		return &node{id: place.ID, settings: slices.Concat(place.Settings(), quick, o.settings)}
	}
	c.controller = newNode(cluster.Place{ID: controllerID, ControllerAddress: controller})
	for i := range o.brokers {
		port, err := c.ports.Reserve()
		if err != nil {
			return err
		}
		place := cluster.Place{ID: int32(i + 1), Address: cluster.Loopback(port)}
		c.brokers = append(c.brokers, &Broker{cluster: c, address: place.Address, node: newNode(place)})
	}
	return nil
}

// Addresses returns each broker's HOST:PORT, whether it is running or not.
func (c *Cluster) Addresses() []string {
	var addresses []string
	for _, b := range c.brokers {
		addresses = append(addresses, b.address)
	}
	return addresses
}

// BootstrapServers returns the addresses with commas between them.
func (c *Cluster) BootstrapServers() string { return strings.Join(c.Addresses(), ",") }

// Broker returns the broker with an id, such as a partition's leader.
func (c *Cluster) Broker(id int32) *Broker {
	c.t.Helper()
	if id < 1 || int(id) > len(c.brokers) {
		c.t.Fatalf("glasstest: there is no broker %d: the ids are 1 to %d", id, len(c.brokers))
	}
	return c.brokers[id-1]
}

func (c *Cluster) running() []*Broker {
	return slices.DeleteFunc(slices.Clone(c.brokers), func(b *Broker) bool { return b.node.running == nil })
}

// awaitAgreement returns when each running broker lists just the running brokers.
func (c *Cluster) awaitAgreement() {
	c.t.Helper()
	var want []int32
	for _, b := range c.running() {
		want = append(want, b.node.id)
	}
	c.awaitEach(func(ctx context.Context, address string) error {
		metadata, err := probe.Metadata(ctx, address)
		if err != nil {
			return err
		}
		var listed []int32
		for _, b := range metadata.Brokers {
			listed = append(listed, b.NodeID)
		}
		slices.Sort(listed)
		if !slices.Equal(listed, want) {
			return fmt.Errorf("%s lists brokers %v, not %v", address, listed, want)
		}
		return nil
	})
}

var probe = cluster.Probe{ClientID: "glasstest"}

// awaitEach repeats a check of each running broker until it passes.
func (c *Cluster) awaitEach(check func(ctx context.Context, address string) error) {
	c.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	for _, b := range c.running() {
		c.must(cluster.Wait(ctx, func() error { return check(ctx, b.address) }))
	}
}

func (c *Cluster) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatalf("glasstest: %v", err)
	}
}

// close stops the controller last, since a broker that stops asks its leave.
func (c *Cluster) close() {
	defer c.ports.Release()
	if c.controller == nil {
		return
	}
	var nodes []*node
	for _, b := range c.brokers {
		nodes = append(nodes, b.node)
	}
	for _, n := range append(nodes, c.controller) {
		if err := n.stop(); err != nil {
			c.t.Errorf("glasstest: %v", err)
		}
	}
}
