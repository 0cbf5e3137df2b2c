package cluster

import (
	"fmt"
	"maps"
	"path/filepath"
	"strings"
)

// layOut gives each node its id, folder, ports and settings.
func (c *Cluster) layOut() (err error) {
	for i := range c.Spec.Brokers {
		broker := c.newNode(1 + i)
		if broker.Address, err = c.ports.reserveAddress(); err != nil {
			return err
		}
		if racks := c.Spec.Racks; len(racks) > 0 {
			broker.Settings["broker.rack"] = racks[i%len(racks)]
		}
		c.Brokers = append(c.Brokers, broker)
	}
	for i := range c.Spec.Controllers {
		c.Controllers = append(c.Controllers, c.newNode(firstControllerID+i))
	}
	if c.Spec.Controllers == 0 && c.Spec.ZooKeeper == "" {
		c.Controllers = c.Brokers
	}

	var voters []string
	for _, controller := range c.Controllers {
		if controller.ControllerAddress, err = c.ports.reserveAddress(); err != nil {
			return err
		}
		voters = append(voters, fmt.Sprintf("%d@%s", controller.ID, controller.ControllerAddress))
	}
	for _, node := range c.Nodes() {
		c.configure(node, voters)
	}
	return c.layOutMetrics()
}

// firstMetricsPort is the one that is usual for the JMX exporter.
const firstMetricsPort = 9404

func (c *Cluster) layOutMetrics() error {
	if !c.Spec.Metrics {
		return nil
	}
	for _, node := range c.Nodes() {
		port, err := c.ports.ReserveFrom(firstMetricsPort)
		if err != nil {
			return err
		}
		node.MetricsAddress = Loopback(port)
		node.Settings["metrics.address"] = node.MetricsAddress
	}
	return nil
}

func (c *Cluster) newNode(id int) *Node {
	return &Node{
		ID:       int32(id),
		Dir:      filepath.Join(c.Spec.Dir, fmt.Sprint("node-", id)),
		Settings: map[string]string{},
		cluster:  c,
	}
}

func (c *Cluster) configure(node *Node, voters []string) {
	place := Place{
		ID: node.ID, Address: node.Address, ControllerAddress: node.ControllerAddress, DataDir: node.DataDir(),
		Brokers: len(c.Brokers), Voters: strings.Join(voters, ","), OnZooKeeper: c.Spec.ZooKeeper != "",
	}
	for _, line := range place.Settings() {
		name, value, _ := strings.Cut(line, "=")
		node.Settings[name] = value
	}
	if place.OnZooKeeper {
		node.Settings["zookeeper.connect"] = c.Spec.ZooKeeper
	}
	maps.Copy(node.Settings, c.Spec.Settings)
}
