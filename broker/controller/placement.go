package controller

import (
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/metadata"
	"glassbroker/broker/wire"
)

// Place chooses the replicas of new partitions.
//
// The live brokers stand in a ring, with neighbours on different racks, and
// leadership goes round it. The ring is entered where the previous topic left
// it, so that many small topics are spread as evenly as one large one.
//
// In Kafka: StripedReplicaPlacer, which enters at random. Lab 14.
func Place(image *metadata.Image, partitions, factor int) ([][]int32, error) {
	if err := checkRoomFor(image, factor); err != nil {
		return nil, err
	}
	ring := alternateRacks(image.AliveBrokers())
	// A fenced broker is a last resort. It will catch up when it returns.
	fenced := without(slices.Sorted(maps.Keys(image.Brokers)), ring...)
	start := partitionCount(image)
	assignments := make([][]int32, partitions)
	for i := range assignments {
		turn := rotate(ring, start+i)
		// Each lap pairs a leader with other followers, so that when it dies
		// its partitions do not all fall on the same neighbour.
		followers := rotate(turn[1:], i/len(ring))
		replicas := addAcrossRacks(image, []int32{turn[0]}, followers, factor)
		assignments[i] = addAcrossRacks(image, replicas, fenced, factor)
	}
	return assignments, nil
}

// addAcrossRacks adds candidates until there are enough replicas. Each time it
// takes the first one on a rack that has the fewest copies so far.
func addAcrossRacks(image *metadata.Image, replicas, candidates []int32, factor int) []int32 {
	copiesBeside := func(candidate int32) int {
		return len(only(replicas, func(id int32) bool { return image.Brokers[id].Rack == image.Brokers[candidate].Rack }))
	}
	for len(replicas) < factor && len(candidates) > 0 {
		best := slices.MinFunc(candidates, func(a, b int32) int { return copiesBeside(a) - copiesBeside(b) })
		replicas = append(replicas, best)
		candidates = without(candidates, best)
	}
	return replicas
}

// alternateRacks lists the first broker of every rack, then the second, and so on.
func alternateRacks(brokers []metadata.Broker) []int32 {
	racks := map[string][]int32{}
	for _, broker := range brokers {
		racks[broker.Rack] = append(racks[broker.Rack], broker.ID)
	}
	var ring []int32
	for row := 0; len(ring) < len(brokers); row++ {
		for _, rack := range slices.Sorted(maps.Keys(racks)) {
			if row < len(racks[rack]) {
				ring = append(ring, racks[rack][row])
			}
		}
	}
	return ring
}

// checkAssignment checks replicas that were chosen by hand. Racks are not
// looked at: whoever places by hand is trusted to know why.
func (d *Decision) checkAssignment(replicas []int32) error {
	if len(replicas) == 0 {
		return wire.Errorf(kerr.InvalidReplicaAssignment, "The manual partition assignment includes an empty replica list.")
	}
	for _, id := range replicas {
		_, known := d.Image.Brokers[id]
		if !known {
			return wire.Errorf(kerr.InvalidReplicaAssignment,
				"The manual partition assignment includes broker %d, but no such broker is registered.", id)
		}
	}
	id, found := repeated(replicas)
	if found {
		return wire.Errorf(kerr.InvalidReplicaAssignment, "The manual partition assignment includes the broker %d more than once.", id)
	}
	return nil
}
