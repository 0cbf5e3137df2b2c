package lifecycle

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/peers"
	"glassbroker/broker/wire"
)

// sendHeartbeats tells the controller that this broker is alive, and how much of
// the metadata it has applied.
//
// A broker that gets no answer carries on as it was. That is safe, because it can
// change nothing without the controller, and it is why leaders go on serving
// while the quorum is down.
//
// In Kafka: BrokerLifecycleManager.sendBrokerHeartbeat. Lab 15.
func (m *Member) sendHeartbeats(ctx context.Context) {
	channel := m.Controller.Channel("heartbeat", m.patience())
	defer channel.Close()
	for {
		request := &kmsg.BrokerHeartbeatRequest{
			BrokerID: m.Self.ID, BrokerEpoch: m.Self.Epoch,
			CurrentMetadataOffset: m.Image().Version, WantShutdown: m.leaving.Load(),
		}
		wire.SetTag(&request.UnknownTags, wire.LogReportsTag, m.LogReports())
		response, err := channel.Request(ctx, request)
		if err != nil {
			return // Request gives up only when ctx ends
		}
		// Any other refusal, such as a busy controller's, is as good as no answer.
		if errors.Is(peers.Refusal(response), kerr.StaleBrokerEpoch) {
			m.Fail(m.superseded())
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

// beat sends the next heartbeat without waiting for its time.
func (m *Member) beat() {
	select {
	case m.beatNow <- struct{}{}:
	default:
	}
}

// patience is how long a controller may take before the next one is tried. A
// frozen one must not use up the whole session.
func (m *Member) patience() time.Duration { return max(m.Config.BrokerHeartbeatInterval, time.Second) }

func (m *Member) superseded() error {
	return fmt.Errorf("the controller no longer knows this process as broker %d with epoch %d: either another process has "+
		"registered with that node.id, or the controllers have lost some or all of their metadata", m.Self.ID, m.Self.Epoch)
}
