package records

import (
	"bytes"
	"encoding/binary"
	"errors"
	"iter"
)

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

func (b Batch) walk(rest []byte, yield func(Record, error) bool) {
	var record Record
	for range b.Count() {
		var encoded []byte
		if encoded, rest = field(rest); !b.readRecord(encoded, &record) {
			yield(Record{}, errMalformed)
			return
		}
		if !yield(record, nil) {
			return
		}
	}
	if len(rest) > 0 {
		yield(Record{}, errMalformed)
	}
}

func (b Batch) readRecord(encoded []byte, record *Record) (ok bool) {
	if len(encoded) == 0 {
		return false
	}
	timestampDelta, rest := varlong(encoded[1:]) // a record's attributes have no use yet
	offsetDelta, rest := varint(rest)
	record.Key, rest = field(rest)
	record.Value, rest = field(rest)
	record.Offset, record.Timestamp, record.headers = b.BaseOffset()+int64(offsetDelta), b.BaseTimestamp()+timestampDelta, rest
	if b.Is(LogAppendTime) {
		record.Timestamp = b.MaxTimestamp()
	}
	count, rest := varint(rest)
	for range count {
		var key []byte
		if key, rest = field(rest); key == nil {
			return false
		}
		_, rest = field(rest)
	}
	return count >= 0 && rest != nil && len(rest) == 0
}

// HeaderKeys returns the names of the record's headers.
func (r Record) HeaderKeys() (keys []string) {
	count, rest := varint(r.headers)
	for range count {
		var key []byte
		key, rest = field(rest)
		_, rest = field(rest)
		keys = append(keys, string(key))
	}
	return keys
}

// Clone returns a record that stays valid after the walk.
func (r Record) Clone() Record {
	return Record{r.Offset, r.Timestamp, bytes.Clone(r.Key), bytes.Clone(r.Value), bytes.Clone(r.headers)}
}

// Each of these reads from the start of data, copies nothing, and returns the
// rest. After a failure the rest is nil, and reading nil fails too, so the caller
// checks once, at the end. They run at least six times for every record produced.

func varlong(data []byte) (value int64, rest []byte) {
	value, size := binary.Varint(data)
	if size <= 0 {
		return 0, nil
	}
	return value, data[size:]
}

func varint(data []byte) (int32, []byte) {
	if len(data) > 0 && data[0] < 0x80 { // most take one byte, whose lowest bit is the sign
		return int32(data[0]>>1) ^ -int32(data[0]&1), data[1:]
	}
	value, rest := varlong(data)
	if len(data)-len(rest) > binary.MaxVarintLen32 || value != int64(int32(value)) {
		return 0, nil
	}
	return int32(value), rest
}

// field reads a length and that many bytes. A negative length is null.
func field(data []byte) (value, rest []byte) {
	length, rest := varint(data)
	switch {
	case length < 0:
		return nil, rest
	case int(length) > len(rest):
		return nil, nil
	}
	return rest[:length:length], rest[length:]
}
