package logs

import (
	"bytes"
	"encoding/binary"
	"errors"
	"iter"
)

// Record is one message. Inside a batch it is stored as
//
//	length, attributes, timestamp delta, offset delta, key, value, headers
//
// with varints for the numbers. The deltas count from the batch's base, which is
// why the broker can give out offsets without opening a compressed batch.
type Record struct {
	Offset    int64
	Timestamp int64 // milliseconds since 1970
	// A nil Key is no key, and a nil Value is a tombstone. Empty is neither.
	Key, Value []byte

	headers []byte // still encoded, with their count in front
}

var errMalformed = errors.New("the records do not fill the batch as their lengths and their count say")

// Records walks the batch. A record's bytes are valid only until the walk ends.
func (b Batch) Records() iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		b.expand(func(plain []byte, err error) {
			if err != nil {
				yield(Record{}, err)
			} else {
				b.walk(plain, yield)
			}
		})
	}
}

func (b Batch) walk(plain []byte, yield func(Record, error) bool) {
	records, record := cursor{rest: plain}, Record{}
	for range b.Count() {
		if !b.readRecord(records.field(), &record) {
			yield(Record{}, errMalformed)
			return
		}
		if !yield(record, nil) {
			return
		}
	}
	if len(records.rest) > 0 {
		yield(Record{}, errMalformed)
	}
}

func (b Batch) readRecord(encoded []byte, record *Record) (ok bool) {
	if len(encoded) == 0 {
		return false
	}
	fields := cursor{rest: encoded[1:]} // a record's attributes have no use yet
	record.Timestamp = b.BaseTimestamp() + fields.varlong()
	if b.Is(LogAppendTime) {
		record.Timestamp = b.MaxTimestamp()
	}
	record.Offset = b.BaseOffset() + int64(fields.varint())
	record.Key = fields.field()
	record.Value = fields.field()
	record.headers = fields.rest
	count := fields.varint()
	for range count {
		if key, _ := fields.field(), fields.field(); key == nil {
			return false
		}
	}
	return count >= 0 && !fields.broken && len(fields.rest) == 0
}

// HeaderKeys returns the names of the record's headers.
func (r Record) HeaderKeys() (keys []string) {
	fields := cursor{rest: r.headers}
	for range fields.varint() {
		key, _ := fields.field(), fields.field()
		keys = append(keys, string(key))
	}
	return keys
}

func (r Record) clone() Record {
	return Record{r.Offset, r.Timestamp, bytes.Clone(r.Key), bytes.Clone(r.Value), bytes.Clone(r.headers)}
}

// cursor reads fields without copying them. It notes a failure and goes on, so
// that the caller checks once, at the end.
type cursor struct {
	rest   []byte
	broken bool
}

func (c *cursor) varlong() int64 {
	value, size := binary.Varint(c.rest)
	if size <= 0 {
		c.broken = true
		return 0
	}
	c.rest = c.rest[size:]
	return value
}

func (c *cursor) varint() int32 {
	// Nearly all take one byte, and a produce spends most of its time here.
	if len(c.rest) > 0 && c.rest[0] < 0x80 {
		zigzag := int32(c.rest[0])
		c.rest = c.rest[1:]
		return zigzag>>1 ^ -(zigzag & 1)
	}
	before := len(c.rest)
	value := c.varlong()
	if before-len(c.rest) > binary.MaxVarintLen32 || value != int64(int32(value)) {
		c.broken = true
	}
	return int32(value)
}

// field reads a length and that many bytes. A negative length is null.
func (c *cursor) field() []byte {
	length := int(c.varint())
	c.broken = c.broken || length > len(c.rest)
	if c.broken || length < 0 {
		return nil
	}
	field := c.rest[:length:length]
	c.rest = c.rest[length:]
	return field
}
