package protocol

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/snappy/xerial"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/tests/harness"
)

var codecs = map[string]kgo.CompressionCodec{
	"none": kgo.NoCompression(), "gzip": kgo.GzipCompression(), "snappy": kgo.SnappyCompression(),
	"lz4": kgo.Lz4Compression(), "zstd": kgo.ZstdCompression(),
}

func compressed(t *testing.T, batch harness.Batch, codec string) harness.Batch {
	t.Helper()
	compressor, err := kgo.DefaultCompressor(codecs[codec])
	require.NoError(t, err)
	if compressor != nil {
		records, kind := compressor.Compress(new(bytes.Buffer), batch.Records)
		batch.Records, batch.Attributes = records, batch.Attributes|int16(kind)
	}
	return batch
}

// storedBatch returns the header of the batch that holds an offset.
func storedBatch(c *harness.Conn, topic string, offset int64) kmsg.RecordBatch {
	c.T.Helper()
	var batch kmsg.RecordBatch
	require.NoError(c.T, batch.ReadFrom(c.Fetch(topic, offset).RecordBatches))
	return batch
}

func TestEveryCodecIsStoredAsItCame(t *testing.T) {
	c := connect(t)
	batches := map[string]harness.Batch{}
	for codec := range codecs {
		batches[codec] = compressed(t, harness.NewBatch("a", "b"), codec)
	}
	framed := harness.NewBatch("a", "b")
	framed.Records, framed.Attributes = xerial.Encode(nil, framed.Records), int16(kgo.CodecSnappy)
	batches["snappy as Java frames it"] = framed

	topic := c.Topic(1)
	for name, batch := range batches {
		produced := c.Produce(topic, batch)
		harness.OK(t, produced.ErrorCode, name)
		assert.Equal(t, batch.Records, storedBatch(c, topic, produced.BaseOffset).Records, name)
		assert.Equal(t, []string{"a", "b"}, harness.Values(harness.Records(t, c.Fetch(topic, produced.BaseOffset))), name)
	}
}

func TestATopicsCodecReplacesTheProducers(t *testing.T) {
	c := connect(t)
	for setting, want := range map[string]kgo.CompressionCodecType{
		"uncompressed": kgo.CodecNone, "gzip": kgo.CodecGzip, "snappy": kgo.CodecSnappy, "lz4": kgo.CodecLz4, "zstd": kgo.CodecZstd,
	} {
		topic := c.Topic(1, "compression.type="+setting)
		for codec := range codecs {
			produced := c.Produce(topic, compressed(t, harness.NewBatch("a", "b"), codec))
			harness.OK(t, produced.ErrorCode)
			assert.EqualValues(t, want, storedBatch(c, topic, produced.BaseOffset).Attributes, "%s to %s", codec, setting)
			assert.Equal(t, []string{"a", "b"}, harness.Values(harness.Records(t, c.Fetch(topic, produced.BaseOffset))))
		}
	}
}

func TestZstdNeedsProduceVersionSeven(t *testing.T) {
	c := connect(t)
	request := harness.Produce(c.Topic(1), 0, compressed(t, harness.NewBatch("a"), "zstd").Bytes())
	harness.Code(t, kerr.UnsupportedCompressionType, harness.Ask(c, 6, request).Topics[0].Partitions[0].ErrorCode)
	harness.Code(t, nil, harness.Ask(c, 7, request).Topics[0].Partitions[0].ErrorCode)
}

// sarama sends a leader epoch of its own, and no max timestamp.
func TestTheBrokerSetsABatchsEpochAndMaxTimestamp(t *testing.T) {
	c := connect(t)
	topic := c.Topic(1)
	now := time.Now().UnixMilli()
	for codec := range codecs {
		batch := harness.BatchOf(now, kmsg.Record{TimestampDelta64: 9}, kmsg.Record{OffsetDelta: 1, TimestampDelta64: 4})
		batch.PartitionLeaderEpoch, batch.MaxTimestamp = 42, -1
		produced := c.Produce(topic, compressed(t, batch, codec))
		harness.OK(t, produced.ErrorCode, codec)

		stored := storedBatch(c, topic, produced.BaseOffset)
		assert.Zero(t, stored.PartitionLeaderEpoch, codec)
		assert.Equal(t, now+9, stored.MaxTimestamp, codec)
	}
	assert.Len(t, c.ReadAll(topic, 0), 2*len(codecs), "the checksums are right")
}

func TestLogAppendTimeReplacesTheProducersClock(t *testing.T) {
	c := connect(t)
	topic := c.Topic(1, "message.timestamp.type=LogAppendTime")
	before := time.Now().UnixMilli()
	produced := c.Produce(topic, harness.BatchOf(1000, kmsg.Record{}))
	assert.GreaterOrEqual(t, produced.LogAppendTime, before)
	assert.Equal(t, produced.LogAppendTime, c.ReadAll(topic, 0)[0].Timestamp.UnixMilli())
}

