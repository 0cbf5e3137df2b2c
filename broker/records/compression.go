package records

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/snappy/xerial"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

// Codec is how a batch's records are compressed.
type Codec int8

// The codecs, by their numbers in a batch's attributes.
const (
	Uncompressed Codec = iota
	Gzip
	Snappy
	LZ4
	Zstd
)

// codecNames are the values of compression.type, apart from "producer".
var codecNames = []string{"uncompressed", "gzip", "snappy", "lz4", "zstd"}

// Setting up a codec costs more than a small batch does, so they are reused.
var (
	gzipReaders = sync.Pool{New: func() any { return new(gzip.Reader) }}
	lz4Readers  = sync.Pool{New: func() any { return lz4.NewReader(nil) }}
	// These fail only on an invalid option. A decoder's limit also bounds the
	// window that a frame may ask for: 8 MB at zstd's usual levels, and 128 MB at
	// its highest. So the large one is held to its buffer instead.
	zstdDecoder, _      = zstd.NewReader(nil, zstd.WithDecoderMaxMemory(8<<20))
	largeZstdDecoder, _ = zstd.NewReader(nil, zstd.WithDecoderMaxMemory(128<<20), zstd.WithDecodeAllCapLimit(true))
)

// decompress returns the plain records, which may lie in scratch.
func (c Codec) decompress(data []byte, scratch *[]byte, limit int) (plain []byte, err error) {
	switch c {
	case Uncompressed:
		return data, nil
	case Gzip:
		reader := gzipReaders.Get().(*gzip.Reader)
		defer gzipReaders.Put(reader)
		if err = reader.Reset(bytes.NewReader(data)); err == nil {
			*scratch, err = readLimited(reader, *scratch, limit)
		}
	case Snappy:
		*scratch, err = unsnappy(data, (*scratch)[:0], limit)
	case LZ4:
		reader := lz4Readers.Get().(*lz4.Reader)
		defer lz4Readers.Put(reader)
		reader.Reset(bytes.NewReader(data))
		*scratch, err = readLimited(reader, *scratch, limit)
	case Zstd:
		decoder := zstdDecoder
		if limit > ordinaryBytes {
			decoder = largeZstdDecoder
		}
		*scratch, err = decoder.DecodeAll(data, (*scratch)[:0])
		if errors.Is(err, zstd.ErrDecoderSizeExceeded) || errors.Is(err, zstd.ErrWindowSizeExceeded) || len(*scratch) > limit {
			err = errExpandsTooFar
		}
	default:
		err = fmt.Errorf("there is no codec number %d", c)
	}
	return *scratch, err
}

func readLimited(reader io.Reader, scratch []byte, limit int) ([]byte, error) {
	plain := bytes.NewBuffer(scratch[:0])
	if _, err := plain.ReadFrom(io.LimitReader(reader, int64(limit)+1)); err != nil {
		return nil, err
	}
	if plain.Len() > limit {
		return nil, errExpandsTooFar
	}
	return plain.Bytes(), nil
}

// unsnappy reads both forms that clients send: librdkafka's one raw block, and
// Java's "xerial" header followed by blocks that each have a length in front.
func unsnappy(data, plain []byte, limit int) (_ []byte, err error) {
	const xerialMark, xerialHeaderSize = "\x82SNAPPY\x00", 16
	if len(data) < xerialHeaderSize || !bytes.HasPrefix(data, []byte(xerialMark)) {
		return appendSnappyBlock(plain, data, limit)
	}
	for data = data[xerialHeaderSize:]; len(data) > 0 && err == nil; {
		if len(data) < 4 || int(binary.BigEndian.Uint32(data)) > len(data)-4 {
			return nil, snappy.ErrCorrupt
		}
		end := 4 + int(binary.BigEndian.Uint32(data))
		plain, err = appendSnappyBlock(plain, data[4:end], limit)
		data = data[end:]
	}
	return plain, err
}

func appendSnappyBlock(plain, block []byte, limit int) ([]byte, error) {
	// Three bytes of snappy give at most 64, so a greater claim needs no memory to refute.
	size, err := snappy.DecodedLen(block)
	if err != nil || size > 22*len(block) {
		return nil, snappy.ErrCorrupt
	}
	start := len(plain)
	if start+size > limit {
		return nil, errExpandsTooFar
	}
	plain = slices.Grow(plain, size)[:start+size]
	_, err = snappy.DecodeStrict(plain[start:], block)
	return plain, err
}

func (c Codec) compress(plain []byte, level int) []byte {
	switch c {
	case Gzip:
		return compressWith(&gzipWriters[level], plain)
	case Snappy:
		return xerial.Encode(nil, plain)
	case LZ4:
		return compressWith(lz4WritersAt(level), plain)
	case Zstd:
		return zstdEncoderAt(level).EncodeAll(plain, nil)
	}
	return plain
}

func compressWith(writers *sync.Pool, plain []byte) []byte {
	writer := writers.Get().(interface {
		io.WriteCloser
		Reset(io.Writer)
	})
	defer writers.Put(writer)
	var compressed bytes.Buffer // writing to memory cannot fail
	writer.Reset(&compressed)
	_, _ = writer.Write(plain)
	_ = writer.Close()
	return compressed.Bytes()
}
