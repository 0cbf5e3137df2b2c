package listeners

import "math/bits"

const (
	growth = 8
	// Produce is the only request that is both large and frequent, and nothing
	// points into its body once the records are in the log.
	produceKey = 0
)

// spareBuffers[n] holds buffers of 2^n bytes, up to 8 MiB. Without them every
// byte produced would be allocated, zeroed and collected once more.
//
// A sync.Pool would keep a buffer for each thread that gives one back, out of
// reach of the threads that need it. These keep only a few, for everyone.
var spareBuffers = func() (spare [24]chan []byte) {
	for n := range spare {
		spare[n] = make(chan []byte, min(max(4<<20>>n, 2), 64))
	}
	return spare
}()

// growBuffer makes room for more of a frame of the given size.
//
// The size is only a claim: four bytes can announce 100 MB. So the buffer grows
// in steps, each after the one before has really been filled.
//
// In Kafka: MemoryPool, which allocates the whole claim at once.
func (l *Listener) growBuffer(full []byte, size int) ([]byte, error) {
	// Counting down from the size keeps what is copied to a seventh of it.
	length := size
	for length > max(smallRequest, growth*len(full)) {
		length = (length + growth - 1) / growth
	}
	if err := l.reserve(charge(length) - charge(len(full))); err != nil {
		return full, err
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

func newBuffer(length int) []byte {
	class := bits.Len(uint(length - 1))
	if class >= len(spareBuffers) {
		return make([]byte, length)
	}
	select {
	case spare := <-spareBuffers[class]:
		return spare[:length]
	default:
		return make([]byte, length, 1<<class)
	}
}

func recycle(buffer []byte) {
	if class := bits.Len(uint(cap(buffer) - 1)); class < len(spareBuffers) {
		select {
		case spareBuffers[class] <- buffer:
		default:
		}
	}
}
