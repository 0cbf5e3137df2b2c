package cluster

import (
	"fmt"
	"maps"
	"path/filepath"
	"strconv"
	"strings"
)

// layOut gives each node its id, folder, ports and settings.
func (c *Cluster) layOut() (err error) {
	for i := range c.Spec.Brokers {
		broker := c.newNode(1 + i)
		if broker.Address, err = c.ports.reserve(); err != nil {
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
		if controller.ControllerAddress, err = c.ports.reserve(); err != nil {
			return err
		}
		voters = append(voters, fmt.Sprintf("%d@%s", controller.ID, controller.ControllerAddress))
	}
	for _, node := range c.Nodes() {
		c.configure(node, voters)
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
	var roles, listeners []string
	settings := node.Settings
	if node.Address != "" {
		roles = append(roles, "broker")
		listeners = append(listeners, "PLAINTEXT://"+node.Address)
		settings["offsets.topic.replication.factor"] = strconv.Itoa(min(3, len(c.Brokers)))
	}
	if node.ControllerAddress != "" {
		roles = append(roles, "controller")
		listeners = append(listeners, "CONTROLLER://"+node.ControllerAddress)
	}
	settings["listeners"] = strings.Join(listeners, ",")
	settings["log.dirs"] = node.DataDir()

	if c.Spec.ZooKeeper != "" {
		settings["broker.id"] = fmt.Sprint(node.ID)
		settings["zookeeper.connect"] = c.Spec.ZooKeeper
	} else {
		settings["node.id"] = fmt.Sprint(node.ID)
		settings["process.roles"] = strings.Join(roles, ",")
		settings["controller.listener.names"] = "CONTROLLER"
		settings["controller.quorum.voters"] = strings.Join(voters, ",")
	}
	maps.Copy(settings, c.Spec.Settings)
}
