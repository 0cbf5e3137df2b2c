package records

import (
	"bytes"
	"slices"
	"testing"
	"time"

	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/config"
)

func (b Batch) changed(change func(Batch)) Batch {
	change(b)
	b.seal()
	return b
}

func (b Batch) withPayload(codec Codec, payload []byte) Batch {
	return append(b[:HeaderSize:HeaderSize], payload...).changed(func(b Batch) { b.setInt16(attributesAt, int16(codec)) })
}

func TestBadBatchesGetKafkasErrors(t *testing.T) {
	f := newTopic(func(settings *config.Topic) { settings.Compact, settings.SegmentBytes = true, 100_000 })
	good := func() Batch { return batchOf("a=1", "b=2") }
	flagged := func(flag Attributes) Batch {
		return good().changed(func(b Batch) { b.setInt16(attributesAt, int16(flag)) })
	}
	sized := func(size int) Batch { return NewBatch([]Record{{Key: []byte("k"), Value: make([]byte, size)}}, noon) }
	for name, c := range map[string]struct {
		records []byte
		want    error
	}{
		"nothing":           {nil, kerr.InvalidRecord},
		"half a batch":      {good()[:70], kerr.InvalidRecord},
		"two batches":       {slices.Concat(good(), good()), kerr.InvalidRecord},
		"format 1":          {good().changed(func(b Batch) { b[magicAt] = 1 }), kerr.InvalidRecord},
		"format 3":          {good().changed(func(b Batch) { b[magicAt] = 3 }), kerr.CorruptMessage},
		"a flipped bit":     {good().flipped(70), kerr.CorruptMessage},
		"a base offset":     {good().changed(func(b Batch) { b.setInt64(baseOffsetAt, 5) }), kerr.InvalidRecord},
		"no records":        {NewBatch(nil, noon), kerr.InvalidRecord},
		"a wrong count":     {good().changed(func(b Batch) { b.setInt32(countAt, 3) }), kerr.InvalidRecord},
		"a missing record":  {good().withPayload(Uncompressed, batchOf("a=1")[HeaderSize:]), kerr.InvalidRecord},
		"an extra record":   {batchOf("a=1").withPayload(Uncompressed, good()[HeaderSize:]), kerr.InvalidRecord},
		"control":           {flagged(Control), kerr.InvalidRecord},
		"transactional":     {flagged(Transactional), kerr.InvalidRecord},
		"log append time":   {flagged(LogAppendTime), kerr.InvalidTimestamp},
		"codec 5":           {flagged(5), kerr.InvalidRecord},
		"not gzip":          {flagged(Attributes(Gzip)), kerr.InvalidRecord},
		"negative sequence": {good().sentBy(7, 0, -1), kerr.InvalidRecord},
		"no key":            {NewBatch([]Record{{Value: []byte("v")}}, noon), kerr.InvalidRecord},
		"from tomorrow":     {NewBatch([]Record{{Key: []byte("k")}}, time.Now().Add(24*time.Hour)), kerr.InvalidTimestamp},
		"over the maximum":  {sized(1 << 20), kerr.MessageTooLarge},
		"over a segment":    {sized(100_000), kerr.RecordListTooLarge},
	} {
		_, err := f.Validate(c.records)
		assert.ErrorIs(t, err, c.want, name)
	}
}

// franz-go reads the result, so that our encoder is not judged by our decoder.
func TestEveryCodecCanBeForcedOnEveryOther(t *testing.T) {
	f := newTopic()
	record := Record{Key: []byte{}, Value: bytes.Repeat([]byte("glass"), 20_000), headers: appendField(appendField([]byte{2}, []byte("h")), nil)}
	for source := range codecNames {
		for target, name := range append(slices.Clone(codecNames), "producer") {
			f.settings.Compression = name
			batch, err := f.Validate(reencode(NewBatch([]Record{record, {}}, noon), Codec(source), usualLevel, 0).sentBy(7, 1, 3))
			require.NoError(t, err)
			if name == "producer" {
				target = source
			}
			assert.Equal(t, Codec(target), batch.Codec())

			read, _ := kgo.ProcessFetchPartition(kgo.ProcessFetchPartitionOpts{}, &kmsg.FetchResponseTopicPartition{RecordBatches: batch}, kgo.DefaultDecompressor(), nil)
			require.NoError(t, read.Err)
			require.Len(t, read.Records, 2)
			first, second := read.Records[0], read.Records[1]
			assert.Equal(t, []any{[]byte{}, record.Value, []kgo.RecordHeader{{Key: "h"}}, int64(7)}, []any{first.Key, first.Value, first.Headers, first.ProducerID})
			assert.Equal(t, []any{[]byte(nil), []byte(nil), noon}, []any{second.Key, second.Value, second.Timestamp.UTC()})
		}
	}
}

