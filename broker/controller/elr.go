package controller

import (
	"slices"

	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
)

// eligibleLeaders works out who is outside the ISR and may lead all the same.
//
// Take three replicas and min.insync.replicas=2. When broker 3 leaves the ISR, 1
// and 2 go on committing without it. When 2 leaves as well, the ISR is too small
// and the high watermark stops. So 2 has every committed record, however long it
// stays away. If 1 now loses its disk, 2 can lead and nothing is lost.
//
// With a minimum of 1, this happens only to the last member of the ISR.
//
// In Kafka: PartitionChangeBuilder.maybePopulateTargetElr, and KIP-966. Lab 13.
func eligibleLeaders(old, next metadata.Partition, minISR int) []int32 {
	if len(next.ISR) >= minISR {
		return nil // records are being committed again, and only the ISR gets them
	}
	var eligible []int32
	for _, id := range without(next.Replicas, next.ISR...) {
		if slices.Contains(old.ISR, id) || slices.Contains(next.ELR, id) {
			eligible = append(eligible, id)
		}
	}
	slices.Sort(eligible)
	return eligible
}

// distrust takes a fenced broker out of every ELR, because its last life did not
// end cleanly. What was only in its page cache may be gone. If it were elected,
// the followers would truncate their good copies to match its short one.
//
// In Kafka: ReplicationControlManager.handleBrokerShutdown. Lab 13.
func (d *Decision) distrust(id int32) {
	d.say(events.Controller.Warn("broker-unclean",
		"broker {broker} did not shut down cleanly, or its data has changed since: it may have lost records, so it leaves every ISR and ELR",
		"broker", id))
	d.removeFromELRs(id)
}

func (d *Decision) removeFromELRs(id int32) {
	var records []metadata.Record
	for tp, old := range d.Image.Partitions() {
		if slices.Contains(old.ELR, id) {
			next := old
			next.ELR = without(old.ELR, id)
			records = append(records, d.revise(tp, old, next, Clean)...)
		}
	}
	d.addRecords(records...)
}
