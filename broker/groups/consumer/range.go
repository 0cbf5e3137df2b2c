package consumer

import (
	"cmp"
	"slices"
)

// assignRange cuts each topic into one run of partitions for each of its subscribers. Members
// come in the same order for every topic. So whoever has orders-2 has payments-2 too, if the
// topics are of one size, and can join the two by key.
//
// It does not look at the last assignment. What keeps a partition in place is that order,
// in which a static member stays where it was, whatever member id its new process has.
//
// In Kafka: RangeAssignor. Lab 19.
func assignRange(subscribers []subscriber, topics []topic) map[string]Partitions {
	targets := map[string]Partitions{}
	for _, s := range subscribers {
		targets[s.id] = Partitions{}
	}
	subscribers = slices.SortedFunc(slices.Values(subscribers), staticFirst)
	for _, t := range topics {
		readers := slices.DeleteFunc(slices.Clone(subscribers), func(s subscriber) bool { return !s.topics[t.id] })
		var next int32
		for i, s := range readers {
			share := t.partitions / int32(len(readers))
			if int32(i) < t.partitions%int32(len(readers)) {
				share++
			}
			for range share {
				targets[s.id][Partition{t.id, next}] = true
				next++
			}
		}
	}
	return targets
}

func staticFirst(a, b subscriber) int {
	switch {
	case a.instanceID != nil && b.instanceID != nil:
		return cmp.Compare(*a.instanceID, *b.instanceID)
	case a.instanceID != nil:
		return -1
	case b.instanceID != nil:
		return 1
	}
	return cmp.Compare(a.id, b.id)
}
