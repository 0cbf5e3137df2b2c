package broker

import (
	"context"
	"errors"
	"net"
	"slices"

	"glassbroker/broker/apis"
	"glassbroker/broker/config"
	"glassbroker/broker/events"
	"glassbroker/broker/listeners"
	"glassbroker/broker/logs"
	"glassbroker/broker/threads"
)

// Node is a running broker, controller, or both.
type Node struct {
	config    *config.Broker
	folder    *logs.DataFolder
	listeners []*listeners.Listener
	queues    []*threads.RequestQueue
	server    *apis.Server

	// closers has an entry for each part, in the order in which they started.
	closers []func() error
	failed  chan error
	fail    context.CancelCauseFunc
}

// Start starts a node, and returns when it serves. ctx ends a start that is still
// waiting for the rest of its cluster.
//
// In Kafka: KafkaRaftServer.startup. Lab 1.
func Start(ctx context.Context, cfg *config.Broker) (*Node, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	n := &Node{config: cfg, server: apis.NewServer(cfg), failed: make(chan error, 1)}
	n.fail = func(cause error) {
		select {
		case n.failed <- cause:
		default: // the first failure is the one that explains the rest
		}
		cancel(cause)
	}
	if err := n.start(ctx); err != nil {
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		return nil, errors.Join(err, n.Close())
	}
	events.Server.Info("started", "node {node} has started, with its data in {folder}", "node", cfg.NodeID, "folder", n.folder.Path).Log()
	return n, nil
}

// start takes the folder and the ports first. Those are what a second process
// collides with, and it must fail before it has changed anything.
func (n *Node) start(ctx context.Context) (err error) {
	if n.folder, err = logs.OpenDataFolder(n.config.LogDir, n.config.NodeID); err != nil {
		return err
	}
	n.closers, n.server.Folder = append(n.closers, n.folder.Close), n.folder
	if n.config.ClusterID != "" {
		if err := n.folder.JoinCluster(n.config.ClusterID, "CLUSTER_ID"); err != nil {
			return err
		}
	}
	if n.listeners, err = listeners.Bind(n.config.Listeners); err != nil {
		return err
	}
	for _, listener := range n.listeners {
		n.onClose(listener.Close)
	}

	if n.config.ZooKeeperConnect != "" {
		return n.startOnZooKeeper(ctx)
	}
	if n.config.IsController {
		if err := n.startVoter(); err != nil {
			return err
		}
	}
	if n.config.IsBroker {
		return n.startBroker(ctx, n.identity(), n.voterAddresses)
	}
	return nil
}

// serve gives some listeners a request queue and a pool of handlers. The
// controller's listeners have their own, so clients cannot crowd out a heartbeat.
func (n *Node) serve(controllers bool, divert func(net.Conn)) error {
	queue := threads.NewRequestQueue(n.config.QueuedMaxRequests)
	n.queues = append(n.queues, queue)
	n.onClose(threads.StartHandlers(queue, n.config.IOThreads, n.server.Handle).Stop)
	for _, listener := range n.listeners {
		if slices.Contains(n.config.ControllerListeners, listener.Listener) != controllers {
			continue
		}
		n.onClose(listener.Close)
		if err := listener.Serve(n.config, queue, divert); err != nil {
			return err
		}
	}
	return nil
}

func (n *Node) onClose(stop func()) {
	n.closers = append(n.closers, func() error { stop(); return nil })
}

// Close stops the node: the last part to start is the first to stop.
func (n *Node) Close() (err error) {
	for _, closer := range slices.Backward(n.closers) {
		err = errors.Join(err, closer())
	}
	n.closers = nil
	return err
}

// Failed delivers the reason when the node cannot go on. It must then be closed.
func (n *Node) Failed() <-chan error { return n.failed }

// Listeners returns the node's listeners, for looking at.
func (n *Node) Listeners() []*listeners.Listener { return n.listeners }

// Queues returns the node's request queues, for looking at.
func (n *Node) Queues() []*threads.RequestQueue { return n.queues }

// Server returns the parts that requests reach, for looking at.
func (n *Node) Server() *apis.Server { return n.server }
