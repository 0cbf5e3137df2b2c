package controller

import (
	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/metadata"
	"glassbroker/broker/wire"
)

const maxReplicasOnBroker = 10_000

// capacity is how many replicas a broker may be given. Each keeps at least one
// file open, and the other half of ulimit -n is for connections and older segments.
func capacity(broker metadata.Broker) int {
	if broker.OpenFiles <= 0 {
		return maxReplicasOnBroker
	}
	return min(maxReplicasOnBroker, int(broker.OpenFiles)/2)
}

// makeRoom counts new replicas against their brokers, all of them or none. The
// time to refuse is now: a broker that cannot open a log has no way to decline it.
//
// Kafka has no such limit, and a broker that runs out of files stops.
func (d *Decision) makeRoom(assignments ...[]int32) error {
	if d.replicas == nil {
		d.replicas = map[int32]int{}
		for _, state := range d.Image.Partitions() {
			countReplicas(d.replicas, state.Replicas)
		}
	}
	added := map[int32]int{}
	countReplicas(added, assignments...)
	for id, more := range added {
		if limit := capacity(d.Image.Brokers[id]); d.replicas[id]+more > limit {
			return wire.Errorf(kerr.PolicyViolation, "Broker %d has %d partition replica(s) and cannot take %d more. Its limit is %d: "+
				"half of its ulimit -n, and at most %d.", id, d.replicas[id], more, limit, maxReplicasOnBroker)
		}
	}
	countReplicas(d.replicas, assignments...)
	return nil
}

func countReplicas(counts map[int32]int, assignments ...[]int32) {
	for _, replicas := range assignments {
		for _, id := range replicas {
			counts[id]++
		}
	}
}
