package logs

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math"
)

// Batch is records as a producer sent them. The same bytes lie on disk and go
// out to consumers, so the broker reads the fields where they are.
//
//	 0  base offset     8 ┐ set by the broker, and outside the
//	 8  length          4 │ checksum, so that giving a batch its
//	12  leader epoch    4 ┘ offsets costs no pass over the records
//	16  magic           1   the format's version: 2
//	17  CRC-32C         4   of all that follows
//	21  attributes      2   codec, timestamp type and flags
//	23  last delta      4   last offset - base offset
//	27  base timestamp  8
//	35  max timestamp   8
//	43  producer id     8 ┐
//	51  producer epoch  2 │ how a retry is recognised
//	53  base sequence   4 ┘
//	57  record count    4
//	61  records             compressed together, if at all
//
// In Kafka: DefaultRecordBatch.
type Batch []byte

const (
	baseOffsetAt    = 0
	lengthAt        = 8
	leaderEpochAt   = 12
	magicAt         = 16
	checksumAt      = 17
	attributesAt    = 21
	lastDeltaAt     = 23
	baseTimestampAt = 27
	maxTimestampAt  = 35
	producerIDAt    = 43
	producerEpochAt = 51
	baseSequenceAt  = 53
	countAt         = 57
	headerSize      = 61

	magic = 2
	// none is Kafka's value for a timestamp, an id or an epoch that is absent.
	none = -1
)

// Attributes holds a batch's codec in its low three bits, and flags above them.
type Attributes int16

// The flags.
const (
	LogAppendTime Attributes = 1 << (3 + iota)
	Transactional
	Control
	// HasDeleteHorizon says that the base timestamp is the moment from which
	// compaction may drop this batch's tombstones.
	HasDeleteHorizon

	codecBits Attributes = 7
)

// The header's fields. Each needs only the first 61 bytes.

func (b Batch) BaseOffset() int64      { return b.int64At(baseOffsetAt) }
func (b Batch) LastOffset() int64      { return b.BaseOffset() + int64(b.lastDelta()) }
func (b Batch) Size() int64            { return leaderEpochAt + int64(b.int32At(lengthAt)) }
func (b Batch) LeaderEpoch() int32     { return b.int32At(leaderEpochAt) }
func (b Batch) Checksum() uint32       { return uint32(b.int32At(checksumAt)) }
func (b Batch) Codec() Codec           { return Codec(b.attributes() & codecBits) }
func (b Batch) Is(f Attributes) bool   { return b.attributes()&f != 0 }
func (b Batch) BaseTimestamp() int64   { return b.int64At(baseTimestampAt) }
func (b Batch) MaxTimestamp() int64    { return b.int64At(maxTimestampAt) }
func (b Batch) ProducerID() int64      { return b.int64At(producerIDAt) }
func (b Batch) ProducerEpoch() int16   { return b.int16At(producerEpochAt) }
func (b Batch) Count() int32           { return b.int32At(countAt) }
func (b Batch) lastDelta() int32       { return b.int32At(lastDeltaAt) }
func (b Batch) attributes() Attributes { return Attributes(b.int16At(attributesAt)) }

// Sequence is the producer's own number for the record at an offset. After the
// largest int32 it starts again from 0.
func (b Batch) Sequence(offset int64) int32 {
	base := b.int32At(baseSequenceAt)
	if base == none {
		return none
	}
	return (base + int32(offset-b.BaseOffset())) & math.MaxInt32
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Intact reports whether the bytes are still the ones that were checksummed.
func (b Batch) Intact() bool { return b.Checksum() == crc32.Checksum(b[attributesAt:], castagnoli) }

// seal makes the length and the checksum true again after a change.
func (b Batch) seal() {
	b.setInt32(lengthAt, int32(len(b)-leaderEpochAt))
	b.setInt32(checksumAt, int32(crc32.Checksum(b[attributesAt:], castagnoli)))
}

// What can be wrong with the bytes where a batch should be.
var (
	ErrCutShort   = errors.New("the batch is cut short")
	errNotABatch  = errors.New("the bytes there are not the start of a batch")
	errChecksum   = errors.New("the batch does not match its checksum")
	errOutOfOrder = errors.New("the batch's offsets do not follow those before it")
)

// checkHeader says whether b starts a batch that fits in the bytes available.
func (b Batch) checkHeader(available int64) error {
	switch {
	case available < headerSize:
		return ErrCutShort
	case b[magicAt] != magic || b.Size() < headerSize || b.lastDelta() < 0:
		return errNotABatch
	case b.Size() > available:
		return ErrCutShort
	}
	return nil
}

// firstBatch returns the intact batch with which data begins.
func firstBatch(data []byte) (Batch, error) {
	batch := Batch(data)
	if err := batch.checkHeader(int64(len(data))); err != nil {
		return nil, err
	}
	if batch = batch[:batch.Size()]; !batch.Intact() {
		return nil, errChecksum
	}
	return batch, nil
}

func (b Batch) int16At(at int) int16     { return int16(binary.BigEndian.Uint16(b[at:])) }
func (b Batch) int32At(at int) int32     { return int32(binary.BigEndian.Uint32(b[at:])) }
func (b Batch) int64At(at int) int64     { return int64(binary.BigEndian.Uint64(b[at:])) }
func (b Batch) setInt16(at int, v int16) { binary.BigEndian.PutUint16(b[at:], uint16(v)) }
func (b Batch) setInt32(at int, v int32) { binary.BigEndian.PutUint32(b[at:], uint32(v)) }
func (b Batch) setInt64(at int, v int64) { binary.BigEndian.PutUint64(b[at:], uint64(v)) }
