package records

import (
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"glassbroker/broker/config"
)

// A level says how hard a codec tries. The numbers are Kafka's, and its Java libraries'.
// Ours have fewer steps, so each number stands for the nearest.

// usualLevel stands for a codec's default.
const usualLevel = 0

// levelFor is the level at which a topic that forces this codec compresses.
func (c Codec) levelFor(settings *config.Topic) int {
	switch c {
	case Gzip:
		return max(settings.GzipLevel, usualLevel) // its default is written as -1
	case LZ4:
		return settings.LZ4Level
	case Zstd:
		return settings.ZstdLevel
	}
	return usualLevel
}

// Setting up a writer costs more than a small batch does, so each level keeps its own.
var (
	gzipWriters  [gzip.BestCompression + 1]sync.Pool
	lz4Writers   [len(lz4Levels)]sync.Pool
	zstdEncoders [zstd.SpeedBestCompression + 1]func() *zstd.Encoder
)

var lz4Levels = [...]lz4.CompressionLevel{
	lz4.Fast, lz4.Level1, lz4.Level2, lz4.Level3, lz4.Level4, lz4.Level5, lz4.Level6, lz4.Level7, lz4.Level8, lz4.Level9,
}

// The options below are all valid, so nothing here can fail.
func init() {
	for level := range gzipWriters {
		gzipWriters[level].New = func() any {
			if level == usualLevel {
				return gzip.NewWriter(nil)
			}
			writer, _ := gzip.NewWriterLevel(nil, level)
			return writer
		}
	}
	for step, level := range lz4Levels {
		lz4Writers[step].New = func() any {
			writer := lz4.NewWriter(nil)
			// Blocks of 64 KB, as Java writes: every reader allocates one.
			_ = writer.Apply(lz4.BlockSizeOption(lz4.Block64Kb), lz4.CompressionLevelOption(level))
			return writer
		}
	}
	for speed := zstd.SpeedFastest; speed <= zstd.SpeedBestCompression; speed++ {
		zstdEncoders[speed] = sync.OnceValue(func() *zstd.Encoder {
			encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(2), zstd.WithEncoderLevel(speed))
			return encoder
		})
	}
}

// lz4WritersAt follows Kafka in taking its default, 9, for the fast method, and every
// other level for the thorough one.
func lz4WritersAt(level int) *sync.Pool {
	const fast = 9
	if level == fast {
		return &lz4Writers[usualLevel]
	}
	return &lz4Writers[min(level, len(lz4Levels)-1)]
}

func zstdEncoderAt(level int) *zstd.Encoder {
	if level == usualLevel {
		return zstdEncoders[zstd.SpeedDefault]()
	}
	// The library has one more step, which keeps 100 MB for each encoder.
	return zstdEncoders[min(zstd.EncoderLevelFromZstd(level), zstd.SpeedBestCompression)]()
}
