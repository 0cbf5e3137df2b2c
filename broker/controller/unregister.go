package controller

import (
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
	"glassbroker/broker/wire"
)

// Unregister forgets a broker that is gone. Until then it is only fenced, and may still be
// given new replicas. Those that it has stay assigned to it until they are reassigned.
//
// Kafka also unregisters a broker that is running. Here that is refused: a wrong id would
// take a healthy broker out of the cluster.
//
// In Kafka: ReplicationControlManager.unregisterBroker. Lab 15.
func (d *Decision) Unregister(id int32) error {
	_, registered := d.Image.Brokers[id]
	if !registered {
		return wire.Errorf(kerr.BrokerIDNotRegistered, "Broker ID %d is not currently registered", id)
	}
	if d.Image.Alive(id) {
		return wire.Errorf(kerr.InvalidRequest,
			"Broker %d is still alive. Stop it first, and if it was killed, wait until its session has expired.", id)
	}
	replicas := 0
	for _, state := range d.Image.Partitions() {
		if slices.Contains(state.Replicas, id) {
			replicas++
		}
	}
	d.say(events.Controller.Info("broker-unregistered",
		"broker {broker} is unregistered at an operator's request; {replicas} replica(s) stay assigned to it",
		"broker", id, "replicas", replicas))
	d.addRecords(metadata.Record{Broker: metadata.UnregisteredBroker(id)})
	return nil
}

// readmit deals with a broker that registers after it was unregistered. As in Kafka, it has
// stayed in its ELRs. But its old registration was the only proof that it still has those
// records, and this may be a new machine with the same id.
func (d *Decision) readmit(id int32) {
	if !d.Image.Unregistered[id] {
		return
	}
	d.say(events.Controller.Warn("broker-readmitted",
		"broker {broker} was unregistered, so nothing shows that it still has its records: it leaves every ELR", "broker", id))
	d.removeFromELRs(id)
}
