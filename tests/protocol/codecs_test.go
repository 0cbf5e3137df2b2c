package protocol

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/binary"
	"io"
	"math/bits"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"glassbroker/tests/harness"
)

// Each codec's format allows more than Java's decoder reads. A batch that Java cannot
// read stops every Java consumer that reaches it, so it must never be stored.

type verdict string

const (
	stored  verdict = "stored"
	refused verdict = "refused"
	// onlyKafkaStores is what Java's decoder overlooks. Go's libraries stop at most of it.
	onlyKafkaStores verdict = "stored only by Kafka"
)

type edge struct {
	bytes []byte
	want  verdict
}

// edgeValues makes records that end in a run of one letter, and then a zero for their headers.
var edgeValues = []string{"first", strings.Repeat("a", 40)}

// halves returns the plain records of edgeValues, whole and cut in two.
func halves() (plain, front, back []byte) {
	plain = harness.NewBatch(edgeValues...).Records
	return plain, plain[:20], plain[20:]
}

func tryEdges(t *testing.T, codec kgo.CompressionCodecType, edges map[string]edge) {
	c := connect(t)
	topic := c.Topic(1)
	var count int64
	for name, edge := range edges {
		batch := harness.NewBatch(edgeValues...)
		batch.Records, batch.Attributes = edge.bytes, int16(codec)
		produced := c.Produce(topic, batch)
		if edge.want == stored || edge.want == onlyKafkaStores && harness.OnKafka() {
			assert.Zero(t, produced.ErrorCode, name)
		} else {
			assert.NotZero(t, produced.ErrorCode, name) // Kafka has no one code for these
		}
		if produced.ErrorCode == 0 {
			count += int64(len(edgeValues))
			assert.Equal(t, edge.bytes, storedBatch(c, topic, produced.BaseOffset).Records, name)
		}
	}
	assert.Equal(t, count, c.Offset(topic, harness.Latest))
}

func written[W io.WriteCloser](t *testing.T, open func(io.Writer) W, plain []byte) []byte {
	var out bytes.Buffer
	writer := open(&out)
	_, err := writer.Write(plain)
	require.NoError(t, err)
	require.NoError(t, writer.Close())
	return out.Bytes()
}

// flip changes one byte. A negative position counts from the end.
func flip(data []byte, at int, mask byte) []byte {
	changed := slices.Clone(data)
	changed[(at+len(data))%len(data)] ^= mask
	return changed
}

var (
	join      = slices.Concat[[]byte]
	rubbish   = []byte("not compressed at all")
	skippable = []byte{0x50, 0x2a, 0x4d, 0x18, 2, 0, 0, 0, 'h', 'i'} // the same in lz4 and in zstd
)

func TestTheEdgesOfGzip(t *testing.T) {
	plain, front, back := halves()
	member := func(plain []byte) []byte { return written(t, gzip.NewWriter, plain) }
	whole := member(plain)
	named := written(t, func(out io.Writer) *gzip.Writer {
		writer := gzip.NewWriter(out)
		writer.Name, writer.Comment, writer.Extra = "name", "comment", []byte("ab\x00\x00")
		return writer
	}, plain)
	tryEdges(t, kgo.CodecGzip, map[string]edge{
		"one member":               {whole, stored},
		"a name and a comment":     {named, stored},
		"two members":              {join(member(front), member(back)), stored},
		"an empty member first":    {join(member(nil), whole), stored},
		"an empty member last":     {join(whole, member(nil)), stored},
		"a reserved flag":          {flip(whole, 3, 0x80), onlyKafkaStores},
		"rubbish after the member": {join(whole, rubbish), onlyKafkaStores},
		"a wrong checksum":         {flip(whole, -8, 1), refused},
		"a wrong length":           {flip(whole, -4, 1), refused},
		"no trailer":               {whole[:len(whole)-8], refused},
		"zlib's framing":           {written(t, zlib.NewWriter, plain), refused},
		"no bytes":                 {nil, refused},
	})
}

