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

// EncodeFetch is Encode for a response whose records stay in their files. There
// is one region for each partition, in the response's order, and nil for none.
//
// kmsg cannot say where a partition's records belong. But encode it once with
// records that are empty and once with records that are null, and the two
// differ only in the length that stands right before them.
//
// In Kafka: MultiRecordsSend.
func EncodeFetch(header Header, response *kmsg.FetchResponse, regions []*Region) *Frame {
	withNull := encodeFetchWith(header, response, regions, nil)
	withEmpty := encodeFetchWith(header, response, regions, []byte{})

	frame := &Frame{}
	from := 0
	for _, region := range regions {
		if region == nil {
			continue
		}
		at := from
		for withEmpty[at] == withNull[at] {
			at++
		}
		bytes := withEmpty[from:at:at] // the capacity is cut, so that append copies
		if response.IsFlexible() {
			bytes, from = binary.AppendUvarint(bytes, uint64(region.Length)+1), at+1
		} else {
			bytes, from = binary.BigEndian.AppendUint32(bytes, uint32(region.Length)), at+4
		}
		frame.Pieces = append(frame.Pieces, Piece{bytes, region})
	}
	frame.Pieces = append(frame.Pieces, Piece{Bytes: withEmpty[from:]})
	binary.BigEndian.PutUint32(frame.Pieces[0].Bytes, uint32(frame.Size()-4))
	return frame
}

func encodeFetchWith(header Header, response *kmsg.FetchResponse, regions []*Region, placeholder []byte) []byte {
	for _, topic := range response.Topics {
		for i := range topic.Partitions {
			// Some clients fail on null records, so "nothing" is sent as empty.
			topic.Partitions[i].RecordBatches = []byte{}
			if regions[0] != nil {
				topic.Partitions[i].RecordBatches = placeholder
			}
			regions = regions[1:]
		}
	}
	return encode(header, response)
}

// Size is the number of bytes that the frame puts on the wire.
func (f *Frame) Size() (size int64) {
	for _, piece := range f.Pieces {
		size += int64(len(piece.Bytes))
		if piece.Region != nil {
			size += piece.Region.Length
		}
	}
	return size
}

// Release lets go of the frame's files, sent or not. A nil frame has none.
func (f *Frame) Release() {
	if f == nil {
		return
	}
	for _, piece := range f.Pieces {
		if piece.Region != nil {
			piece.Region.Release()
		}
	}
	f.Pieces = nil
}
