package controller

import (
	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
)

// Register admits a broker process and returns its epoch. The broker starts
// fenced: it has yet to learn the metadata and to open its logs.
//
// In Kafka: ClusterControlManager.registerBroker. Lab 15.
func (d *Decision) Register(request metadata.Registration) (epoch int64, err error) {
	if err := d.checkRegistration(request); err != nil {
		return -1, err
	}
	broker := request.Broker
	old, known := d.Image.Brokers[broker.ID]
	if known && old.Incarnation == broker.Incarnation {
		return old.Epoch, nil // the same process again: our first response was lost
	}
	broker.Epoch = d.version
	broker.Fenced = true
	d.sessions.heardFrom(broker.ID)
	d.say(events.Controller.Info("broker-registered", "broker {broker} registered with broker epoch {epoch}",
		"broker", broker.ID, "epoch", broker.Epoch))

	if known {
		d.explainRestart(old)
		d.fence(old) // its last life may have ended before its session did
		clean := request.PreviousEpoch == old.Epoch && broker.Directory == old.Directory
		if !clean {
			d.distrust(broker.ID)
		}
	}
	d.readmit(broker.ID) // if an operator had unregistered it
	d.addRecords(metadata.Record{Broker: &broker})
	d.heedFileMinISR(old, broker)
	return broker.Epoch, nil
}

// Heartbeat renews a broker's session. It lets the broker in once the broker
// has caught up with its own registration, and out when it asks to leave.
//
// In Kafka: ReplicationControlManager.processBrokerHeartbeat. Lab 15.
func (d *Decision) Heartbeat(id int32, epoch, appliedVersion int64, leaving bool, logs []metadata.LogReport) error {
	broker, err := d.checkHeartbeat(id, epoch, appliedVersion)
	if err != nil {
		return err
	}
	d.sessions.heardFrom(id)
	newsOfLogs := d.takeReports(broker, logs)
	switch {
	case broker.ShuttingDown: // it stays fenced; a case in Go does not fall through to the next
	case leaving:
		d.beginControlledShutdown(broker)
	case broker.Fenced && appliedVersion >= broker.Epoch && d.sessions.alive(broker):
		d.say(events.Controller.Info("broker-unfenced",
			"broker {broker} is sending heartbeats and has the metadata, so it may lead and join ISRs", "broker", id))
		broker.Fenced = false
		d.addRecords(metadata.Record{Broker: &broker})
		d.reviseAll(Clean)
	case newsOfLogs:
		d.reviseAll(Clean) // a partition with no leader may have been waiting for this
	}
	return nil
}

// beginControlledShutdown is the same fencing, without the wait for a session to end.
func (d *Decision) beginControlledShutdown(broker metadata.Broker) {
	d.say(events.Controller.Info("broker-leaving",
		"broker {broker} is shutting down, so its partitions move now instead of after a session timeout", "broker", broker.ID))
	broker.ShuttingDown = true
	d.fence(broker)
	d.explainIfLast(broker)
}

// ExpireSessions fences the brokers that have sent no heartbeat for
// broker.session.timeout.ms, or on ZooKeeper have lost their znode. The controller
// cannot tell a dead broker from a frozen or unreachable one, and does not try.
//
// In Kafka: ReplicationControlManager.maybeFenceOneStaleBroker. Lab 12.
func (d *Decision) ExpireSessions() {
	for _, broker := range d.silentBrokers() {
		d.explainFencing(broker)
		d.fence(broker)
	}
}

// fence takes a broker out of service. reviseAll then takes it out of every ISR, and
// elects a new leader wherever it led.
//
// In Kafka: ReplicationControlManager.handleBrokerFenced.
func (d *Decision) fence(broker metadata.Broker) {
	broker.Fenced = true
	d.addRecords(metadata.Record{Broker: &broker})
	d.reviseAll(Clean)
}
