package broker

import (
	"time"

	"glassbroker/broker/apis/transactional"
	"glassbroker/broker/peers"
	"glassbroker/broker/threads"
	"glassbroker/broker/transactions"
)

// peerTimeout leaves the other broker its own time for replicating, and as much again.
const peerTimeout time.Duration = 2 * transactional.MarkerTimeout

// startTransactions adds the transaction coordinator to a broker whose handlers exist.
func (n *Node) startTransactions(scheduler *threads.Scheduler) {
	h := n.handlers
	h.Transactions = &transactional.Handlers{
		Config: n.config, Image: h.Image, Replicas: h.Replicas, Groups: h.Groups,
		Coordinator:    transactions.NewCoordinator(n.config, h.Replicas, scheduler, h.TakeProducerID),
		ToCoordinators: peers.NewBrokers(n.config.NodeID, "add-partitions-to-txn", peerTimeout, n.security.ToBrokers),
		ToLeaders:      peers.NewBrokers(n.config.NodeID, "txn-marker-sender", peerTimeout, n.security.ToBrokers),
	}
	h.Transactions.Coordinator.Send = h.Transactions.Send
	n.onClose(h.Transactions.ToLeaders.Close, h.Transactions.ToCoordinators.Close, h.Transactions.Coordinator.Close)
}
