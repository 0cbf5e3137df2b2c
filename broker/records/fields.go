package records

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math"
)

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

	// HeaderSize is where the records begin.
	HeaderSize = 61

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
	ErrChecksum   = errors.New("the batch does not match its checksum")
	ErrOutOfOrder = errors.New("the batch's offsets do not follow those before it")
)

// CheckHeader says whether b starts a batch that fits in the bytes available.
func (b Batch) CheckHeader(available int64) error {
	switch {
	case available < HeaderSize:
		return ErrCutShort
	case b[magicAt] != magic || b.Size() < HeaderSize || b.LastOffsetDelta() < 0:
		return errNotABatch
	case b.Size() > available:
		return ErrCutShort
	}
	return nil
}

// FirstBatch returns the intact batch with which data begins.
func FirstBatch(data []byte) (Batch, error) {
	batch := Batch(data)
	if err := batch.CheckHeader(int64(len(data))); err != nil {
		return nil, err
	}
	if batch = batch[:batch.Size()]; !batch.Intact() {
		return nil, ErrChecksum
	}
	return batch, nil
}

func (b Batch) int16At(at int) int16 { return int16(binary.BigEndian.Uint16(b[at:])) }

func (b Batch) int32At(at int) int32 { return int32(binary.BigEndian.Uint32(b[at:])) }

func (b Batch) int64At(at int) int64 { return int64(binary.BigEndian.Uint64(b[at:])) }

func (b Batch) setInt16(at int, v int16) { binary.BigEndian.PutUint16(b[at:], uint16(v)) }

func (b Batch) setInt32(at int, v int32) { binary.BigEndian.PutUint32(b[at:], uint32(v)) }

func (b Batch) setInt64(at int, v int64) { binary.BigEndian.PutUint64(b[at:], uint64(v)) }

// Sequence is the producer's own number for the record at an offset. After the
// largest int32 it starts again from 0.
func (b Batch) Sequence(offset int64) int32 {
	base := b.int32At(baseSequenceAt)
	if base == none {
		return none
	}
	return (base + int32(offset-b.BaseOffset())) & math.MaxInt32
}

// The header's fields. Each needs only the first 61 bytes.

func (b Batch) BaseOffset() int64      { return b.int64At(baseOffsetAt) }
func (b Batch) LastOffset() int64      { return b.BaseOffset() + int64(b.LastOffsetDelta()) }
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
func (b Batch) LastOffsetDelta() int32 { return b.int32At(lastDeltaAt) }
func (b Batch) attributes() Attributes { return Attributes(b.int16At(attributesAt)) }

// Flags is the attributes without the codec.
func (b Batch) Flags() Attributes { return b.attributes() &^ codecBits }
