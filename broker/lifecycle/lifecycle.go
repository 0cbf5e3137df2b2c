package lifecycle

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/config"
	"glassbroker/broker/events"
	"glassbroker/broker/logs"
	"glassbroker/broker/metadata"
	"glassbroker/broker/peers"
	"glassbroker/broker/threads"
	"glassbroker/broker/wire"
)

const (
	registrationRetry = 100 * time.Millisecond
	// goodbyeWait bounds a controlled shutdown. The last nodes of a cluster that
	// is being stopped have no controller left to say goodbye to.
	goodbyeWait = 5 * time.Second
)

// Member is this broker as a member of the cluster.
type Member struct {
	Config     *config.Broker
	Self       metadata.Broker
	Folder     *logs.DataFolder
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
}

// Join registers the broker and returns when it is unfenced.
//
// In Kafka: BrokerServer.startup. Lab 15.
func (m *Member) Join(ctx context.Context) error {
	if err := m.register(ctx); err != nil {
		return err
	}
	var running context.Context
	running, m.cancel = context.WithCancel(context.Background())
	m.beatNow = make(chan struct{}, 1)
	m.current.Store(&published{&metadata.Image{}, make(chan struct{})})
	id := m.Self.ID
	m.threads = []*threads.Thread{
		threads.Start(fmt.Sprintf("broker-%d-lifecycle-manager-event-handler", id), func(<-chan struct{}) { m.sendHeartbeats(running) }),
		threads.Start(fmt.Sprintf("kafka-%d-metadata-loader-event-handler", id), func(<-chan struct{}) { m.load(running) }),
	}
	return m.Await(ctx, func(image *metadata.Image) bool { return image.Alive(id) })
}

// register keeps asking while the controller is away, and while it still believes
// in this broker's previous life: after kill -9 that lasts for one session.
func (m *Member) register(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, m.Config.InitialRegistrationTimeout)
	defer cancel()
	channel := m.Controller.Channel("registration", m.patience())
	defer channel.Close()
	var advice events.Once
	for {
		attempt, cancel := context.WithTimeout(ctx, 2*m.patience())
		response, err := channel.Request(attempt, m.registration())
		cancel()
		if err == nil {
			err = peers.Refusal(response)
		}
		switch {
		case err == nil:
			m.Self.Epoch = response.(*kmsg.BrokerRegistrationResponse).BrokerEpoch
			m.Logs.Registered(m.Self.Epoch)
			return nil
		case errors.Is(err, kerr.InvalidRegistration):
			return fmt.Errorf("%s holds partitions, but the controller has never heard of broker %d, so the metadata that describes them "+
				"has been lost. Nothing was changed. Restore the data of the controllers or of ZooKeeper, or give this broker an empty "+
				"log.dirs to join the new cluster: both keep every record", m.Folder.Path, m.Self.ID)
		case errors.Is(err, kerr.InconsistentClusterID):
			return m.explainWrongCluster(ctx, channel)
		case errors.Is(err, kerr.DuplicateBrokerRegistration):
			err = fmt.Errorf("another process has node.id %d and its session is still alive", m.Self.ID)
			advice.Log("", events.Server.Warn("node-id-in-use", "node.id {node} is still registered to another process; if that one was "+
				"killed, this one gets in when its session expires (broker.session.timeout.ms)", "node", m.Self.ID))
		case ctx.Err() == nil:
			advice.Log("", events.Server.Warn("waiting-for-controller", "no active controller has answered yet, so this broker waits: {cause}", "cause", err))
		}
		select {
		case <-time.After(registrationRetry):
		case <-ctx.Done():
			return fmt.Errorf("broker %d could not register within initial.broker.registration.timeout.ms: %w", m.Self.ID, err)
		}
	}
}

func (m *Member) registration() *kmsg.BrokerRegistrationRequest {
	request := &kmsg.BrokerRegistrationRequest{
		Version: 3, BrokerID: m.Self.ID, ClusterID: m.Folder.ClusterID(), Rack: &m.Self.Rack,
		IncarnationID: m.Self.Incarnation, LogDirs: [][16]byte{m.Self.Directory}, PreviousBrokerEpoch: m.Logs.PreviousEpoch(),
	}
	wire.SetTag(&request.UnknownTags, wire.OpenFilesTag, m.Self.OpenFiles)
	wire.SetTag(&request.UnknownTags, wire.MinISRTag, m.Config.FileMinISR())
	wire.SetTag(&request.UnknownTags, wire.HasLogsTag, len(m.Logs.Logs()) > 0)
	for _, endpoint := range m.Self.Endpoints {
		request.Listeners = append(request.Listeners,
			kmsg.BrokerRegistrationRequestListener{Name: endpoint.Listener, Host: endpoint.Host, Port: uint16(endpoint.Port)})
	}
	return request
}

// explainWrongCluster finds out the controller's cluster id, which the refusal
// does not carry, so that the folder can name both.
func (m *Member) explainWrongCluster(ctx context.Context, channel *peers.Channel) error {
	image, err := m.pull(ctx, channel, &metadata.Image{})
	if err == nil {
		err = m.Folder.JoinCluster(image.ClusterID, "the active controller")
	}
	if err == nil {
		return kerr.InconsistentClusterID
	}
	return err
}

// Leave asks the controller to move this broker's leaderships away while it is
// still here, so that clients lose milliseconds and not a session timeout.
//
// In Kafka: BrokerLifecycleManager.beginControlledShutdown. Lab 15.
func (m *Member) Leave() {
	m.leaving.Store(true)
	m.beat()
	ctx, cancel := context.WithTimeout(context.Background(), goodbyeWait)
	defer cancel()
	if m.Await(ctx, func(image *metadata.Image) bool { return image.Brokers[m.Self.ID].ShuttingDown }) != nil {
		events.Server.Warn("goodbye-unanswered", "no controller answered within {wait}, so this broker stops without handing over its partitions",
			"wait", goodbyeWait).Log()
	}
}

// Close stops the heartbeats and the loader.
func (m *Member) Close() {
	for _, thread := range m.threads {
		m.cancel()
		thread.Stop()
	}
}
