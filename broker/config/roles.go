package config

import (
	"cmp"
	"maps"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"

	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
)

// singleNode reports whether nothing says how this node joins a cluster. Kafka
// refuses to start then. This broker becomes a cluster of one.
func (l *loader) singleNode() bool {
	return !l.isSet("process.roles") && !l.isSet("zookeeper.connect") &&
		!slices.ContainsFunc(slices.Collect(maps.Keys(l.written)), func(name string) bool {
			return strings.HasPrefix(name, "controller.quorum.")
		})
}

// roles decides what this node is, and where the cluster's metadata is kept.
func (l *loader) roles(b *Broker) {
	switch {
	case l.singleNode():
		l.defaults["process.roles"] = "broker,controller"
		l.defaults["node.id"] = "1"
		// Nothing here asks for a password, so nothing outside may reach it unasked.
		l.defaults["listeners"] = "PLAINTEXT://localhost:9092"
		l.defaults["controller.listener.names"] = "CONTROLLER"
		l.defaults["offsets.topic.replication.factor"] = "1"
	case l.isSet("zookeeper.connect"):
		l.zooKeeper(b)
		return
	case !l.isSet("process.roles"):
		l.refuse("process.roles", "a node with controller.quorum settings must be a broker, a controller, or broker,controller")
	}
	roles := l.get("process.roles").list()
	b.IsBroker, b.IsController = slices.Contains(roles, "broker"), slices.Contains(roles, "controller")
	if l.sound("process.roles") && !b.IsBroker && !b.IsController {
		l.refuse("process.roles", "it must be broker, controller, or broker,controller")
	}
	b.ControllerListeners = Split(strings.ToUpper(string(l.get("controller.listener.names"))))
	misnamed := slices.ContainsFunc(b.ControllerListeners, func(name string) bool { return !listenerName.MatchString(name) })
	if l.sound(controllers) && (misnamed || len(b.ControllerListeners) == 0) {
		l.refuse(controllers, "every node needs the name of the controllers' listener, such as CONTROLLER")
	}
}

func (l *loader) zooKeeper(b *Broker) {
	b.IsBroker, b.IsController = true, true
	for _, name := range []string{"process.roles", "controller.quorum.voters", "controller.quorum.bootstrap.servers", "controller.listener.names"} {
		if l.isSet(name) {
			l.refuse(name, "zookeeper.connect is set too (%s). Metadata is kept in ZooKeeper or by a quorum of controllers: remove one",
				l.written["zookeeper.connect"].Where)
		}
	}
	servers, chroot, hasChroot := strings.Cut(string(l.get("zookeeper.connect")), "/")
	if l.sound("zookeeper.connect") && (len(Split(servers)) == 0 || strings.HasPrefix(chroot, "/") || strings.Contains(chroot, ",")) {
		l.problem("zookeeper.connect", "write host:port,host:port, and at most one /chroot, at the very end")
	}
	if b.ZooKeeperConnect = strings.Join(Split(servers), ","); hasChroot {
		b.ZooKeeperConnect += "/" + chroot
	}
}

// voters finds the quorum. It is fixed: every node is told every voter.
func (l *loader) voters(b *Broker) {
	const voters, bootstrap = "controller.quorum.voters", "controller.quorum.bootstrap.servers"
	id := l.nodeID().int32()
	own, listens := b.controllerEndpoint()
	switch {
	case l.isSet("zookeeper.connect") || !l.sound(voters, bootstrap):
	case l.singleNode():
		own.Host = dialable(own.Host)
		b.Voters = []Voter{{id, own.Address()}}
	case l.isSet(voters):
		b.Voters = l.parseVoters(voters, true)
		if !l.sound(voters, "process.roles", "node.id", "broker.id") || l.nodeID() == "" {
			return
		}
		votes := slices.ContainsFunc(b.Voters, func(v Voter) bool { return v.ID == id })
		if b.IsController && !votes {
			l.problem(voters, "node %d is a controller, so it must be one of the voters", id)
		} else if !b.IsController && votes {
			l.problem(voters, "node %d is only a broker, so it needs an id that no voter has", id)
		}
	case l.isSet(bootstrap):
		b.Voters = l.parseVoters(bootstrap, false)
		if !b.IsController || !listens || !l.sound(bootstrap) {
			return
		}
		// Each of several controllers would take itself for the whole quorum.
		if len(b.Voters) > 1 || !l.isOwnAddress(b.Voters[0].Address, own) {
			l.problem(bootstrap, "controllers cannot join a running quorum here. Name only this node (port %d), or list every controller in %s as id@host:port", own.Port, voters)
		}
		b.Voters[0].ID = id
	default:
		l.problem(voters, "list the controllers, such as 1@localhost:9093")
	}
}

func (l *loader) parseVoters(name string, withIDs bool) []Voter {
	var voters []Voter
	for _, item := range l.get(name).list() {
		voter, form := Voter{-1, item}, "host:port"
		if withIDs {
			written, address, _ := strings.Cut(item, "@")
			id, err := strconv.ParseUint(written, 10, 31)
			if voter, form = (Voter{int32(id), address}), "id@host:port"; err != nil {
				voter.Address = ""
			}
		}
		if host, _, err := splitAddress(voter.Address); err != nil || host == "" {
			l.refuse(name, "%s is not %s", events.Text(item), form)
		} else if slices.ContainsFunc(voters, func(v Voter) bool { return v.Address == voter.Address || withIDs && v.ID == voter.ID }) {
			l.refuse(name, "%s repeats the id or the address of another controller", item)
		}
		voters = append(voters, voter)
	}
	if len(voters) == 0 {
		l.refuse(name, "the list is empty")
	}
	return voters
}

func (b *Broker) controllerEndpoint() (metadata.Endpoint, bool) {
	if len(b.ControllerListeners) == 0 {
		return metadata.Endpoint{}, false
	}
	return find(b.Listeners, b.ControllerListeners[0])
}

func (l *loader) isOwnAddress(address string, own metadata.Endpoint) bool {
	host, port, _ := splitAddress(address)
	advertised := slices.ContainsFunc(l.get("advertised.listeners").list(), func(item string) bool {
		return strings.Contains(item, "://"+net.JoinHostPort(host, ""))
	})
	return port == own.Port && (isLoopback(host) || host == own.Host || host == hostname() || advertised)
}

// dialable turns "every interface" into an address that this machine can dial.
func dialable(host string) string {
	if isEveryInterface(host) {
		return "127.0.0.1"
	}
	return host
}

func hostname() string {
	name, _ := os.Hostname()
	return cmp.Or(name, "localhost")
}
