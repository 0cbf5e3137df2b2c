package apis

import "slices"

// A small request can name one large thing very many times. Wherever an entry
// costs much more than its name, repeats are dropped or refused.

// seen is the keys that a request has named so far.
type seen[K comparable] map[K]bool

// again notes a key, and reports whether it was named before.
func (s seen[K]) again(key K) bool {
	repeated := s[key]
	s[key] = true
	return repeated
}

// distinct drops repeats and keeps the order.
func distinct(names []string) []string {
	return distinctBy(names, func(name string) string { return name })
}

func distinctBy[T any](items []T, name func(T) string) []T {
	names := seen[string]{}
	return slices.DeleteFunc(items, func(item T) bool { return names.again(name(item)) })
}

// repeats returns the keys that a request names more than once.
func repeats[T any, K comparable](items []T, key func(T) K) map[K]bool {
	repeated := map[K]bool{}
	for _, item := range items {
		_, known := repeated[key(item)]
		repeated[key(item)] = known
	}
	return repeated
}

// namedPartition is a partition as a request gives it, by topic name or by id.
type namedPartition struct {
	topic     string
	topicID   [16]byte
	partition int32
}
