package budget

import "math/bits"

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
