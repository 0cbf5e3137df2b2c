package coordinator

import "unicode/utf16"

// PartitionFor says which partition of an internal topic holds a key, such as a
// group's id. The leader of that partition is the key's coordinator, so every broker
// can name the coordinator from its image, and it needs no election of its own.
//
// The hash is Java's String.hashCode, which runs over UTF-16 units and
// overflows at 32 bits.
//
// In Kafka: GroupCoordinatorService.partitionFor. Lab 9.
func PartitionFor(key string, partitions int) int32 {
	var hash int32
	for _, unit := range utf16.Encode([]rune(key)) {
		hash = 31*hash + int32(unit)
	}
	// The lowest int32 has no positive twin, and counts as 0.
	return max(hash, -hash, 0) % int32(partitions)
}
