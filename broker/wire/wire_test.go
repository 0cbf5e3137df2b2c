package wire

import (
	"bytes"
	"encoding/binary"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"
	"pgregory.net/rapid"
)

func frameOf(request kmsg.Request) []byte {
	return kmsg.NewRequestFormatter(kmsg.FormatterClientID("learner")).AppendRequest(nil, request, 7)[4:]
}

func decode(frame []byte) (kmsg.Request, error) {
	header, body, err := ReadHeader(frame)
	if err != nil {
		return nil, err
	}
	return DecodeWithinLimits(header, body)
}

func TestHeaderAndBodyAreReadAtEveryVersion(t *testing.T) {
	for version := range int16(13) {
		frame := frameOf(&kmsg.MetadataRequest{Version: version, Topics: []kmsg.MetadataRequestTopic{{Topic: new("test")}}})
		header, body, err := ReadHeader(frame)
		require.NoError(t, err)
		require.Equal(t, Header{Key: 3, Version: version, CorrelationID: 7, ClientID: "learner"}, header)
		request, err := DecodeWithinLimits(header, body)
		require.NoError(t, err)
		require.Equal(t, "test", *request.(*kmsg.MetadataRequest).Topics[0].Topic)

		for length := range frame {
			_, err := decode(frame[:length])
			require.Error(t, err, "version %d cut to %d bytes", version, length)
		}
	}
}

func TestOnlyApiVersionsLacksTheTagByte(t *testing.T) {
	for _, example := range []struct {
		response   kmsg.Response
		version    int16
		headerSize int
	}{
		{&kmsg.MetadataResponse{}, 8, 4},
		{&kmsg.MetadataResponse{}, 9, 5},
		{&kmsg.ApiVersionsResponse{}, 3, 4},
	} {
		encoded := Encode(Header{Version: example.version, CorrelationID: 7}, example.response).Pieces[0].Bytes
		require.EqualValues(t, len(encoded)-4, binary.BigEndian.Uint32(encoded))
		require.EqualValues(t, 7, binary.BigEndian.Uint32(encoded[4:]))
		require.Equal(t, example.response.AppendTo(nil), encoded[4+example.headerSize:])
	}
}

func TestOnlyRecordsMayMakeARequestLarge(t *testing.T) {
	for version := int16(3); version <= 13; version++ {
		produce := func(partitions ...kmsg.ProduceRequestTopicPartition) error {
			topic := kmsg.ProduceRequestTopic{Topic: "test", Partitions: partitions}
			_, err := decode(frameOf(&kmsg.ProduceRequest{Version: version, Topics: []kmsg.ProduceRequestTopic{topic, topic}}))
			return err
		}
		require.NoError(t, produce(kmsg.ProduceRequestTopicPartition{Records: make([]byte, maxBytesWithoutRecords)}))
		require.ErrorContains(t, produce(make([]kmsg.ProduceRequestTopicPartition, 2*maxProduceElements)...), "at most")
	}
	_, err := DecodeWithinLimits(Header{Key: kmsg.Metadata.Int16()}, make([]byte, maxBytesWithoutRecords+1))
	require.ErrorContains(t, err, "over the limit")
}

func TestAFetchWithRegionsEqualsOneWithTheRecordsInPlace(t *testing.T) {
	for seed := range 300 {
		header := Header{Version: int16(4 + seed%15), CorrelationID: int32(seed)}
		// The length of each partition's records, by topic. Below 0 is no region.
		lengths := rapid.SliceOfN(rapid.SliceOfN(rapid.IntRange(-20_000, 20_000), 0, 4), 0, 4).Example(seed)

		response := kmsg.NewPtrFetchResponse()
		var regions []*Region
		for _, partitions := range lengths {
			topic := kmsg.FetchResponseTopic{Topic: "test"}
			for _, length := range partitions {
				topic.Partitions = append(topic.Partitions, kmsg.FetchResponseTopicPartition{RecordBatches: make([]byte, max(length, 0))})
				regions = append(regions, nil)
				if length >= 0 {
					regions[len(regions)-1] = &Region{Length: int64(length)}
				}
			}
			response.Topics = append(response.Topics, topic)
		}
		want := Encode(header, response).Pieces[0].Bytes

		var got bytes.Buffer
		for _, piece := range EncodeFetch(header, response, regions).Pieces {
			got.Write(piece.Bytes)
			if piece.Region != nil {
				got.Write(make([]byte, piece.Region.Length))
			}
		}
		require.True(t, bytes.Equal(want, got.Bytes()), "version %d, lengths %v", header.Version, lengths)
	}
}

// FuzzFrame checks that no bytes make reading panic, and that whatever is
// accepted can be answered.
func FuzzFrame(f *testing.F) {
	for key := range int16(kmsg.MaxKey + 1) {
		if request := kmsg.RequestForKey(key); request != nil {
			f.Add(frameOf(request))
			request.SetVersion(request.MaxVersion())
			f.Add(frameOf(request))
		}
	}
	f.Fuzz(func(t *testing.T, frame []byte) {
		header, body, err := ReadHeader(frame)
		if err != nil {
			return
		}
		require.True(t, bytes.HasSuffix(frame, body))
		request, err := DecodeWithinLimits(header, body)
		if err != nil {
			return
		}
		if produce, ok := request.(*kmsg.ProduceRequest); ok && len(body) < maxProduceElements {
			require.NoError(t, checkProduceSize(produce, body), "the walk must agree with kmsg")
		}
		weight, _ := Weigh(request)
		require.LessOrEqual(t, weight, maxWeight)
		require.GreaterOrEqual(t, Encode(header, request.ResponseKind()).Size(), int64(8))
	})
}
