package broker

import (
	"context"

	"glassbroker/broker/apis"
	"glassbroker/broker/config"
	"glassbroker/broker/datadir"
	"glassbroker/broker/groups"
	"glassbroker/broker/lifecycle"
	"glassbroker/broker/listeners"
	"glassbroker/broker/logs"
	"glassbroker/broker/metadata"
	"glassbroker/broker/peers"
	"glassbroker/broker/quotas"
	"glassbroker/broker/replication"
	"glassbroker/broker/threads"
)

// Node is a running broker, controller, or both.
type Node struct {
	config    *config.Broker
	folder    *datadir.Folder
	listeners []*listeners.Listener
	// closers has an entry for each part, in the order in which they started.
	closers []func() error
	running // membership, handlers, controller, and how the node fails
}

// start takes the folder and the ports first. Those are what a second process
// collides with, and it must fail before it has changed anything.
//
// Go has no exceptions. A function returns an error, and "if err != nil { return err }"
// passes it up, as a throw would.
//
// In Kafka: KafkaRaftServer.startup. Lab 1.
func (n *Node) start(ctx context.Context) error {
	if err := n.loadSecurity(); err != nil {
		return err
	}
	if err := n.openFolder(); err != nil {
		return err
	}
	if err := n.bind(); err != nil {
		return err
	}
	if n.config.ZooKeeperConnect != "" {
		return n.startOnZooKeeper(ctx)
	}
	if n.config.IsController {
		if err := n.startVoter(); err != nil {
			return err
		}
	}
	if !n.config.IsBroker {
		return nil
	}
	if err := n.startBroker(n.identity(), n.voterAddresses); err != nil {
		return err
	}
	// Clients are let in only once the broker knows the cluster and has opened its logs.
	if err := n.membership.Join(ctx); err != nil {
		return err
	}
	return n.serveClients()
}

// startBroker recovers the logs, and makes the parts that a request passes through.
// Each is given the ones that it calls, so this is also a map of who calls whom.
//
// In Kafka: BrokerServer.startup. Lab 1.
func (n *Node) startBroker(self metadata.Broker, controllers func() ([]string, error)) error {
	cfg := n.config
	scheduler := threads.NewScheduler(cfg.BackgroundThreads)
	logManager, err := logs.OpenManager(n.folder, cfg, scheduler)
	if err != nil {
		scheduler.Stop()
		return err
	}
	n.closers = append(n.closers, logManager.Close)
	toController := peers.NewController(cfg.NodeID, controllers, n.security.Dialers)
	replicas := replication.NewManager(cfg, logManager, toController, scheduler)
	groupCoordinator := groups.NewCoordinator(cfg, replicas, scheduler)
	forwarder := peers.StartForwarder(toController)

	n.membership = &lifecycle.Manager{
		Config: cfg, Self: self, Folder: n.folder, Logs: logManager, Controller: toController,
		Fail: n.fail, LogReports: replicas.LogReports,
		Apply: func(image *metadata.Image) {
			replicas.Apply(image)
			groupCoordinator.Apply(image) // second, since a coordinator is the leader of an offsets partition
			n.handlers.Transactions.Coordinator.Apply(image)
		},
	}
	n.handlers = &apis.Handlers{
		Config: cfg, Image: n.membership.Image, Replicas: replicas, Groups: groupCoordinator,
		Quotas:    quotas.NewManager(cfg, n.membership.Image),
		Forwarder: &apis.Forwarder{NodeID: n.config.NodeID, Channel: forwarder, Await: n.membership.Await},
	}
	n.onClose(replicas.Close, groupCoordinator.Close, scheduler.Stop, forwarder.Close, n.membership.Close)
	n.startTransactions(scheduler) // for lab 18
	n.pools.scheduler = scheduler  // so that background.threads can change
	return nil
}
