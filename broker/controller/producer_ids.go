package controller

import "glassbroker/broker/metadata"

// ProducerIDBlock is how many producer ids a broker is given at a time.
const ProducerIDBlock = 1000

// AllocateProducerIDs reserves a block of ids for one broker and returns the
// first. Two producers with one id would have each other's batches dropped as
// duplicates, so a block is committed before it is used and is never given again.
//
// In Kafka: ProducerIdControlManager.
func (d *Decision) AllocateProducerIDs(broker int32, brokerEpoch int64) (first int64, err error) {
	if _, err := d.registration(broker, brokerEpoch); err != nil {
		return -1, err
	}
	first = d.Image.NextProducerID
	d.addRecords(metadata.Record{NextProducerID: first + ProducerIDBlock})
	return first, nil
}
