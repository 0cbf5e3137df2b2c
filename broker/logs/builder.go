package logs

import (
	"bytes"
	"encoding/binary"
	"time"
)

// builder makes a batch from records. It starts from another batch's header,
// and so keeps its offsets, its leader epoch and its producer.
type builder struct {
	header          Batch
	records, record []byte
}

func newBuilder(like Batch, baseTimestamp int64) *builder {
	header := Batch(bytes.Clone(like[:headerSize]))
	header.setInt64(baseTimestampAt, baseTimestamp)
	header.setInt32(countAt, 0)
	return &builder{header: header}
}

func (b *builder) add(r Record) {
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

func (b *builder) build(codec Codec, flags Attributes) Batch {
	b.header.setInt16(attributesAt, int16(flags)|int16(codec))
	batch := append(b.header, codec.compress(b.records)...)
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
	header := Batch(bytes.Repeat([]byte{0xff}, headerSize)) // every field is none
	header[magicAt] = magic
	header.setInt64(baseOffsetAt, 0)
	header.setInt32(lastDeltaAt, int32(len(records)-1))
	batch := newBuilder(header, now.UnixMilli())
	for i, record := range records {
		record.Offset, record.Timestamp = int64(i), now.UnixMilli()
		batch.add(record)
	}
	return batch.build(Uncompressed, 0)
}
