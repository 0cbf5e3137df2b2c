package wire

import (
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// describeRequest follows a Produce request with one record.
func describeRequest(f *fields) {
	f.number("size", 4)
	f.number("api_key", 2)
	f.number("api_version", 2)
	f.number("correlation_id", 4)
	f.text("client_id")
	f.text("transactional_id")
	f.number("acks", 2)
	f.number("timeout_ms", 4)
	f.list("topics")
	f.text("name")
	f.list("partitions")
	f.number("index", 4)
	f.list("batch_bytes")
	f.number("base_offset", 8)
	f.number("length", 4)
	f.number("leader_epoch", 4)
	f.number("magic", 1)
	f.row("crc", 4, fmt.Sprint(uint32(f.peek(4))))
	f.number("attributes", 2)
	f.number("last_offset_delta", 4)
	f.number("base_timestamp", 8)
	f.number("max_timestamp", 8)
	f.number("producer_id", 8)
	f.number("producer_epoch", 2)
	f.number("base_sequence", 4)
	f.list("records")
	f.varint("length")
	f.number("attributes", 1)
	f.varint("timestamp_delta")
	f.varint("offset_delta")
	f.varintText("key")
	f.varintText("value")
	f.varint("headers")
}

// describeResponse follows the answer to it.
func describeResponse(f *fields) {
	f.number("size", 4)
	f.number("correlation_id", 4)
	f.list("topics")
	f.text("name")
	f.list("partitions")
	f.number("index", 4)
	f.number("error_code", 2)
	f.number("base_offset", 8)
	f.number("log_append_time", 8)
	f.number("log_start_offset", 8)
	f.number("record_errors", 4)
	f.text("error_message")
	f.depth = 0
	f.number("throttle_time_ms", 4)
}

// fields prints a frame, one field to a row.
type fields struct {
	out   io.Writer
	rest  []byte
	depth int
}

func (f *fields) row(name string, size int, value string) {
	size = min(size, len(f.rest))
	meaning := strings.Repeat("  ", f.depth) + name + " = " + value
	for chunk := range slices.Chunk(f.rest[:size], 8) {
		fmt.Fprintln(f.out, strings.TrimRight(fmt.Sprintf("  %-25s %s", fmt.Sprintf("% x", chunk), meaning), " "))
		meaning = ""
	}
	f.rest = f.rest[size:]
}

// peek reads a signed big-endian number.
func (f *fields) peek(size int) int64 {
	var padded [8]byte
	copy(padded[:size], f.rest)
	return int64(binary.BigEndian.Uint64(padded[:])) >> (64 - 8*size)
}

func (f *fields) number(name string, size int) { f.row(name, size, fmt.Sprint(f.peek(size))) }

func (f *fields) list(name string) {
	f.number(name, 4)
	f.depth++
}

func (f *fields) varint(name string) {
	value, size := binary.Varint(f.rest)
	f.row(name, max(size, 0), fmt.Sprint(value))
}

func (f *fields) text(name string) { f.sized(name, f.peek(2), 2) }

func (f *fields) varintText(name string) {
	length, size := binary.Varint(f.rest)
	f.sized(name, length, max(size, 0))
}

func (f *fields) sized(name string, length int64, prefix int) {
	if length < 0 {
		f.row(name, prefix, "null")
		return
	}
	end := min(prefix+int(length), len(f.rest))
	f.row(name, end, strconv.Quote(string(f.rest[min(prefix, end):end])))
}