func TestTheEdgesOfSnappy(t *testing.T) {
	plain, front, back := halves()
	header := func(version, oldestReader byte) []byte {
		return append([]byte("\x82SNAPPY\x00"), 0, 0, 0, version, 0, 0, 0, oldestReader)
	}
	block := func(plain []byte) []byte {
		raw := snappy.Encode(nil, plain)
		return append(binary.BigEndian.AppendUint32(nil, uint32(len(raw))), raw...)
	}
	raw, xerial := snappy.Encode(nil, plain), header(1, 1)
	littleEndian := append([]byte("\x82SNAPPY\x00"), 1, 0, 0, 0, 1, 0, 0, 0)
	tryEdges(t, kgo.CodecSnappy, map[string]edge{
		"a raw block":                 {raw, stored},
		"xerial's framing":            {join(xerial, block(plain)), stored},
		"two blocks":                  {join(xerial, block(front), block(back)), stored},
		"an empty block":              {join(xerial, block(front), block(nil), block(back)), stored},
		"a later version":             {join(header(2, 2), block(plain)), stored},
		"versions in the wrong order": {join(littleEndian, block(plain)), stored},
		"version 0":                   {join(header(0, 0), block(plain)), stored},
		"a negative version":          {join(flip(xerial, 8, 0x80), block(plain)), stored},
		"two streams":                 {join(xerial, block(front), xerial, block(back)), onlyKafkaStores},
		"a block of no bytes":         {join(xerial, block(front), make([]byte, 4), block(back)), refused},
		"a byte after the last":       {join(xerial, block(plain), []byte{1}), onlyKafkaStores},
		"rubbish after the last":      {join(xerial, block(plain), rubbish), refused},
		"rubbish after a raw block":   {join(raw, rubbish), refused},
		"two raw blocks":              {join(snappy.Encode(nil, front), snappy.Encode(nil, back)), refused},
		"a raw block cut short":       {raw[:len(raw)-1], refused},
		"snappy's own stream format":  {written(t, snappy.NewBufferedWriter, plain), refused},
		"no bytes":                    {nil, refused},
	})
}

// lz4Header is the magic number, a descriptor of under 16 bytes, and a byte of its xxHash32.
func lz4Header(descriptor ...byte) []byte {
	const prime1, prime2, prime3, prime4, prime5 = 2654435761, 2246822519, 3266489917, 668265263, 374761393
	hash, rest := prime5+uint32(len(descriptor)), descriptor
	for ; len(rest) >= 4; rest = rest[4:] {
		hash = bits.RotateLeft32(hash+binary.LittleEndian.Uint32(rest)*prime3, 17) * prime4
	}
	for _, b := range rest {
		hash = bits.RotateLeft32(hash+uint32(b)*prime5, 11) * prime1
	}
	hash = (hash ^ hash>>15) * prime2
	hash = (hash ^ hash>>13) * prime3
	return join([]byte{0x04, 0x22, 0x4d, 0x18}, descriptor, []byte{byte((hash ^ hash>>16) >> 8)})
}

func TestTheEdgesOfLZ4(t *testing.T) {
	plain, front, back := halves()
	frame := func(plain []byte, options ...lz4.Option) []byte {
		return written(t, func(out io.Writer) *lz4.Writer {
			writer := lz4.NewWriter(out)
			require.NoError(t, writer.Apply(append([]lz4.Option{lz4.ChecksumOption(false), lz4.BlockSizeOption(lz4.Block64Kb)}, options...)...))
			return writer
		}, plain)
	}
	asItIs := func(plain []byte) []byte {
		return append(binary.LittleEndian.AppendUint32(nil, uint32(len(plain))|1<<31), plain...)
	}
	// endingIn is a block that copies most of the run of letters, and spells out so many bytes after that.
	endingIn := func(literals int) []byte {
		start := len(plain) - 40
		block := join([]byte{0xff, byte(start - 15)}, plain[:start], []byte{1, 0, byte(40 - literals - 19), byte(literals << 4)}, plain[len(plain)-literals:])
		return append(binary.LittleEndian.AppendUint32(nil, uint32(len(block))), block...)
	}
	header, end, whole := lz4Header(0x60, 0x40), make([]byte, 4), frame(plain)
	blocks := whole[len(header):]
	summed, blocksSummed := frame(plain, lz4.ChecksumOption(true)), frame(plain, lz4.BlockChecksumOption(true))
	tryEdges(t, kgo.CodecLz4, map[string]edge{
		"one frame":                     {whole, stored},
		"blocks of 4 MB":                {frame(plain, lz4.BlockSizeOption(lz4.Block4Mb)), stored},
		"two blocks, not compressed":    {join(header, asItIs(front), asItIs(back), end), stored},
		"a content size":                {frame(plain, lz4.SizeOption(uint64(len(plain)))), stored},
		"a content checksum":            {summed, stored},
		"block checksums":               {blocksSummed, stored},
		"a block ending in 5 literals":  {join(header, endingIn(5), end), stored},
		"a block ending in 1 literal":   {join(header, endingIn(1), end), refused},
		"linked blocks":                 {join(lz4Header(0x40, 0x40), blocks), refused},
		"a legacy frame":                {frame(plain, lz4.LegacyOption(true)), refused},
		"two frames":                    {join(frame(front), frame(back)), refused},
		"an empty frame first":          {join(header, end, whole), refused},
		"a skippable frame first":       {join(skippable, whole), refused},
		"an empty block":                {join(header, asItIs(front), asItIs(nil), asItIs(back), end), refused},
		"a block of no literals":        {join(header, asItIs(front), []byte{1, 0, 0, 0, 0}, asItIs(back), end), onlyKafkaStores},
		"a block ending in 4 literals":  {join(header, endingIn(4), end), onlyKafkaStores},
		"version 0":                     {join(lz4Header(0x20, 0x40), blocks), refused},
		"a reserved flag":               {join(lz4Header(0x62, 0x40), blocks), refused},
		"a reserved bit of the size":    {join(lz4Header(0x60, 0x41), blocks), refused},
		"blocks of 16 KB":               {join(lz4Header(0x60, 0x30), blocks), refused},
		"a dictionary":                  {join(lz4Header(0x61, 0x40, 0, 0, 0, 0), blocks), refused},
		"a wrong header checksum":       {flip(whole, 6, 1), refused},
		"a wrong block checksum":        {flip(blocksSummed, -5, 1), refused},
		"no end mark":                   {whole[:len(whole)-4], refused},
		"no content checksum after all": {summed[:len(summed)-4], refused},
		"no bytes":                      {nil, refused},
		"a wrong content checksum":      {flip(summed, -1, 1), onlyKafkaStores},
		"a wrong content size":          {join(lz4Header(0x68, 0x40, 1, 0, 0, 0, 0, 0, 0, 0), blocks), onlyKafkaStores},
		"rubbish after the frame":       {join(whole, rubbish), onlyKafkaStores},
		"an empty frame last":           {join(whole, header, end), onlyKafkaStores},
		"a skippable frame last":        {join(whole, skippable), onlyKafkaStores},
	})
}

