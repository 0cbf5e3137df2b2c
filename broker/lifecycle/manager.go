package lifecycle

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/config"
	"glassbroker/broker/datadir"
	"glassbroker/broker/events"
	"glassbroker/broker/logs"
	"glassbroker/broker/metadata"
	"glassbroker/broker/peers"
	"glassbroker/broker/threads"
	"glassbroker/broker/wire"
)

const (
	registrationRetry = 100 * time.Millisecond
	// controlledShutdownWait bounds a controlled shutdown. The last nodes of a cluster that
	// is being stopped have no controller left to ask.
	controlledShutdownWait = 5 * time.Second
)

// Manager keeps this broker in its cluster.
//
// In Kafka: BrokerLifecycleManager.
type Manager struct {
	Config     *config.Broker
	Self       metadata.Broker
	Folder     *datadir.Folder
	Logs       *logs.Manager
	Controller *peers.Controller
	// LogReports says what this broker has of the partitions that have no leader.
	LogReports func() []metadata.LogReport
	// Apply is given each image, in order, before any request can see it.
	Apply func(*metadata.Image)
	// Fail is called when this process can no longer be a member.
	Fail func(error)

	current atomic.Pointer[published]
	leaving atomic.Bool
	beatNow chan struct{}
	cancel  context.CancelFunc
	threads []*threads.Thread
	named   events.Once
}

// Close stops the heartbeats and the loader.
func (m *Manager) Close() {
	for _, thread := range m.threads {
		m.cancel()
		thread.Stop()
	}
}

// startThreads starts sendHeartbeats and load, each on a thread of its own.
func (m *Manager) startThreads() {
	var running context.Context
	running, m.cancel = context.WithCancel(context.Background())
	m.beatNow = make(chan struct{}, 1)
	m.current.Store(&published{&metadata.Image{}, make(chan struct{})})
	id := m.Self.ID
	m.threads = []*threads.Thread{
		threads.Start(fmt.Sprintf("broker-%d-lifecycle-manager-event-handler", id), func(<-chan struct{}) { m.sendHeartbeats(running) }),
		threads.Start(fmt.Sprintf("kafka-%d-metadata-loader-event-handler", id), func(<-chan struct{}) {
			if err := m.load(running); running.Err() == nil {
				m.Fail(err)
			}
		}),
	}
}

func (m *Manager) heartbeatRequest() *kmsg.BrokerHeartbeatRequest {
	request := &kmsg.BrokerHeartbeatRequest{
		BrokerID: m.Self.ID, BrokerEpoch: m.Self.Epoch,
		CurrentMetadataOffset: m.Image().Version, WantShutdown: m.leaving.Load(),
	}
	wire.SetTag(&request.UnknownTags, wire.LogReportsTag, m.LogReports())
	return request
}

// beat sends the next heartbeat without waiting for its time.
func (m *Manager) beat() {
	select {
	case m.beatNow <- struct{}{}:
	default:
	}
}

// requestTimeout is how long a controller may take before the next one is tried. A
// frozen one must not use up the whole session.
func (m *Manager) requestTimeout() time.Duration {
	return max(m.Config.BrokerHeartbeatInterval, time.Second)
}

func (m *Manager) superseded() error {
	return fmt.Errorf("the controller no longer knows this process as broker %d with epoch %d: either another process has "+
		"registered with that node.id, or it was unregistered, or the controllers have lost some or all of their metadata",
		m.Self.ID, m.Self.Epoch)
}
