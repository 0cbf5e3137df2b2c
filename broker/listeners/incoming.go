package listeners

import (
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"golang.org/x/sys/unix"

	"glassbroker/broker/budget"
	"glassbroker/broker/wire"
)

// incoming is a request that has partly arrived. TCP may cut it anywhere, even
// inside its size, so reading must be able to stop and go on at any byte.
//
// In Kafka: NetworkReceive.
type incoming struct {
	size     [4]byte
	sizeRead int
	buffer   []byte // room for the frame, or for the start of a large one
	filled   int
}

// read returns the next frame, or errWouldBlock if the rest has not come yet. It never
// reads past the frame's end.
func (in *incoming) read(socket int, memory *budget.Budget, limit int) (frame []byte, err error) {
	if err := fill(socket, in.size[:], &in.sizeRead); err != nil {
		return nil, err
	}
	size := int(int32(binary.BigEndian.Uint32(in.size[:])))
	if size < 0 || size > limit {
		return nil, explainSize(string(in.size[:]), size, limit)
	}
	for in.filled < size {
		if in.filled == len(in.buffer) {
			in.buffer, err = memory.Grow(size)
			if err != nil {
				return nil, err
			}
		}
		if err := fill(socket, in.buffer, &in.filled); err != nil {
			return nil, err
		}
	}
	frame = in.buffer
	*in = incoming{} // ready for the next one
	return frame, nil
}

// fill reads until buffer is full. filled points at a count that outlives the call.
func fill(socket int, buffer []byte, filled *int) error {
	for *filled < len(buffer) {
		n, err := unix.Read(socket, buffer[*filled:])
		if err != nil {
			return err
		}
		if n == 0 {
			return io.EOF
		}
		*filled += n
	}
	return nil
}

// readFrame reads what has arrived of a connection's next request.
func (t *networkThread) readFrame(c *connection) ([]byte, error) {
	return c.incoming.read(c.socket, c.budget, t.listener.requestLimit(c))
}

// explainSize looks at an impossible size as text. Kafka reports a browser as
// a request of 1195725856 bytes, which is "GET " read as a number.
func explainSize(start string, size, limit int) error {
	switch {
	case start == wire.RaftMagic:
		return errRaft
	case slices.Contains([]string{"GET ", "HEAD", "POST", "PUT ", "DELE", "OPTI", "PATC", "CONN", "PRI "}, start):
		return errors.New("it spoke HTTP, and this port speaks Kafka's binary protocol; use a Kafka client, not a browser or curl")
	case start[:2] == "\x16\x03":
		return errors.New("it began a TLS handshake, and this listener is plain text; " +
			"set the client's security.protocol to PLAINTEXT or SASL_PLAINTEXT")
	default:
		return sizeError{size: size, limit: limit}
	}
}
