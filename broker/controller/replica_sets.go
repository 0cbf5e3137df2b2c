package controller

import (
	"slices"

	"glassbroker/broker/metadata"
)

// Lists of brokers belong to an image, so these return new ones, in the same order.

func without(brokers []int32, unwanted ...int32) []int32 {
	return only(brokers, func(id int32) bool { return !slices.Contains(unwanted, id) })
}

func only(brokers []int32, wanted func(int32) bool) []int32 {
	return slices.DeleteFunc(slices.Clone(brokers), func(id int32) bool { return !wanted(id) })
}

func containsAll(brokers, wanted []int32) bool { return len(without(wanted, brokers...)) == 0 }

func repeated(brokers []int32) (int32, bool) {
	for i, id := range brokers {
		if slices.Contains(brokers[:i], id) {
			return id, true
		}
	}
	return 0, false
}

func sameState(a, b metadata.Partition) bool {
	return a.Leader == b.Leader && slices.Equal(a.ISR, b.ISR) && slices.Equal(a.ELR, b.ELR) &&
		slices.Equal(a.Replicas, b.Replicas) && slices.Equal(a.Adding, b.Adding) && slices.Equal(a.Removing, b.Removing)
}

func rotate(brokers []int32, by int) []int32 {
	by %= max(1, len(brokers))
	return slices.Concat(brokers[by:], brokers[:by])
}

// isSetOf reports whether some brokers are at least one of the replicas, each once.
func isSetOf(brokers, replicas []int32) bool {
	_, hasRepeats := repeated(brokers)
	return len(brokers) > 0 && !hasRepeats && containsAll(replicas, brokers)
}

func sorted(brokers []int32) []int32 { return slices.Sorted(slices.Values(brokers)) }
