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
func (d *Decision) Register(broker metadata.Broker, clusterID string) (epoch int64, err error) {
	if clusterID != "" && clusterID != d.Image.ClusterID {
		return -1, kerr.InconsistentClusterID
	}
	old, known := d.Image.Brokers[broker.ID]
	if known && old.Incarnation == broker.Incarnation {
		return old.Epoch, nil // our first answer was lost
	}
	if known && d.sessions.stillRunning(old, broker) {
		return -1, kerr.DuplicateBrokerRegistration
	}
	broker.Epoch = d.version
	d.sessions.heardFrom(broker.ID)
	d.say(events.Controller.Info("broker-registered", "broker {broker} registered with broker epoch {epoch}",
		"broker", broker.ID, "epoch", broker.Epoch))

	// Even a quick restart may have lost what was only in the page cache.
	d.fence(broker)
	if known && old.Directory != broker.Directory {
		d.forgetData(broker.ID)
	}
	return broker.Epoch, nil
}

// Heartbeat renews a broker's session. It lets the broker in once the broker
// has caught up with its own registration, and out when it asks to leave.
//
// In Kafka: ReplicationControlManager.processBrokerHeartbeat. Lab 15.
func (d *Decision) Heartbeat(id int32, epoch, appliedVersion int64, leaving bool) error {
	broker, err := d.registration(id, epoch)
	if err != nil {
		d.confirmRefusal(broker, epoch)
		return err
	}
	d.sessions.heardFrom(id)
	switch {
	case broker.ShuttingDown:
	case leaving:
		d.letLeave(broker)
	case broker.Fenced && appliedVersion >= broker.Epoch && d.sessions.alive(broker):
		d.say(events.Controller.Info("broker-unfenced",
			"broker {broker} is sending heartbeats and has the metadata, so it may lead and join ISRs", "broker", id))
		broker.Fenced = false
		d.write(metadata.Record{Broker: &broker})
		d.reviseAll(keepISR)
	}
	return nil
}

// confirmRefusal guards an answer that ends the broker's process. An epoch newer
// than ours may come from a successor that this controller has yet to hear of. So
// it commits something, which a deposed controller cannot.
func (d *Decision) confirmRefusal(known metadata.Broker, epoch int64) {
	if epoch > known.Epoch {
		d.write(metadata.Record{ClusterID: d.Image.ClusterID})
	}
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

// fence takes a broker out of service and out of every ISR, unless it is the last
// member. That entry is then the only record of who has all the data, and the
// partition waits for this broker to return.
func (d *Decision) fence(broker metadata.Broker) {
	broker.Fenced = true
	d.write(metadata.Record{Broker: &broker})
	d.reviseAll(func(_ metadata.TopicPartition, state metadata.Partition) []int32 {
		if len(state.ISR) == 1 {
			return state.ISR
		}
		return without(state.ISR, broker.ID)
	})
}

// forgetData is for a broker that came back with a blank disk. If it were left
// as an ISR's last member it would be elected, and its followers would dutifully
// truncate their good copies to match its empty one.
func (d *Decision) forgetData(id int32) {
	d.say(events.Controller.Warn("broker-disk-replaced",
		"broker {broker} has a new directory.id, so its old data is gone and it leaves every ISR", "broker", id))
	d.reviseAll(func(tp metadata.TopicPartition, state metadata.Partition) []int32 {
		if slices.Equal(state.ISR, []int32{id}) {
			d.say(events.Controller.Error("isr-lost",
				"{partition} has lost its last in-sync replica with the disk of broker {broker}; only an unclean election "+
					"can bring it back (kafka-leader-election.sh --election-type UNCLEAN)", "partition", tp, "broker", id))
		}
		return without(state.ISR, id)
	})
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
