package broker

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"glassbroker/broker/apis"
	"glassbroker/broker/config"
	"glassbroker/broker/controller"
	"glassbroker/broker/events"
	"glassbroker/broker/lifecycle"
	"glassbroker/broker/security"
	"glassbroker/broker/threads"
)

// running is the parts that a node has started.
type running struct {
	// A node with the broker role has these two.
	membership *lifecycle.Manager
	handlers   *apis.Handlers
	// A node that can be the controller has this.
	controller *controller.Controller

	security *security.Node
	pools    pools
	queues   []*threads.RequestQueue
	servers  map[string]*apis.Server // by listener
	watcher  atomic.Pointer[func(*threads.Request)]
	failed   chan error
	fail     context.CancelCauseFunc
}

// Start starts a node, and returns when it serves. ctx ends a start that is still
// waiting for the rest of its cluster.
func Start(ctx context.Context, cfg *config.Broker) (*Node, error) {
	n, ctx, cancel := newNode(ctx, cfg)
	defer cancel(nil)
	if err := n.start(ctx); err != nil {
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		return nil, errors.Join(err, n.Close())
	}
	events.Server.Info("started", "node {node} has started, with its data in {folder}", "node", cfg.NodeID, "folder", n.folder.Path).Log()
	return n, nil
}

// newNode returns a node, and a context that ends when it fails.
func newNode(ctx context.Context, cfg *config.Broker) (*Node, context.Context, context.CancelCauseFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	n := &Node{config: cfg, running: running{servers: map[string]*apis.Server{}, failed: make(chan error, 1)}}
	n.fail = func(cause error) {
		select {
		case n.failed <- cause:
		default: // the first failure is the one that explains the rest
		}
		cancel(cause)
	}
	return n, ctx, cancel
}

func (n *Node) onClose(stops ...func()) {
	for _, stop := range stops {
		n.closers = append(n.closers, func() error { stop(); return nil })
	}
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