func TestAnLZ4MatchMayNotBeginInTheLast12BytesOfAFullBlock(t *testing.T) {
	c := connect(t)
	topic := c.Topic(1)
	const blockSize = 64 << 10
	for fromEnd, stores := range map[int]bool{12: true, 11: false} {
		batch := harness.NewBatch(strings.Repeat("a", blockSize-11))
		plain := batch.Records
		require.Len(t, plain, blockSize)
		literals := blockSize - fromEnd
		// 400 of the first letters are a match too, or the block would be longer than 64 KB.
		length := append(bytes.Repeat([]byte{255}, (literals-420-15)/255), byte((literals-420-15)%255))
		block := join([]byte{0xff, 5}, plain[:20], []byte{1, 0, 255, 400 - 19 - 255},
			[]byte{0xf0}, length, plain[420:literals], []byte{1, 0},
			[]byte{byte(fromEnd-4) << 4}, plain[literals+4:])
		batch.Records = join(lz4Header(0x60, 0x40), binary.LittleEndian.AppendUint32(nil, uint32(len(block))), block, make([]byte, 4))
		batch.Attributes = int16(kgo.CodecLz4)
		assert.Equal(t, stores, c.Produce(topic, batch).ErrorCode == 0, "%d bytes from the end", fromEnd)
	}
}

func TestTheEdgesOfZstd(t *testing.T) {
	plain, front, back := halves()
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderCRC(true), zstd.WithZeroFrames(true))
	require.NoError(t, err)
	frame := func(plain []byte) []byte { return encoder.EncodeAll(plain, nil) }
	// byHand is a frame with this header, and one block that is not compressed.
	byHand := func(header ...byte) []byte {
		block := binary.LittleEndian.AppendUint32(nil, uint32(len(plain))<<3|1)[:3]
		return join([]byte{0x28, 0xb5, 0x2f, 0xfd}, header, block, plain)
	}
	window := func(log byte) byte { return (log - 10) << 3 }
	whole := frame(plain)
	tryEdges(t, kgo.CodecZstd, map[string]edge{
		"one frame":                {whole, stored},
		"two frames":               {join(frame(front), frame(back)), stored},
		"an empty frame first":     {join(frame(nil), whole), stored},
		"an empty frame last":      {join(whole, frame(nil)), stored},
		"a skippable frame first":  {join(skippable, whole), stored},
		"a skippable frame last":   {join(whole, skippable), stored},
		"no content size":          {byHand(0, window(20)), stored},
		"a window of 128 MB":       {byHand(0, window(27)), stored},
		"a window of 144 MB":       {byHand(0, window(27)|1), refused},
		"a window of 256 MB":       {byHand(0, window(28)), refused},
		"dictionary 0":             {byHand(1, window(20), 0), stored},
		"a dictionary":             {byHand(1, window(20), 7), refused},
		"a reserved flag":          {byHand(8, window(20)), refused},
		"a content size too small": {byHand(0x20, byte(len(plain)-1)), refused},
		"a content size too large": {byHand(0x20, byte(len(plain)+1)), refused},
		"a content size of 0":      {byHand(0x80, window(20), 0, 0, 0, 0), refused},
		"a wrong checksum":         {flip(whole, -1, 1), refused},
		"no checksum after all":    {whole[:len(whole)-4], refused},
		"rubbish after the frame":  {join(whole, rubbish), refused},
		"a byte after the frame":   {join(whole, []byte{1}), refused},
		"half a frame last":        {join(whole, whole[:4]), onlyKafkaStores},
		"no bytes":                 {nil, refused},
	})
}
