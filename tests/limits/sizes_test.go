package limits

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/records"
	"glassbroker/tests/harness"
)

func claim(size int) []byte { return binary.BigEndian.AppendUint32(nil, uint32(size)) }

func TestARequestOverTheSizeLimitIsRefusedAtItsFirstBytes(t *testing.T) {
	t.Parallel()
	b := startCapped(t, memoryCap, plentyFiles)
	conn := b.dial()
	_, err := conn.Write(claim(100*megabyte + 1))
	require.NoError(t, err)
	conn.RequireClosed()
	b.awaitClosedFor("socket.request.max.bytes is 104857600")

	b.flood(1000, append(claim(100*megabyte), "and no more"...)) // 100 GB of claims
	b.awaitRoomFor(99 * megabyte)
	b.requireServing()
}

func TestHalfSentRequestsStayWithinTheDefaultAccount(t *testing.T) {
	t.Parallel()
	b := startCapped(t, 1536*megabyte, plentyFiles) // the account, and as much garbage again
	vanish := b.flood(20, append(claim(100*megabyte), make([]byte, 17*megabyte)...))
	b.awaitClosedFor("536870912 bytes")
	b.requireServing()
	vanish()
	b.awaitRoomFor(20 * megabyte)
}

// expandingTo returns a batch of one record of zeros, in a codec.
func expandingTo(t *testing.T, size int, codec kgo.CompressionCodec) []byte {
	batch := harness.BatchOf(1, kmsg.Record{Value: make([]byte, size)})
	compressor, err := kgo.DefaultCompressor(codec)
	require.NoError(t, err)
	compressed, used := compressor.Compress(new(bytes.Buffer), batch.Records)
	batch.Records, batch.Attributes = compressed, int16(used)
	return batch.Bytes()
}

func TestEveryHandlerMayMeetAHugeBatchAtOnce(t *testing.T) {
	t.Parallel()
	b := startCapped(t, 768*megabyte, plentyFiles)
	topic := b.bystander.Topic(1, "max.message.bytes=10000000", "retention.ms=-1")
	for _, codec := range []kgo.CompressionCodec{kgo.GzipCompression(), kgo.SnappyCompression(), kgo.Lz4Compression(), kgo.ZstdCompression()} {
		for size, want := range map[int]*kerr.Error{records.MaxDecompressedBytes - 100: nil, records.MaxDecompressedBytes + 2*megabyte: kerr.MessageTooLarge} {
			request := harness.Produce(topic, 0, expandingTo(t, size, codec))
			request.Version = 9
			for _, response := range b.atOnce(8, request) {
				require.NotNil(t, response)
				harness.Code(t, want, response.(*kmsg.ProduceResponse).Topics[0].Partitions[0].ErrorCode, codec)
			}
		}
	}
	// A search by time opens the stored ones again.
	require.False(t, slices.Contains(b.atOnce(8, harness.ListOffsets(topic, 0, 1)), nil))
	b.requireServing()
}
