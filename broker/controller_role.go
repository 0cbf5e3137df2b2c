package broker

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"strconv"

	"glassbroker/broker/apis"
	"glassbroker/broker/controller"
	"glassbroker/broker/quorum"
	"glassbroker/broker/zookeeper"
)

// FormattedMark is left in a data folder by kafka-storage.sh format. Only such a
// folder lends its id to a new cluster. Any other has its id from an earlier one,
// whose brokers must not take an empty cluster for their own.
const FormattedMark = ".formatted"

func (n *Node) lendFormattedID() {
	if _, err := os.Stat(filepath.Join(n.folder.Path, FormattedMark)); err == nil {
		n.config.ClusterID = n.folder.ClusterID()
	}
}

// startVoter makes this node one of the Raft quorum that may become controller.
func (n *Node) startVoter() error {
	if host, port, _ := net.SplitHostPort(n.config.Voters[0].Address); port == "0" {
		n.config.Voters[0].Address = net.JoinHostPort(host, strconv.Itoa(int(n.boundPort(n.config.ControllerListeners[0]))))
	}
	n.lendFormattedID()
	store, err := quorum.Open(n.config, n.folder, n.security.ToControllers)
	if err != nil {
		return err
	}
	n.controller = controller.Start(n.config, store, n.fail)
	err = n.serve(apis.NewVoterServer(n.config, n.folder, store, n.controller), true, store.Accept)
	// These stop before the listener, which the store needs for handing over.
	n.closers = append(n.closers, store.Close)
	n.onClose(n.controller.Close)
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
	n.lendFormattedID()
	store, err := zookeeper.Open(ctx, n.config)
	if err != nil {
		return err
	}
	n.closers = append(n.closers, store.Close)
	self := n.identity()
	if err := store.Register(ctx, self); err != nil {
		return err
	}
	n.controller = controller.Start(n.config, store, n.fail)
	n.onClose(n.controller.Close)
	err = n.startBroker(self, func() ([]string, error) {
		address, err := store.ControllerAddress()
		return []string{address}, err
	})
	if err != nil {
		return err
	}
	// This node may be the controller, and brokers reach a controller through its
	// inter-broker listener. That has to open before anyone can join.
	server := apis.NewBrokerServer(n.handlers, n.folder.Path)
	server.OfferController(n.config, n.controller)
	if err := n.serve(server, false, nil); err != nil {
		return err
	}
	if err := n.membership.Join(ctx); err != nil {
		return err
	}
	n.startResizing()
	n.leaveOnClose()
	return nil
}
