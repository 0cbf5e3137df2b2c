package wire

import (
	"encoding/binary"
	"os"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// Region is a run of batches that is still in its segment file. The kernel
// sends it from the page cache to the socket, so the broker never holds it.
type Region struct {
	File             *os.File
	Position, Length int64
	// Truncated reports that the log was cut, so other bytes may lie here now.
	Truncated func() bool
	// Release lets go of the file. It is called exactly once.
	Release func()
}

// Frame is an encoded response, size first: bytes, with regions in between.
type Frame struct {
	Pieces []Piece
}

// Piece is some bytes and the region that follows them, if one does.
type Piece struct {
	Bytes  []byte
	Region *Region
}

// Encode lays a response out at the version that the request used.
func Encode(header Header, response kmsg.Response) *Frame {
	bytes := encode(header, response)
	binary.BigEndian.PutUint32(bytes, uint32(len(bytes)-4))
	return &Frame{Pieces: []Piece{{Bytes: bytes}}}
}

// encode leaves the first four bytes for the size.
func encode(header Header, response kmsg.Response) []byte {
	response.SetVersion(header.Version)
	bytes := binary.BigEndian.AppendUint32(make([]byte, 4, 256), uint32(header.CorrelationID))
	// A client reads ApiVersions before it knows what the broker speaks, so that
	// one header can never change.
	if response.IsFlexible() && response.Key() != kmsg.ApiVersions.Int16() {
		bytes = append(bytes, 0) // no tags
	}
	return response.AppendTo(bytes)
}
