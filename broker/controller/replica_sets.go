package controller

import "slices"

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
