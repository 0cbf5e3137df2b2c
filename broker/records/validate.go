package records

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/config"
	"glassbroker/broker/metadata"
	"glassbroker/broker/wire"
)

// Validate checks what a producer sent, and returns the batch to append.
//
// This is the last chance to refuse it: a broken batch in the log would stop
// every consumer that reaches it. It is also the costly half of a write, so it
// takes no lock. Normally the result is the request's own bytes, changed in
// place; only a topic that forces another codec pays for a copy.
//
// In Kafka: UnifiedLog.analyzeAndValidateRecords and LogValidator. Lab 6.
func Validate(records []byte, tp metadata.TopicPartition, settings *config.Topic) (Batch, error) {
	batch, err := checkEnvelope(records, settings)
	if err != nil {
		return nil, err
	}
	if err := checkCompressed(batch, settings); err != nil {
		return nil, err
	}
	maxTimestamp, numbered, err := checkRecords(batch, tp, settings, time.Now().UnixMilli())
	if err != nil {
		return nil, err
	}

	codec, flags := batch.Codec(), batch.Flags()&Transactional
	if forced := slices.Index(codecNames, settings.Compression); forced >= 0 {
		codec = Codec(forced)
	}
	if settings.LogAppendTime {
		flags |= LogAppendTime
	}
	if codec != batch.Codec() || !numbered {
		batch = reencode(batch, codec, codec.levelFor(settings), flags)
		return batch, checkSize(batch, settings)
	}
	// Some clients leave the max timestamp out, and retention depends on it.
	if attributes := flags | Attributes(codec); batch.attributes() != attributes || batch.MaxTimestamp() != maxTimestamp {
		batch.setInt16(attributesAt, int16(attributes))
		batch.setInt64(maxTimestampAt, maxTimestamp)
		batch.seal()
	}
	return batch, nil
}

// checkEnvelope checks all that can be seen without opening the records.
func checkEnvelope(records []byte, settings *config.Topic) (Batch, error) {
	batch := Batch(records)
	switch {
	case len(batch) <= magicAt || batch.Size() > int64(len(batch)):
		return nil, invalid("the request holds no whole record batch")
	case batch[magicAt] < magic:
		return nil, invalid("message format %d is too old: only record batches of format 2 are accepted", batch[magicAt])
	case batch[magicAt] > magic || batch.Size() < HeaderSize:
		return nil, wire.Errorf(kerr.CorruptMessage, "the records do not begin with a batch header")
	}
	batch, after := batch[:batch.Size()], batch[batch.Size():]
	if err := checkSize(batch, settings); err != nil {
		return nil, err
	}
	switch {
	case after.CheckHeader(int64(len(after))) == nil:
		return nil, invalid("a request may hold only one record batch for each partition")
	case batch.BaseOffset() != 0:
		return nil, invalid("the batch's base offset is %d and should be 0: the broker gives out the offsets", batch.BaseOffset())
	case !batch.Intact():
		return nil, wire.Errorf(kerr.CorruptMessage, "%v", ErrChecksum)
	case batch.Count() <= 0 || batch.Count()-1 != batch.LastOffsetDelta():
		return nil, invalid("the batch counts %d records, and its last offset delta is %d", batch.Count(), batch.LastOffsetDelta())
	case batch.Is(Control):
		return nil, invalid("clients may not write control records")
	case batch.Is(Transactional) && batch.ProducerID() <= none:
		return nil, invalid("a transactional batch needs a producer id")
	case batch.ProducerID() > none && batch.int32At(baseSequenceAt) < 0:
		return nil, invalid("producer %d sent a negative sequence number", batch.ProducerID())
	case batch.Is(LogAppendTime):
		return nil, wire.Errorf(kerr.InvalidTimestamp, "only the broker may set the timestamp type to LogAppendTime")
	}
	return batch, nil
}

func checkSize(batch Batch, settings *config.Topic) error {
	switch {
	case len(batch) > settings.MaxMessageBytes:
		return wire.Errorf(kerr.MessageTooLarge, "the batch has %d bytes, and max.message.bytes is %d", len(batch), settings.MaxMessageBytes)
	case batch.Size() > settings.SegmentBytes:
		return wire.Errorf(kerr.RecordListTooLarge, "the batch has %d bytes, and segment.bytes is %d", len(batch), settings.SegmentBytes)
	}
	return nil
}

// BadRecords refuses a batch and names the records at fault, so that a producer
// can tell them from the good ones that were refused with them.
type BadRecords struct {
	Records []kmsg.ProduceResponseTopicPartitionErrorRecord
	first   error
}

func (b *BadRecords) Error() string { return b.first.Error() }
func (b *BadRecords) Unwrap() error { return b.first }

func (b *BadRecords) add(index int32, err error) {
	b.first = cmp.Or(b.first, err)
	b.Records = append(b.Records, kmsg.ProduceResponseTopicPartitionErrorRecord{RelativeOffset: index, ErrorMessage: wire.Message(err)})
}

// maxBadRecords keeps the answer to a batch of a million bad records small.
const maxBadRecords = 2000

// checkRecords is the one pass over the records, and allocates nothing for them.
// numbered says that their offset deltas run 0, 1, 2 as they should.
func checkRecords(batch Batch, tp metadata.TopicPartition, settings *config.Topic, now int64) (maxTimestamp int64, numbered bool, _ error) {
	earliest := now - settings.TimestampBeforeMaxMs
	latest := now + min(settings.TimestampAfterMaxMs, math.MaxInt64-now)
	maxTimestamp, numbered = none, true
	var bad BadRecords
	index := int32(0)
	for record, err := range batch.Records() {
		switch {
		case err == errExpandsTooFar: //nolint:errorlint // never wrapped, and asked for every record
			return 0, false, wire.Errorf(kerr.MessageTooLarge, "%v", err)
		case err != nil:
			return 0, false, invalid("the records cannot be read: %v", err)
		case len(bad.Records) == maxBadRecords:
		case settings.Compact && record.Key == nil:
			bad.add(index, invalid("Compacted topic cannot accept message without key in topic partition %v", tp))
		case !settings.LogAppendTime && record.Timestamp != none && (record.Timestamp < earliest || record.Timestamp > latest):
			bad.add(index, wire.Errorf(kerr.InvalidTimestamp, "Timestamp %d of message with offset %d is out of range. The timestamp should be within "+
				"[%d, %d] (message.timestamp.before.max.ms and message.timestamp.after.max.ms)", record.Timestamp, index, earliest, latest))
		}
		maxTimestamp = max(maxTimestamp, record.Timestamp)
		numbered = numbered && record.Offset == int64(index)
		index++
	}
	if bad.first != nil {
		return 0, false, new(bad)
	}
	return maxTimestamp, numbered, nil
}

// reencode rebuilds a batch that checkRecords has passed.
func reencode(batch Batch, codec Codec, level int, flags Attributes) Batch {
	rebuilt := NewBuilder(batch, batch.BaseTimestamp())
	rebuilt.level = level
	for record := range batch.Records() {
		record.Offset = int64(rebuilt.header.Count())
		rebuilt.Add(record)
	}
	return rebuilt.Build(codec, flags)
}

func invalid(format string, arguments ...any) error {
	return wire.Errorf(kerr.InvalidRecord, format, arguments...)
}
