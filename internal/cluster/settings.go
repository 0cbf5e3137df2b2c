package cluster

import (
	"fmt"
	"strings"
)

// Place is where a node stands in its cluster. Its addresses give it its roles.
type Place struct {
	ID                int32
	Address           string // for clients; empty on a separate controller
	ControllerAddress string // empty unless it is a voter
	DataDir           string

	Brokers     int    // how many the cluster has
	Voters      string // controller.quorum.voters
	OnZooKeeper bool   // in place of voters; the caller sets zookeeper.connect
}

// Settings are the NAME=VALUE lines that put a node in its place, on this broker
// and on Apache Kafka alike.
func (p Place) Settings() []string {
	var roles, listeners []string
	if p.Address != "" {
		roles = append(roles, "broker")
		listeners = append(listeners, "PLAINTEXT://"+p.Address)
	}
	if p.ControllerAddress != "" {
		roles = append(roles, "controller")
		listeners = append(listeners, "CONTROLLER://"+p.ControllerAddress)
	}

	lines := []string{"log.dirs=" + p.DataDir}
	if p.OnZooKeeper {
		lines = append(lines, fmt.Sprint("broker.id=", p.ID))
	} else {
		lines = append(lines,
			fmt.Sprint("node.id=", p.ID),
			"process.roles="+strings.Join(roles, ","),
			"controller.quorum.voters="+p.Voters,
			"controller.listener.names=CONTROLLER")
	}
	if p.Address != "" {
		lines = append(lines, fmt.Sprint("offsets.topic.replication.factor=", min(3, p.Brokers)))
	}
	return append(lines, "listeners="+strings.Join(listeners, ","))
}
