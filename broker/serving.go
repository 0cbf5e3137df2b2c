package broker

import (
	"net"
	"slices"

	"glassbroker/broker/apis"
	"glassbroker/broker/budget"
	"glassbroker/broker/threads"
)

// serveClients opens the listeners of a broker that has joined its cluster.
func (n *Node) serveClients() error {
	if err := n.serve(apis.NewBrokerServer(n.handlers, n.folder.Path), false, nil); err != nil {
		return err
	}
	n.startResizing()
	n.leaveOnClose()
	return nil
}

// leaveOnClose makes a controlled shutdown the first thing that Close does, while
// the listeners are still open.
func (n *Node) leaveOnClose() {
	if n.config.ControlledShutdown {
		n.onClose(n.membership.Leave)
	}
}

// serve gives some listeners a request queue, a pool of handlers and memory. The
// controller's listeners have their own, so clients cannot crowd out a heartbeat.
func (n *Node) serve(server *apis.Server, controllers bool, divert func(net.Conn)) error {
	queue := threads.NewRequestQueue(n.config.QueuedMaxRequests)
	memory := budget.NewPool(n.config.QueuedMaxRequestBytes)
	n.queues = append(n.queues, queue)
	handlers := threads.StartHandlers(queue, n.config.IOThreads, n.watched(server.Handle))
	n.pools.handlers = append(n.pools.handlers, handlers)
	n.onClose(handlers.Stop)
	for _, listener := range n.listeners {
		if slices.Contains(n.config.ControllerListeners, listener.Listener) != controllers {
			continue
		}
		n.servers[listener.Listener] = server
		n.onClose(listener.Close)
		listener.Security = n.security.Listener(listener.Listener, n.accessImage(controllers))
		if err := listener.Serve(n.config, queue, memory, divert); err != nil {
			return err
		}
	}
	return nil
}
