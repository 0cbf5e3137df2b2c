package lifecycle

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
	"glassbroker/broker/peers"
	"glassbroker/broker/wire"
)

// register keeps asking while the controller is away, and while it still believes
// in this broker's previous life: after kill -9 that lasts for one session.
func (m *Manager) register(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, m.Config.InitialRegistrationTimeout)
	defer cancel()
	channel := m.Controller.Channel("registration", m.requestTimeout())
	defer channel.Close()
	var advice events.Once
	for {
		attempt, cancel := context.WithTimeout(ctx, 2*m.requestTimeout())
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
				"has been lost. Nothing was changed. Restore the latest data of the controllers or of ZooKeeper, or give this broker an empty "+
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

func (m *Manager) registration() *kmsg.BrokerRegistrationRequest {
	request := &kmsg.BrokerRegistrationRequest{
		Version: 3, BrokerID: m.Self.ID, ClusterID: m.Folder.ClusterID(), Rack: &m.Self.Rack,
		IncarnationID: m.Self.Incarnation, LogDirs: [][16]byte{m.Self.Directory}, PreviousBrokerEpoch: m.Logs.PreviousEpoch(),
	}
	wire.SetTag(&request.UnknownTags, wire.OpenFilesTag, m.Self.OpenFiles)
	wire.SetTag(&request.UnknownTags, wire.IgnoreCaseTag, m.Self.IgnoresCase)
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
func (m *Manager) explainWrongCluster(ctx context.Context, channel *peers.Channel) error {
	image, err := m.pull(ctx, channel, &metadata.Image{})
	if err == nil {
		err = m.Folder.JoinCluster(image.ClusterID, "the active controller")
	}
	if err == nil {
		return kerr.InconsistentClusterID
	}
	return err
}
