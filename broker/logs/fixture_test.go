package logs

import (
	"encoding/binary"
	"hash/crc32"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"glassbroker/broker/config"
	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
	"glassbroker/broker/records"
)

var (
	orders   = metadata.TopicPartition{Topic: "orders", Partition: 0}
	ordersID = metadata.UUID{1}
	// noon is the time at which the tests' records were made.
	noon = time.Date(2024, 5, 1, 12, 0, 0, 0, time.UTC)
)

// fixture is a manager with one log. Nothing runs in the background.
type fixture struct {
	*Log
	t        testing.TB
	disk     *fakeDisk
	path     string
	settings config.Topic
	said     strings.Builder
}

func newFixture(t testing.TB, changes ...func(*config.Topic)) *fixture {
	f := &fixture{t: t, disk: useFakeDisk(t), path: t.TempDir(), settings: config.Topic{
		Delete: true, Compression: "producer", TimestampBeforeMaxMs: math.MaxInt64, TimestampAfterMaxMs: 3_600_000,
		MaxMessageBytes: 1 << 20, SegmentBytes: 1 << 30, SegmentAge: 168 * time.Hour, IndexIntervalBytes: 4096,
		Retention: -1, RetentionBytes: -1, DeleteRetention: time.Hour, FlushMessages: math.MaxInt64,
		MaxCompactionLag: math.MaxInt64,
	}}
	for _, change := range changes {
		change(&f.settings)
	}
	logger := slog.Default()
	slog.SetDefault(slog.New(events.NewHandler(&f.said)))
	t.Cleanup(func() {
		f.kill()
		slog.SetDefault(logger)
	})
	require.NoError(t, f.start())
	return f
}

func segmentBytes(size int64) func(*config.Topic) {
	return func(settings *config.Topic) { settings.SegmentBytes = size }
}

func compacted(settings *config.Topic) { settings.Compact, settings.Delete = true, false }

func (f *fixture) start() error {
	manager, err := loadManager(f.path, &config.Broker{ProducerIDExpiration: 24 * time.Hour}, func(string, func()) {})
	if err != nil {
		return err
	}
	log, err := manager.Open(orders, ordersID, f.settings)
	if err == nil {
		f.Log = log
	}
	return err
}

// kill leaves the files as they are, as kill -9 does.
func (f *fixture) kill() {
	for _, log := range f.manager.Logs() {
		log.close()
	}
}

func (f *fixture) stop() { require.NoError(f.t, f.manager.Close()) }

func (f *fixture) restartAfter(end func()) {
	end()
	require.NoError(f.t, f.start())
}

func (f *fixture) produce(batch []byte) (Appended, error) {
	valid, err := f.Validate(batch)
	if err != nil {
		return Appended{}, err
	}
	return f.AppendAsLeader(valid, max(f.Epochs().Latest(), 0))
}

// put writes one batch for each "key=value", and "key=" is a tombstone.
func (f *fixture) put(pairs ...string) {
	for _, pair := range pairs {
		_, err := f.produce(batchOf(pair))
		require.NoError(f.t, err)
	}
	f.SetHighWatermark(f.LogEndOffset())
}

func (f *fixture) pairs() (pairs []string) {
	for record, err := range f.Records(f.LogStartOffset()) {
		require.NoError(f.t, err)
		pairs = append(pairs, string(record.Key)+"="+string(record.Value))
	}
	return pairs
}

func (f *fixture) bases() []int64 {
	bases, err := listFiles(f.folder, LogSuffix)
	require.NoError(f.t, err)
	return bases
}

// edit changes a file as a person would, after the broker has stopped.
func (f *fixture) edit(path string, change func([]byte) []byte) {
	data, err := os.ReadFile(path)
	require.NoError(f.t, err)
	require.NoError(f.t, os.WriteFile(path, change(data), 0o644))
	require.NoError(f.t, os.Chtimes(path, time.Time{}, time.Now().Add(time.Minute)))
}

// rot changes a file as a failing disk would, leaving no other trace.
func (f *fixture) rot(path string, change func([]byte) []byte) {
	f.edit(path, change)
	require.NoError(f.t, os.Chtimes(path, time.Time{}, noon))
}

func (f *fixture) file(base int64, suffix string) string {
	return fileName(filepath.Join(f.path, orders.String()), base, suffix)
}

func batchOf(pairs ...string) records.Batch {
	var written []records.Record
	for _, pair := range pairs {
		key, value, _ := strings.Cut(pair, "=")
		record := records.Record{Key: []byte(key)}
		if value != "" {
			record.Value = []byte(value)
		}
		written = append(written, record)
	}
	return records.NewBatch(written, noon)
}

// Where some fields lie in a batch.
const baseOffsetAt, lengthAt, magicAt, checksumAt, attributesAt, maxTimestampAt, producerIDAt = 0, 8, 16, 17, 21, 35, 43

func sentBy(b records.Batch, producer int64, epoch int16, sequence int32) records.Batch {
	binary.BigEndian.PutUint64(b[producerIDAt:], uint64(producer))
	binary.BigEndian.PutUint16(b[producerIDAt+8:], uint16(epoch))
	binary.BigEndian.PutUint32(b[producerIDAt+10:], uint32(sequence))
	binary.BigEndian.PutUint32(b[checksumAt:], crc32.Checksum(b[attributesAt:], castagnoli))
	return b
}

func atOffset(b records.Batch, offset int64) records.Batch {
	b.Stamp(offset, b.LeaderEpoch())
	return b
}

func flipByte(at int) func([]byte) []byte {
	return func(data []byte) []byte {
		data[at] ^= 0x40
		return data
	}
}
