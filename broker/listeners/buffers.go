package listeners

import (
	"fmt"
	"math/bits"
	"sync"
)

const (
	// A request of up to this size is always read, so heartbeats and fetches get
	// through however much memory the large ones hold.
	smallRequest = 32 << 10
	growth       = 8
	// Produce is the only request that is both large and frequent, and nothing
	// points into its body once the records are in the log.
	produceKey = 0
)

// spareBuffers[n] holds buffers of 2^n bytes, up to 2 MiB. Without them every
// byte produced would be allocated, zeroed and collected once more.
var spareBuffers [22]sync.Pool

// growBuffer makes room for more of a frame of the given size.
//
// The size is only a claim: four bytes can announce 100 MB. So the buffer grows
// in steps, each after the one before has really been filled.
//
// In Kafka: MemoryPool, which allocates the whole claim at once.
func (l *Listener) growBuffer(full []byte, size int) ([]byte, error) {
	length := min(size, max(smallRequest, growth*len(full)))
	more := charge(length) - charge(len(full))
	if held, limit := l.requestBytes.Add(more), l.cfg.QueuedMaxRequestBytes; more > 0 && limit > 0 && held > limit {
		l.requestBytes.Add(-more)
		return full, fmt.Errorf("its request does not fit in the %d bytes that queued.max.request.bytes lets all requests hold", limit)
	}
	larger := newBuffer(length)
	copy(larger, full)
	recycle(full)
	return larger, nil
}

// releaseBuffer takes a frame off the account. Any thread may call it.
func (l *Listener) releaseBuffer(frame []byte, reusable bool) {
	l.requestBytes.Add(-charge(len(frame)))
	if reusable {
		recycle(frame)
	}
}

func charge(length int) int64 { return int64(max(0, length-smallRequest)) }

func newBuffer(length int) []byte {
	class := bits.Len(uint(length - 1))
	if class >= len(spareBuffers) {
		return make([]byte, length)
	}
	if spare, ok := spareBuffers[class].Get().(*[]byte); ok {
		return (*spare)[:length]
	}
	return make([]byte, length, 1<<class)
}

func recycle(buffer []byte) {
	if class := bits.Len(uint(cap(buffer) - 1)); class < len(spareBuffers) {
		spareBuffers[class].Put(&buffer)
	}
}