func TestKeysHeadersAndNullsComeBackAsTheyWent(t *testing.T) {
	c := connect(t)
	topic := c.Topic(1)
	harness.OK(t, c.Produce(topic, harness.BatchOf(time.Now().UnixMilli(),
		kmsg.Record{Key: []byte("키"), Headers: []kmsg.Header{{Key: "h", Value: []byte("v")}, {Key: "h"}}},
		kmsg.Record{OffsetDelta: 1, Value: []byte{}},
	)).ErrorCode)
	records := c.ReadAll(topic, 0)
	assert.Equal(t, "키", string(records[0].Key))
	assert.Nil(t, records[0].Value)
	assert.Equal(t, []kgo.RecordHeader{{Key: "h", Value: []byte("v")}, {Key: "h"}}, records[0].Headers)
	assert.Nil(t, records[1].Key)
	assert.Equal(t, []byte{}, records[1].Value)
}

func TestABadBatchIsRefusedAndChangesNothing(t *testing.T) {
	c := connect(t)
	topic := c.Topic(1, "max.message.bytes=1000")
	good := harness.NewBatch("a", "b").Bytes()
	with := func(change func(*harness.Batch)) []byte {
		batch := harness.NewBatch("a", "b")
		change(&batch)
		return batch.Bytes()
	}
	flipped := slices.Clone(good)
	flipped[len(flipped)-2] ^= 1
	tomorrow := time.Now().Add(24 * time.Hour).UnixMilli()

	for name, test := range map[string]struct {
		records []byte
		want    *kerr.Error
	}{
		"a flipped bit":           {flipped, kerr.CorruptMessage},
		"no bytes":                {[]byte{}, kerr.InvalidRecord},
		"cut short":               {good[:len(good)-3], kerr.InvalidRecord},
		"two batches":             {slices.Concat(good, good), kerr.InvalidRecord},
		"a length below a header": {slices.Concat(good[:8], []byte{0, 0, 0, 1}, good[12:]), kerr.CorruptMessage},
		"an old format":           {with(func(b *harness.Batch) { b.Magic = 1 }), kerr.InvalidRecord},
		"an unknown format":       {with(func(b *harness.Batch) { b.Magic = 3 }), kerr.CorruptMessage},
		"a first offset":          {with(func(b *harness.Batch) { b.FirstOffset = 5 }), kerr.InvalidRecord},
		"no records":              {harness.NewBatch().Bytes(), kerr.InvalidRecord},
		"a wrong last offset":     {with(func(b *harness.Batch) { b.LastOffsetDelta = 5 }), kerr.InvalidRecord},
		"too few records":         {with(func(b *harness.Batch) { b.NumRecords, b.LastOffsetDelta = 3, 2 }), kerr.InvalidRecord},
		"too many records":        {with(func(b *harness.Batch) { b.NumRecords, b.LastOffsetDelta = 1, 0 }), kerr.InvalidRecord},
		"a control batch":         {with(func(b *harness.Batch) { b.Attributes = 0x20 }), kerr.InvalidRecord},
		"a negative sequence":     {with(func(b *harness.Batch) { *b = b.From(7, 0, -1) }), kerr.InvalidRecord},
		"a time in the future":    {harness.BatchOf(tomorrow, kmsg.Record{}).Bytes(), kerr.InvalidTimestamp},
		"over max.message.bytes":  {harness.NewBatch(strings.Repeat("a", 1000)).Bytes(), kerr.MessageTooLarge},
	} {
		produced := harness.Ask(c, harness.ProduceVersion, harness.Produce(topic, 0, test.records)).Topics[0].Partitions[0]
		harness.Code(t, test.want, produced.ErrorCode, name)
		assert.EqualValues(t, -1, produced.BaseOffset, name)
	}

	// Apache Kafka has no code of its own for these, and says UNKNOWN_SERVER_ERROR.
	for codec := range int16(7) {
		produced := harness.Ask(c, harness.ProduceVersion, harness.Produce(topic, 0, with(func(b *harness.Batch) { b.Attributes = codec + 1 })))
		assert.NotZero(t, produced.Topics[0].Partitions[0].ErrorCode, "plain records that claim codec %d", codec+1)
	}
	assert.Zero(t, c.Append(topic, "first"))
}

func TestACompactedTopicNamesTheRecordWithoutAKey(t *testing.T) {
	c := connect(t)
	topic := c.Topic(1, "cleanup.policy=compact")
	produced := c.Produce(topic, harness.BatchOf(time.Now().UnixMilli(), kmsg.Record{Key: []byte("k")}, kmsg.Record{OffsetDelta: 1}))
	harness.Code(t, kerr.InvalidRecord, produced.ErrorCode)
	require.Len(t, produced.ErrorRecords, 1)
	assert.EqualValues(t, 1, produced.ErrorRecords[0].RelativeOffset)
	assert.Zero(t, c.Offset(topic, harness.Latest))
}