func TestEveryLevelWritesWhatAProducerCouldSend(t *testing.T) {
	f := newTopic()
	for codec, levels := range map[Codec][]int{Gzip: {-1, 1, 9}, LZ4: {1, 8, 9, 10, 17}, Zstd: {-131072, 0, 3, 6, 22}} {
		for _, level := range levels {
			forcing := newTopic(func(settings *config.Topic) {
				settings.Compression = codecNames[codec]
				settings.GzipLevel, settings.LZ4Level, settings.ZstdLevel = level, level, level
			})
			batch, err := forcing.Validate(hundredByteRecords(1000))
			require.NoError(t, err)
			assert.Equal(t, codec, batch.Codec())
			_, err = f.Validate(batch)
			assert.NoError(t, err, "%s at %d", codecNames[codec], level)
		}
	}
}

func TestOtherClientsFramingsAreRead(t *testing.T) {
	f := newTopic()
	plain := batchOf("a=1")[HeaderSize:]
	// At its highest level, Java's zstd asks for a 128 MB window however little it writes.
	wideWindow := slices.Concat([]byte{0x28, 0xb5, 0x2f, 0xfd, 0, 17 << 3, byte(len(plain)<<3 | 1), 0, 0}, plain)
	var pairs []string
	for _, batch := range []Batch{batchOf("a=1").withPayload(Snappy, snappy.Encode(nil, plain)), batchOf("a=1").withPayload(Zstd, wideWindow)} {
		valid, err := f.Validate(batch)
		require.NoError(t, err)
		for record, err := range valid.Records() {
			require.NoError(t, err)
			pairs = append(pairs, string(record.Key)+"="+string(record.Value))
		}
	}
	assert.Equal(t, []string{"a=1", "a=1"}, pairs)
}

func TestABatchMayNotExpandPastTheLimit(t *testing.T) {
	f := newTopic(func(settings *config.Topic) { settings.MaxMessageBytes = 8 << 20 })
	zeros := make([]byte, MaxDecompressedBytes+1)
	var undeclared bytes.Buffer
	stream, _ := zstd.NewWriter(&undeclared)
	_, _ = stream.Write(zeros)
	require.NoError(t, stream.Close())
	bombs := []Batch{batchOf("a=1").withPayload(Zstd, undeclared.Bytes())}
	for codec := Gzip; codec <= Zstd; codec++ {
		bombs = append(bombs, batchOf("a=1").withPayload(codec, codec.compress(zeros, usualLevel)))
	}
	for _, bomb := range bombs {
		_, err := f.Validate(bomb)
		assert.ErrorIs(t, err, kerr.MessageTooLarge)
		assert.ErrorContains(t, err, "expands to more than")
	}
}

func TestTheBrokerSetsWhatAProducerMayGetWrong(t *testing.T) {
	f := newTopic()
	misnumbered := NewBuilder(batchOf("a=1", "b=2"), noon.UnixMilli())
	misnumbered.Add(Record{Offset: 9, Timestamp: noon.UnixMilli()})
	misnumbered.Add(Record{Offset: 9, Timestamp: noon.UnixMilli()})
	noMaximum := batchOf("a=1", "b=2").changed(func(b Batch) { b.setInt64(maxTimestampAt, none) })
	for _, sent := range []Batch{misnumbered.Build(Gzip, 0), noMaximum} {
		batch, err := f.Validate(sent)
		require.NoError(t, err)
		assert.True(t, batch.Intact())
		assert.Equal(t, noon.UnixMilli(), batch.MaxTimestamp())
		var offsets []int64
		for record := range batch.Records() {
			offsets = append(offsets, record.Offset)
		}
		assert.Equal(t, []int64{0, 1}, offsets)
	}
}

func hundredByteRecords(count int) Batch {
	return NewBatch(slices.Repeat([]Record{{Value: make([]byte, 100)}}, count), noon)
}

func TestValidationAllocatesNothingForARecord(t *testing.T) {
	f := newTopic()
	batch := hundredByteRecords(1000)
	assert.Less(t, testing.AllocsPerRun(20, func() { _, _ = f.Validate(batch) }), 10.0)
}

func BenchmarkValidate(b *testing.B) {
	f := newTopic()
	for codec, name := range codecNames {
		batch := reencode(hundredByteRecords(150), Codec(codec), usualLevel, 0)
		b.Run(name, func(b *testing.B) {
			b.SetBytes(150 * 100)
			b.ReportAllocs()
			for b.Loop() {
				if _, err := f.Validate(batch); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// Whatever Validate lets through, another implementation can read in full.
func FuzzValidate(f *testing.F) {
	for codec := range codecNames {
		f.Add([]byte(reencode(batchOf("a=1", "b=", "c=3"), Codec(codec), usualLevel, 0)))
	}
	log := newTopic()
	f.Fuzz(func(t *testing.T, data []byte) {
		_, _ = log.Validate(slices.Clone(data))
		if len(data) < HeaderSize {
			return
		}
		sent := Batch(slices.Clone(data))
		sent.seal() // or the checksum would turn nearly everything away
		batch, err := log.Validate(sent)
		if err != nil {
			return
		}
		read, next := kgo.ProcessFetchPartition(kgo.ProcessFetchPartitionOpts{}, &kmsg.FetchResponseTopicPartition{RecordBatches: batch}, kgo.DefaultDecompressor(), nil)
		require.NoError(t, read.Err)
		require.Len(t, read.Records, int(batch.Count()))
		require.Equal(t, int64(batch.Count()), next)
	})
}
