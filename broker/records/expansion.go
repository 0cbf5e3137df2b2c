package records

import (
	"errors"
	"fmt"
	"sync"
	"weak"
)

const (
	// MaxDecompressedBytes limits what one batch may grow to. max.message.bytes
	// counts compressed bytes, and a megabyte of those can stand for gigabytes.
	// This is twice all the memory that a Java producer has by default.
	MaxDecompressedBytes = 64 << 20
	// ordinaryBytes is how far any number of threads may expand a batch at once.
	ordinaryBytes = 4 << 20
)

var errExpandsTooFar = fmt.Errorf("the batch expands to more than the limit of %d bytes", MaxDecompressedBytes)

// large is the one buffer for batches that are not ordinary, so that eight
// handlers need no more than one does. The collector takes it while it is idle.
var large struct {
	sync.Mutex
	buffer weak.Pointer[[MaxDecompressedBytes + 1<<20]byte] // with room to notice the excess
}

// expand lends use the batch's plain records. use must not open another batch.
func (b Batch) expand(use func(plain []byte, err error)) {
	scratch := borrowBuffer()
	defer returnBuffer(scratch)
	plain, err := b.Codec().decompress(b[HeaderSize:], scratch, ordinaryBytes)
	if errors.Is(err, errExpandsTooFar) {
		*scratch = nil // not worth holding while this thread waits for its turn
		large.Lock()
		defer large.Unlock()
		buffer := large.buffer.Value()
		if buffer == nil {
			buffer = new([MaxDecompressedBytes + 1<<20]byte)
			large.buffer = weak.Make(buffer)
		}
		plain, err = b.Codec().decompress(b[HeaderSize:], new(buffer[:0]), MaxDecompressedBytes)
	}
	use(plain, err)
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

func borrowBuffer() *[]byte { return buffers.Get().(*[]byte) }

// returnBuffer lets an unusually large buffer go, or one batch would pin it.
func returnBuffer(buffer *[]byte) {
	if cap(*buffer) <= 2*ordinaryBytes {
		buffers.Put(buffer)
	}
}
