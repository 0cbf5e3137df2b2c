package controller

import (
	"cmp"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
)

// Register admits a broker process and returns its epoch. The broker starts
// fenced: it has yet to learn the metadata and to open its logs.
//
// In Kafka: ClusterControlManager.registerBroker. Lab 15.
func (d *Decision) Register(request metadata.Registration) (epoch int64, err error) {
	broker := request.Broker
	old, known := d.Image.Brokers[broker.ID]
	switch {
	case request.ClusterID != "" && request.ClusterID != d.Image.ClusterID:
		return -1, kerr.InconsistentClusterID
	case !known && request.HasLogs:
		return -1, kerr.InvalidRegistration // the metadata that describes those logs has been lost
	case known && old.Incarnation == broker.Incarnation:
		return old.Epoch, nil // our first answer was lost
	case known && d.sessions.stillRunning(old, broker):
		return -1, kerr.DuplicateBrokerRegistration
	}
	broker.Epoch = d.version
	broker.Fenced = true
	d.sessions.heardFrom(broker.ID)
	d.say(events.Controller.Info("broker-registered", "broker {broker} registered with broker epoch {epoch}",
		"broker", broker.ID, "epoch", broker.Epoch))

	if known {
		d.fence(old) // its last life may have ended before its session did
		clean := request.PreviousEpoch == old.Epoch && broker.Directory == old.Directory
		if !clean {
			d.distrust(broker.ID)
		}
	}
	d.write(metadata.Record{Broker: &broker})
	d.heedFileMinISR(old, broker)
	return broker.Epoch, nil
}

// Heartbeat renews a broker's session. It lets the broker in once the broker
// has caught up with its own registration, and out when it asks to leave.
//
// In Kafka: ReplicationControlManager.processBrokerHeartbeat. Lab 15.
func (d *Decision) Heartbeat(id int32, epoch, appliedVersion int64, leaving bool, logs []metadata.LogReport) error {
	broker, err := d.registration(id, epoch)
	if err != nil {
		d.confirmRefusal(broker, epoch)
		return err
	}
	if appliedVersion >= d.version {
		// It has seen changes that we lack, so our metadata is an older copy.
		d.confirmStillActive()
		return kerr.StaleBrokerEpoch
	}
	d.sessions.heardFrom(id)
	newsOfLogs := d.takeReports(broker, logs)
	switch {
	case broker.ShuttingDown:
	case leaving:
		d.letLeave(broker)
	case broker.Fenced && appliedVersion >= broker.Epoch && d.sessions.alive(broker):
		d.say(events.Controller.Info("broker-unfenced",
			"broker {broker} is sending heartbeats and has the metadata, so it may lead and join ISRs", "broker", id))
		broker.Fenced = false
		d.write(metadata.Record{Broker: &broker})
		d.reviseAll(Clean)
	case newsOfLogs:
		d.reviseAll(Clean)
	}
	return nil
}

// confirmRefusal guards an answer that ends the broker's process. An epoch newer
// than ours may come from a successor that this controller has yet to hear of.
func (d *Decision) confirmRefusal(known metadata.Broker, epoch int64) {
	if epoch > known.Epoch {
		d.confirmStillActive()
	}
}

// confirmStillActive commits something, which a deposed controller cannot.
func (d *Decision) confirmStillActive() {
	d.write(metadata.Record{ClusterID: d.Image.ClusterID})
}

// letLeave is a controlled shutdown: the same fencing, without the wait.
func (d *Decision) letLeave(broker metadata.Broker) {
	d.say(events.Controller.Info("broker-leaving",
		"broker {broker} is shutting down, so its partitions move now instead of after a session timeout", "broker", broker.ID))
	broker.ShuttingDown = true
	d.fence(broker)
	if len(d.Image.AliveBrokers()) == 0 {
		d.Events = nil // a warning for every partition would be no news
		d.say(events.Controller.Info("last-broker-leaving",
			"broker {broker} is shutting down, and it was the last: every partition is offline until a broker returns", "broker", broker.ID))
	}
}

// ExpireSessions fences the brokers that have gone silent. The controller cannot
// tell a dead broker from a frozen or unreachable one, and does not try.
//
// In Kafka: ReplicationControlManager.maybeFenceOneStaleBroker. Lab 12.
func (d *Decision) ExpireSessions() {
	dead := slices.DeleteFunc(d.Image.AliveBrokers(), d.sessions.alive)
	// The longest silence goes first, so an ISR ends with whoever was heard last.
	slices.SortStableFunc(dead, func(a, b metadata.Broker) int {
		return cmp.Compare(d.sessions.silence(b.ID), d.sessions.silence(a.ID))
	})
	for _, broker := range dead {
		if d.sessions.held != nil {
			d.say(events.Controller.Warn("broker-session-lost",
				"broker {broker} is fenced: its ephemeral znode under /brokers/ids is gone", "broker", broker.ID))
		} else {
			d.say(events.Controller.Warn("broker-fenced",
				"broker {broker} is fenced: no heartbeat for {silence}, and broker.session.timeout.ms is {timeout}",
				"broker", broker.ID, "silence", d.sessions.silence(broker.ID), "timeout", d.sessions.timeout))
		}
		d.fence(broker)
	}
}

// fence takes a broker out of service, and so out of every ISR.
func (d *Decision) fence(broker metadata.Broker) {
	broker.Fenced = true
	d.write(metadata.Record{Broker: &broker})
	d.reviseAll(Clean)
}

// registration returns the broker that sent a request, unless the request is
// from an earlier life of it.
func (d *Decision) registration(id int32, epoch int64) (metadata.Broker, error) {
	broker, known := d.Image.Brokers[id]
	if !known || broker.Epoch != epoch {
		return broker, kerr.StaleBrokerEpoch
	}
	return broker, nil
}
