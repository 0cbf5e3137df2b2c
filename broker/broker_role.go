package broker

import (
	"context"
	"math"
	"slices"

	"golang.org/x/sys/unix"

	"glassbroker/broker/groups"
	"glassbroker/broker/lifecycle"
	"glassbroker/broker/listeners"
	"glassbroker/broker/logs"
	"glassbroker/broker/metadata"
	"glassbroker/broker/offsets"
	"glassbroker/broker/peers"
	"glassbroker/broker/replication"
	"glassbroker/broker/threads"
)

// startBroker recovers the logs, joins the cluster and lets clients in.
//
// In Kafka: BrokerServer.startup. Lab 1.
func (n *Node) startBroker(ctx context.Context, self metadata.Broker, controllers func() ([]string, error)) error {
	cfg, server := n.config, n.server
	scheduler := threads.NewScheduler(cfg.BackgroundThreads)
	logManager, err := logs.OpenManager(n.folder, cfg, scheduler)
	if err != nil {
		scheduler.Stop()
		return err
	}
	n.closers = append(n.closers, logManager.Close)

	toController := peers.NewController(cfg.NodeID, controllers)
	server.Replicas = replication.NewManager(cfg, logManager, toController, scheduler)
	n.onClose(server.Replicas.Close)
	server.Groups = groups.NewCoordinator(cfg, offsets.NewStore(cfg, server.Replicas), scheduler)
	n.onClose(server.Groups.Close)
	n.onClose(scheduler.Stop)
	server.Forwarder = peers.StartForwarder(toController)
	n.onClose(server.Forwarder.Close)

	member := &lifecycle.Member{
		Config: cfg, Self: self, Folder: n.folder, Logs: logManager, Controller: toController, Fail: n.fail,
		LogReports: server.Replicas.LogReports,
		Apply: func(image *metadata.Image) {
			server.Replicas.Apply(image)
			server.Groups.Apply(image) // a coordinator is the leader of an offsets partition
		},
	}
	server.Image, server.Await = member.Image, member.Await
	n.onClose(member.Close)

	// On ZooKeeper this node may be the controller, and brokers reach a controller
	// through its inter-broker listener. That has to open before anyone can join.
	onZooKeeper := cfg.ZooKeeperConnect != ""
	if onZooKeeper {
		if err := n.serve(false, nil); err != nil {
			return err
		}
	}
	if err := member.Join(ctx); err != nil {
		return err
	}
	if !onZooKeeper {
		if err := n.serve(false, nil); err != nil {
			return err
		}
	}
	if cfg.ControlledShutdown {
		n.onClose(member.Leave)
	}
	return nil
}

// identity is what this process will register as.
func (n *Node) identity() metadata.Broker {
	self := metadata.Broker{
		ID: n.config.NodeID, Incarnation: metadata.NewUUID(), Directory: n.folder.DirectoryID,
		Rack: n.config.Rack, Endpoints: slices.Clone(n.config.Advertised),
	}
	var files unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_NOFILE, &files) == nil {
		self.OpenFiles = int32(min(files.Cur, math.MaxInt32))
	}
	for i, endpoint := range self.Endpoints {
		if endpoint.Port == 0 {
			self.Endpoints[i].Port = n.boundPort(endpoint.Listener)
		}
	}
	return self
}

func (n *Node) boundPort(name string) int32 {
	return n.listeners[slices.IndexFunc(n.listeners, func(l *listeners.Listener) bool { return l.Listener == name })].Port
}
