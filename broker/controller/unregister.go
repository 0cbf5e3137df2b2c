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
		"broker {broker} is unregistered at an operator's request, and leaves every ELR; {replicas} replica(s) stay assigned to it",
		"broker", id, "replicas", replicas))
	// Its registration is what would show, if it came back, whether it had lost records.
	d.removeFromELRs(id)
	d.addRecords(metadata.Record{Broker: metadata.UnregisteredBroker(id)})
	return nil
}
