package fields

import "slices"

// A small request can name one large thing very many times. Wherever an entry
// costs much more than its name, repeats are dropped or refused.

// Seen is the keys that a request has named so far.
type Seen[K comparable] map[K]bool

// Again notes a key, and reports whether it was named before.
func (s Seen[K]) Again(key K) bool {
	repeated := s[key]
	s[key] = true
	return repeated
}

// Distinct drops repeats and keeps the order.
func Distinct(names []string) []string {
	return DistinctBy(names, func(name string) string { return name })
}

// DistinctBy is Distinct for things that have a name.
func DistinctBy[T any](items []T, name func(T) string) []T {
	names := Seen[string]{}
	return slices.DeleteFunc(items, func(item T) bool { return names.Again(name(item)) })
}

// Repeats returns the keys that a request names more than once.
func Repeats[T any, K comparable](items []T, key func(T) K) map[K]bool {
	repeated := map[K]bool{}
	for _, item := range items {
		_, known := repeated[key(item)]
		repeated[key(item)] = known
	}
	return repeated
}
