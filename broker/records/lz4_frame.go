package records

import (
	"encoding/binary"
	"errors"
)

// The lz4 library reads all that the format allows. Kafka's Java client reads less: one
// frame, of blocks that each stand alone. Anything else would stop a Java consumer at
// that offset for good. So a producer's frame is held to Java's rules here, and the
// checksums and the contents are left to the library.
//
//	magic (4)  flags (1)  block size (1)  [content size (8)]  checksum (1)
//	length (4)  block  [checksum (4)]       any number of times
//	0 (4)  [checksum (4)]
//
// In Kafka: Lz4BlockInputStream.

const (
	lz4Magic = 0x184d2204

	lz4Independent     = 1 << 5
	lz4BlockChecksums  = 1 << 4
	lz4ContentSize     = 1 << 3
	lz4ContentChecksum = 1 << 2
	lz4Dictionary      = 1 << 0

	lz4NotCompressed = 1 << 31 // in a block's length
)

var (
	errLZ4CutShort = errors.New("the lz4 frame is cut short")
	errLZ4Empty    = errors.New("the lz4 frame has an empty block, which a decoder may take for its end")
	errLZ4BlockEnd = errors.New("an lz4 block has a match too near its end")
)

func checkLZ4Frame(frame []byte) error {
	const shortestHeader = 7
	if len(frame) < shortestHeader || binary.LittleEndian.Uint32(frame) != lz4Magic {
		return errors.New("the records do not begin with a standard lz4 frame")
	}
	flags := frame[4]
	if flags&lz4Independent == 0 || flags&lz4Dictionary != 0 {
		return errors.New("the lz4 blocks must be independent: not linked, and with no dictionary")
	}
	ifSet := func(flag byte, size int) int {
		if flags&flag == 0 {
			return 0
		}
		return size
	}
	largestBlock := 1 << (8 + 2*(frame[5]>>4&7))
	at := shortestHeader + ifSet(lz4ContentSize, 8)
	for at+4 <= len(frame) {
		length := binary.LittleEndian.Uint32(frame[at:])
		at += 4
		size := int(length &^ lz4NotCompressed)
		switch {
		case length == 0 && at+ifSet(lz4ContentChecksum, 4) < len(frame):
			return errors.New("the records must be one lz4 frame, with nothing after it")
		case length == 0:
			return nil
		case size == 0:
			return errLZ4Empty
		case size > len(frame)-at:
			return errLZ4CutShort
		case length&lz4NotCompressed == 0:
			if err := checkLZ4Block(frame[at:at+size], largestBlock); err != nil {
				return err
			}
		}
		at += size + ifSet(lz4BlockChecksums, 4)
	}
	return errLZ4CutShort
}

// checkLZ4Block walks a block's sequences, each some literal bytes and then a match.
// Java's decoder copies several bytes at a time, and so needs the room that the format
// promises it: five literals at the end, and no match in the last 12 bytes of its buffer.
func checkLZ4Block(block []byte, largest int) error {
	const lastLiterals, lastMatch, shortestMatch, offsetSize = 5, 12, 4, 2
	plainSize := 0
	for at := 0; at < len(block); {
		token := block[at]
		var literals, match int
		literals, at = lz4Length(block, at+1, token>>4)
		at += literals
		switch {
		case at >= len(block) && plainSize+literals == 0:
			return errLZ4Empty
		case at >= len(block) && (plainSize == 0 || literals >= lastLiterals):
			return nil
		case plainSize+literals > largest-lastMatch:
			return errLZ4BlockEnd
		}
		match, at = lz4Length(block, at+offsetSize, token&15)
		plainSize += literals + shortestMatch + match
	}
	return errLZ4BlockEnd
}

// lz4Length finishes a length that begins in half of a token. After 15, more bytes are
// added to it until one is under 255.
func lz4Length(block []byte, at int, half byte) (length, next int) {
	length = int(half)
	for more := half == 15; more && at < len(block); at++ {
		length += int(block[at])
		more = block[at] == 255
	}
	return length, at
}
