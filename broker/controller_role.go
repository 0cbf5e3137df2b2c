package broker

import (
	"context"
	"net"
	"strconv"

	"glassbroker/broker/controller"
	"glassbroker/broker/quorum"
	"glassbroker/broker/zookeeper"
)

// startVoter makes this node one of the Raft quorum that may become controller.
func (n *Node) startVoter() error {
	if host, port, _ := net.SplitHostPort(n.config.Voters[0].Address); port == "0" {
		n.config.Voters[0].Address = net.JoinHostPort(host, strconv.Itoa(int(n.boundPort(n.config.ControllerListeners[0]))))
	}
	store, err := quorum.Open(n.config, n.folder)
	if err != nil {
		return err
	}
	n.server.Quorum, n.server.Controller = store, controller.Start(n.config, store, n.fail)
	err = n.serve(true, store.Accept)
	// These stop before the listener, which the store needs for handing over.
	n.closers = append(n.closers, store.Close)
	n.onClose(n.server.Controller.Close)
	return err
}

func (n *Node) voterAddresses() (addresses []string, _ error) {
	for _, voter := range n.config.Voters {
		addresses = append(addresses, voter.Address)
	}
	return addresses, nil
}

// startOnZooKeeper starts the same controller and the same broker on the other
// store. Here there are no voters: every broker stands for controller.
func (n *Node) startOnZooKeeper(ctx context.Context) error {
	store, err := zookeeper.Open(ctx, n.config)
	if err != nil {
		return err
	}
	n.closers = append(n.closers, store.Close)
	self := n.identity()
	if err := store.Register(ctx, self); err != nil {
		return err
	}
	n.server.Controller = controller.Start(n.config, store, n.fail)
	n.onClose(n.server.Controller.Close)
	return n.startBroker(ctx, self, func() ([]string, error) {
		address, err := store.ControllerAddress()
		return []string{address}, err
	})
}
