package lifecycle

import (
	"context"
	"errors"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/controller"
	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
	"glassbroker/broker/peers"
)

// Join registers the broker and returns when it is unfenced.
//
// A context is how Go passes a deadline or an interrupt down through calls: whatever
// waits also watches ctx.Done().
//
// In Kafka: BrokerLifecycleManager.start, and KIP-631. Lab 15.
func (m *Manager) Join(ctx context.Context) error {
	if err := m.register(ctx); err != nil {
		return err
	}
	m.startThreads() // the two loops below
	return m.Await(ctx, func(image *metadata.Image) bool { return image.Alive(m.Self.ID) })
}

// sendHeartbeats tells the controller that this broker is alive, and how much of
// the metadata it has applied.
//
// A broker that gets no response carries on as it was. That is safe, because it can
// change nothing without the controller, and it is why leaders go on serving
// while the quorum is down.
//
// In Kafka: BrokerLifecycleManager.sendBrokerHeartbeat. Lab 15.
func (m *Manager) sendHeartbeats(ctx context.Context) {
	channel := m.Controller.Channel("heartbeat", m.requestTimeout())
	defer channel.Close()
	channel.ReportOutages()
	for {
		response, err := channel.Request(ctx, m.heartbeatRequest())
		if err != nil {
			return // Request gives up only when ctx ends
		}
		// Any other refusal, such as a busy controller's, is as good as no response.
		if errors.Is(peers.Refusal(response), kerr.StaleBrokerEpoch) {
			m.Fail(m.superseded()) // another process has registered with our id
			return
		}
		select {
		case <-time.After(m.Config.BrokerHeartbeatInterval):
		case <-m.beatNow:
		case <-ctx.Done():
			return
		}
	}
}

// load follows the controller's changes for as long as the broker runs. The
// controller sends nothing by itself: pull is a long poll, as a consumer's Fetch is.
//
// In Kafka: MetadataLoader and BrokerMetadataPublisher. Lab 11.
func (m *Manager) load(ctx context.Context) error {
	channel := m.Controller.Channel("metadata", controller.UpdateWait+m.requestTimeout())
	defer channel.Close()
	image := m.Image()
	for {
		next, err := m.pull(ctx, channel, image)
		if err != nil {
			return err
		}
		// An image from before our registration describes our previous life, which
		// may have been a leader. Only a deposed controller would send one.
		if next != image && next.Version >= m.Self.Epoch {
			// This calls the Apply of the replicas and of the groups, on this thread.
			if err := m.publish(next); err != nil {
				return err
			}
		}
		image = next
	}
}

// Leave asks the controller to move this broker's leaderships away while it is
// still here, so that clients lose milliseconds and not a session timeout.
//
// In Kafka: BrokerLifecycleManager.beginControlledShutdown. Lab 15.
func (m *Manager) Leave() {
	m.leaving.Store(true)
	m.beat() // the heartbeat carries the request
	ctx, cancel := context.WithTimeout(context.Background(), controlledShutdownWait)
	defer cancel()
	err := m.Await(ctx, func(image *metadata.Image) bool { return image.Brokers[m.Self.ID].ShuttingDown })
	if err != nil {
		events.Server.Warn("goodbye-unanswered",
			"no controller answered within {wait}, so this broker stops without handing over its partitions", "wait", controlledShutdownWait).Log()
	}
}
