package sender

import (
	"encoding/binary"
	"hash/crc32"
	"math/rand/v2"
)

// crc32Partitioner is the labs' name for what librdkafka does by default.
const crc32Partitioner = "Crc32Partitioner"

// choosePartition is the only place where a key becomes a partition. The broker
// takes whichever partition the request names.
func (p *Producer) choosePartition(t *topic, record Record) int {
	count := uint32(len(t.queues))
	switch {
	case record.Key == nil:
		return t.stickyPartition(len(record.Value), p.settings.BatchSize)
	case p.settings.Partitioner == crc32Partitioner:
		return int(crc32.ChecksumIEEE(record.Key) % count)
	default:
		return int(murmur2(record.Key) % count)
	}
}

// stickyPartition stays with one partition for about a batch, so that batches fill.
func (t *topic) stickyPartition(size, batchSize int) int {
	if t.stickyRoom <= 0 {
		t.sticky = rand.IntN(len(t.queues))
		t.stickyRoom = batchSize
	}
	t.stickyRoom -= max(size, 1)
	return t.sticky
}

// murmur2 is MurmurHash2 with Kafka's seed, less its sign bit.
func murmur2(key []byte) uint32 {
	const seed, multiplier = 0x9747b28c, 0x5bd1e995
	hash := seed ^ uint32(len(key))
	for ; len(key) >= 4; key = key[4:] {
		word := binary.LittleEndian.Uint32(key) * multiplier
		word ^= word >> 24
		hash = hash*multiplier ^ word*multiplier
	}
	if len(key) > 0 {
		for i, b := range key {
			hash ^= uint32(b) << (8 * i)
		}
		hash *= multiplier
	}
	hash ^= hash >> 13
	hash *= multiplier
	hash ^= hash >> 15
	return hash & 0x7fffffff
}
