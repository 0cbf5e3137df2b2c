package records

import (
	"bytes"
	"encoding/binary"
	"time"
)

// Builder makes a batch from records. It starts from another batch's header,
// and so keeps its offsets, its leader epoch and its producer.
type Builder struct {
	header          Batch
	records, record []byte
	level           int // of compression
}

// NewBuilder returns a builder that has no records yet.
func NewBuilder(like Batch, baseTimestamp int64) *Builder {
	header := Batch(bytes.Clone(like[:HeaderSize]))
	header.setInt64(baseTimestampAt, baseTimestamp)
	header.setInt32(countAt, 0)
	return &Builder{header: header}
}

// Add appends a record, with the offset that it has.
func (b *Builder) Add(r Record) {
	record := append(b.record[:0], 0)
	record = binary.AppendVarint(record, r.Timestamp-b.header.BaseTimestamp())
	record = binary.AppendVarint(record, r.Offset-b.header.BaseOffset())
	record = appendField(appendField(record, r.Key), r.Value)
	if r.headers == nil {
		record = binary.AppendVarint(record, 0)
	}
	b.record = append(record, r.headers...)
	b.records = appendField(b.records, b.record)
	if b.header.Count() == 0 || r.Timestamp > b.header.MaxTimestamp() {
		b.header.setInt64(maxTimestampAt, r.Timestamp)
	}
	b.header.setInt32(countAt, b.header.Count()+1)
}

// Build compresses the records, and returns the batch.
func (b *Builder) Build(codec Codec, flags Attributes) Batch {
	b.header.setInt16(attributesAt, int16(flags)|int16(codec))
	batch := append(b.header, codec.compress(b.records, b.level)...)
	batch.seal()
	return batch
}

func appendField(to, field []byte) []byte {
	if field == nil {
		return binary.AppendVarint(to, none)
	}
	return append(binary.AppendVarint(to, int64(len(field))), field...)
}

// NewBatch encodes keys and values as a producer without an id would send them.
func NewBatch(records []Record, now time.Time) []byte {
	header := Batch(bytes.Repeat([]byte{0xff}, HeaderSize)) // every field is none
	header[magicAt] = magic
	header.setInt64(baseOffsetAt, 0)
	header.setInt32(lastDeltaAt, int32(len(records)-1))
	batch := NewBuilder(header, now.UnixMilli())
	for i, record := range records {
		record.Offset, record.Timestamp = int64(i), now.UnixMilli()
		batch.Add(record)
	}
	return batch.Build(Uncompressed, 0)
}
