package records

import "time"

// Batch is records as a producer sent them. The same bytes lie on disk and go
// out to consumers, so the broker reads the fields where they are: a Batch is only
// a slice of bytes, with a method such as BaseOffset for each field.
//
//	 0  base offset     8 ┐ outside the checksum, so that the broker
//	 8  length          4 │ can stamp the first and the third without
//	12  leader epoch    4 ┘ a pass over the records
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

// Stamp gives a batch its place in a log. Each record holds only its distance from
// the base offset, so this one write numbers all of them, compressed or not.
//
// In Kafka: LogValidator.validateMessagesAndAssignOffsets.
func (b Batch) Stamp(baseOffset int64, leaderEpoch int32) {
	b.setInt64(baseOffsetAt, baseOffset)
	b.setInt32(leaderEpochAt, leaderEpoch)
}

// StampAppendTime puts the broker's clock in place of the producer's, if the topic
// asks for that, and returns the time. Otherwise it returns -1.
func (b Batch) StampAppendTime(now time.Time) int64 {
	if !b.Is(LogAppendTime) {
		return none
	}
	b.setInt64(maxTimestampAt, now.UnixMilli())
	b.seal() // the checksum covers that field
	return now.UnixMilli()
}

// Record is one message. Inside a batch it is stored as
//
//	length, attributes, timestamp delta, offset delta, key, value, headers
//
// with varints for the numbers. The deltas count from the batch's base, which is
// why the broker can give out offsets without compressing a batch again.
type Record struct {
	Offset    int64
	Timestamp int64 // milliseconds since 1970
	// A nil Key is no key, and a nil Value is a tombstone. Empty is neither.
	Key, Value []byte

	headers []byte // still encoded, with their count in front
}
