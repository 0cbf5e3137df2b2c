package broker

import (
	"glassbroker/broker/apis"
	"glassbroker/broker/config"
	"glassbroker/broker/controller"
	"glassbroker/broker/listeners"
	"glassbroker/broker/threads"
)

// Listeners returns the node's listeners, for looking at.
func (n *Node) Listeners() []*listeners.Listener { return n.listeners }

// Queues returns the node's request queues, for looking at.
func (n *Node) Queues() []*threads.RequestQueue { return n.queues }

// Config returns the node's settings.
func (n *Node) Config() *config.Broker { return n.config }

// Broker returns the parts that clients' requests reach, or nil without that role.
func (n *Node) Broker() *apis.Handlers { return n.handlers }

// Controller returns the node's controller, active or not, or nil without that role.
func (n *Node) Controller() *controller.Controller { return n.controller }

// Server returns what handles the requests of one of the node's listeners.
func (n *Node) Server(listener string) *apis.Server { return n.servers[listener] }

// IsVoter reports whether the node is one of a Raft quorum.
func (n *Node) IsVoter() bool { return n.config.IsController && n.config.ZooKeeperConnect == "" }

// Watch shows every request to look, on the handler's thread and before it is handled.
func (n *Node) Watch(look func(*threads.Request)) { n.watcher.Store(&look) }

func (n *Node) watched(handle func(*threads.Request)) func(*threads.Request) {
	return func(request *threads.Request) {
		look := n.watcher.Load()
		if look != nil {
			(*look)(request)
		}
		handle(request)
	}
}
