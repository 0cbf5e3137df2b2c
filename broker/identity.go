package broker

import (
	"math"
	"slices"

	"golang.org/x/sys/unix"

	"glassbroker/broker/datadir"
	"glassbroker/broker/listeners"
	"glassbroker/broker/metadata"
)

// openFolder locks the data folder, and checks that it is this node's.
func (n *Node) openFolder() (err error) {
	n.folder, err = datadir.OpenNode(n.config)
	if err != nil {
		return err
	}
	n.closers = append(n.closers, n.folder.Close)
	if n.config.ClusterID == "" {
		return nil
	}
	return n.folder.JoinCluster(n.config.ClusterID, "CLUSTER_ID")
}

// bind takes the node's ports.
func (n *Node) bind() (err error) {
	n.listeners, err = listeners.Bind(n.config.Listeners)
	for _, listener := range n.listeners {
		n.onClose(listener.Close)
	}
	return err
}

// identity is what this process will register as.
func (n *Node) identity() metadata.Broker {
	self := metadata.Broker{
		ID: n.config.NodeID, Incarnation: metadata.NewUUID(), Directory: n.folder.DirectoryID,
		Rack: n.config.Rack, Endpoints: slices.Clone(n.config.Advertised), IgnoresCase: n.folder.IgnoresCase(),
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
