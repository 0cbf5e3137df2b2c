package wire

import (
	"encoding/binary"
	"math"

	"github.com/twmb/franz-go/pkg/kmsg"
)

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

// NextSessionEpoch is the epoch of a fetch session's next request. It wraps round to 1,
// since 0 and -1 ask for a full fetch.
func NextSessionEpoch(epoch int32) int32 {
	if epoch == math.MaxInt32 {
		return 1
	}
	return epoch + 1
}
