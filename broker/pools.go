package broker

import (
	"context"
	"sync"

	"glassbroker/broker/config"
	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
	"glassbroker/broker/threads"
)

// pools are the node's threads that change in number while it runs. The fetchers are not
// among them: package replication deals the partitions out again with each image.
type pools struct {
	scheduler *threads.Scheduler
	handlers  []*threads.Handlers // a node with both roles has two
}

// startResizing keeps the pools at the sizes in force. It has a goroutine of its own,
// because a thread that is to end may be busy, and the next image must not wait for it.
//
// In Kafka: BrokerDynamicThreadPool and DataPlaneAcceptor.reconfigure. Lab 4.
func (n *Node) startResizing() {
	ctx, cancel := context.WithCancel(context.Background())
	var resizing sync.WaitGroup
	resizing.Go(func() {
		current := n.config
		for ctx.Err() == nil {
			image := n.membership.Image()
			wanted := n.config.InForce(image)
			n.resize(ctx, current, wanted)
			current = wanted
			_ = n.membership.Await(ctx, func(next *metadata.Image) bool { return next != image }) // fails only when ctx ends
		}
	})
	n.onClose(resizing.Wait, cancel)
}

func (n *Node) resize(ctx context.Context, current, wanted *config.Broker) {
	for _, handlers := range n.pools.handlers {
		handlers.Resize(wanted.IOThreads)
	}
	for _, listener := range n.listeners {
		if err := listener.Resize(ctx, wanted.NetworkThreads); err != nil {
			events.Server.Error("pool-not-resized", "listener {listener} cannot have {size} network threads: {cause}",
				"listener", listener.Listener, "size", wanted.NetworkThreads, "cause", err).Log()
		}
	}
	n.pools.scheduler.Resize(wanted.BackgroundThreads)

	before := current.PoolSizes()
	for setting, size := range wanted.PoolSizes() {
		if size != before[setting] {
			events.Server.Info("pool-resized", "{setting} is now {size} and no longer {previous}: what configs has set, for this "+
				"broker or for all, wins over the file", "setting", setting, "size", size, "previous", before[setting]).Log()
		}
	}
}
