package metadata

// setBroker applies a broker's record. An unregistered broker is gone from Brokers, and
// so from all that clients see. It is remembered only so that it may come back with its
// logs: the controller takes any other stranger with logs as a sign of lost metadata.
func (image *Image) setBroker(broker Broker) {
	if broker.Unregistered {
		delete(image.Brokers, broker.ID)
		image.Unregistered = clone(image.Unregistered) // earlier images share it
		image.Unregistered[broker.ID] = true
		return
	}
	image.Brokers[broker.ID] = broker
	if image.Unregistered[broker.ID] {
		image.Unregistered = clone(image.Unregistered)
		delete(image.Unregistered, broker.ID)
	}
}

// UnregisteredBroker is all that is stored of a broker that has been unregistered.
func UnregisteredBroker(id int32) *Broker {
	return &Broker{ID: id, Fenced: true, Unregistered: true}
}
