package budget

import (
	"sync/atomic"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/wire"
)

const (
	// FreeBytes of a frame, of the work on it and of its response are not counted,
	// so heartbeats and commits get through however much the large requests hold.
	FreeBytes = 32 << 10
	// Growth is how many times larger each buffer for a frame is than the last.
	Growth = 8

	pieceBytes = 128 // what a response spends on remembering one region
)

// Budget is the memory of one request. Only the thread that has the request at the
// moment may call its methods, apart from HoldsMemory.
type Budget struct {
	pool        *Pool
	frame       []byte
	frameCharge atomic.Int64
	workCharge  atomic.Int64 // first for the decoded request, and then for the response
}

// Grow returns a longer buffer for a frame of the given size, with what has been
// read so far at its start.
//
// The size is only a claim: four bytes can announce 100 MB. So the buffer grows
// in steps, each after the one before has really been filled.
//
// In Kafka: MemoryPool, which allocates the whole claim at once.
func (b *Budget) Grow(size int) ([]byte, error) {
	// Counting down from the size keeps what is copied to a seventh of it.
	length := size
	for length > max(FreeBytes, Growth*len(b.frame)) {
		length = (length + Growth - 1) / Growth
	}
	if err := b.pool.resize(&b.frameCharge, length); err != nil {
		return b.frame, err
	}
	larger := newBuffer(length)
	copy(larger, b.frame)
	recycle(b.frame)
	b.frame = larger
	return larger, nil
}

// Decode decodes a request, unless it is past a limit or there is no memory for
// serving it.
func (b *Budget) Decode(header wire.Header, body []byte) (kmsg.Request, error) {
	request, err := wire.DecodeWithinLimits(header, body)
	if err != nil {
		return nil, err
	}
	return request, b.Charge(request)
}

// Charge pays for serving a request. One that grows after it is decoded must be charged again.
func (b *Budget) Charge(request kmsg.Request) error {
	weight, err := wire.Weigh(request)
	if err != nil {
		return err
	}
	return b.pool.resize(&b.workCharge, weight)
}

// Exchange gives up the request's frame, and pays for its response instead. Ten
// bytes can ask for all the metadata, and the client need never read it.
//
// With reuse, nothing points into the frame any more.
func (b *Budget) Exchange(response *wire.Frame, reuse bool) error {
	if reuse {
		recycle(b.frame)
	}
	b.dropFrame()
	bytes := 0
	if response != nil {
		for _, piece := range response.Pieces {
			bytes += len(piece.Bytes) + pieceBytes
		}
	}
	return b.pool.resize(&b.workCharge, bytes)
}

// Release gives everything back. The connection's next request may then use the budget.
func (b *Budget) Release() {
	b.dropFrame()
	_ = b.pool.resize(&b.workCharge, 0)
}

func (b *Budget) dropFrame() {
	b.frame = nil
	_ = b.pool.resize(&b.frameCharge, 0)
}

// HoldsMemory reports whether the request has more than what is free.
func (b *Budget) HoldsMemory() bool { return b.frameCharge.Load() > 0 || b.workCharge.Load() > 0 }
