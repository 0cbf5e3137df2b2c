package consumer

import (
	"bytes"
	"fmt"

	"github.com/twmb/franz-go/pkg/kbin"

	"glassbroker/broker/metadata"
	"glassbroker/broker/offsets"
	"glassbroker/broker/records"
)

// kmsg has no types for these records, so they are laid out here. Every value has version 0.

func hasName(kind offsets.Kind) bool { return kind != GroupKind && kind != TargetEpochKind }

// encode makes a tombstone of a nil value.
func encode(key Key, value Value) records.Record {
	record := records.Record{Key: kbin.AppendString(kbin.AppendInt16(nil, int16(key.Kind)), key.Group)}
	if hasName(key.Kind) {
		record.Key = kbin.AppendString(record.Key, key.Name)
	}
	if value != nil {
		c := &codec{out: kbin.AppendInt16(nil, 0)}
		value.fields(c)
		record.Value = c.out
	}
	return record
}

// Writes reports whether a kind of record is one of this protocol's.
func Writes(kind offsets.Kind) bool { return newValue(kind) != nil }

// Decode reads a record of such a kind. The value of a tombstone is nil.
func Decode(keyBytes, valueBytes []byte) (key Key, value Value, err error) {
	in := &kbin.Reader{Src: keyBytes}
	key.Kind = offsets.Kind(in.Int16())
	key.Group = in.String()
	if hasName(key.Kind) {
		key.Name = in.String()
	}
	if in.Ok() && valueBytes != nil {
		in = &kbin.Reader{Src: valueBytes}
		version := in.Int16()
		if version != 0 {
			return key, nil, fmt.Errorf("a record of kind %d in %s has version %d, and only 0 is known", key.Kind, metadata.OffsetsTopic, version)
		}
		value = newValue(key.Kind)
		value.fields(&codec{in: in})
	}
	if !in.Ok() {
		return key, nil, fmt.Errorf("a record of kind %d in %s is cut short", key.Kind, metadata.OffsetsTopic)
	}
	return key, value, nil
}

// codec either reads fields or writes them, so that each layout is given only once.
type codec struct {
	in  *kbin.Reader // nil when writing
	out []byte
}

func field[T any](c *codec, value *T, read func(*kbin.Reader) T, write func([]byte, T) []byte) {
	if c.in != nil {
		*value = read(c.in)
	} else {
		c.out = write(c.out, *value)
	}
}

func (c *codec) int8(v *int8)     { field(c, v, (*kbin.Reader).Int8, kbin.AppendInt8) }
func (c *codec) int32(v *int32)   { field(c, v, (*kbin.Reader).Int32, kbin.AppendInt32) }
func (c *codec) int64(v *int64)   { field(c, v, (*kbin.Reader).Int64, kbin.AppendInt64) }
func (c *codec) varint(v *uint32) { field(c, v, (*kbin.Reader).Uvarint, kbin.AppendUvarint) }
func (c *codec) text(v *string)   { field(c, v, (*kbin.Reader).CompactString, kbin.AppendCompactString) }

func (c *codec) uuid(v *metadata.UUID) {
	field(c, (*[16]byte)(v), (*kbin.Reader).Uuid, kbin.AppendUuid)
}

func (c *codec) nullableText(v **string) {
	field(c, v, (*kbin.Reader).CompactNullableString, kbin.AppendCompactNullableString)
}

func (c *codec) bytes(v *[]byte) {
	field(c, v, func(in *kbin.Reader) []byte { return bytes.Clone(in.CompactBytes()) }, kbin.AppendCompactBytes)
}

func array[T any](c *codec, items *[]T, item func(*T)) {
	if c.in != nil {
		*items = make([]T, max(c.in.CompactArrayLen(), 0))
	} else {
		c.out = kbin.AppendCompactArrayLen(c.out, len(*items))
	}
	for i := range *items {
		item(&(*items)[i])
	}
}

func nullable[T any](c *codec, value **T, fields func(*T)) {
	var present uint32
	if *value != nil {
		present = 1
	}
	c.varint(&present)
	if present == 0 {
		return
	}
	if c.in != nil {
		*value = new(T)
	}
	fields(*value)
}

// tag ends a structure with its optional fields, of which these records have at most one, number 0.
func (c *codec) tag(present bool, value func(*codec)) {
	if c.in != nil {
		c.readTags(value)
		return
	}
	if !present {
		c.out = append(c.out, 0)
		return
	}
	inner := &codec{}
	value(inner)
	c.out = append(c.out, 1, 0) // one field, and its number
	c.out = kbin.AppendUvarint(c.out, uint32(len(inner.out)))
	c.out = append(c.out, inner.out...)
}

func (c *codec) readTags(value func(*codec)) {
	for count := c.in.Uvarint(); count > 0 && c.in.Ok(); count-- {
		number := c.in.Uvarint()
		size := int(c.in.Uvarint())
		if number == 0 && value != nil {
			value(c)
		} else {
			c.in.Span(size)
		}
	}
}

func (c *codec) noTag() { c.tag(false, nil) }
