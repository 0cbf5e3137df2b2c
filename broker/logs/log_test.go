package logs

import (
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/config"
	"glassbroker/broker/datadir"
	"glassbroker/broker/records"
	"glassbroker/broker/wire"
)

// pairSize is the size of the batch that put writes for "k=v".
const pairSize = 70

func bytesOf(t *testing.T, region *wire.Region) []byte {
	data, err := io.ReadAll(io.NewSectionReader(region.File, region.Position, region.Length))
	require.NoError(t, err)
	return data
}

func TestReadGivesWholeBatchesBelowTheLimit(t *testing.T) {
	f := newFixture(t, segmentBytes(3*pairSize))
	f.put("a=1", "b=2", "c=3", "d=4", "e=5")
	place := func(offset, limit int64, maxBytes int, atLeastOne bool) []int64 {
		region, err := f.Read(offset, limit, maxBytes, atLeastOne)
		if require.NoError(t, err); region == nil {
			return nil
		}
		defer region.Release()
		return []int64{region.Position, region.Length}
	}
	assert.Equal(t, []int64{pairSize, 2 * pairSize}, place(1, 5, 1000, false), "it stops with the segment")
	assert.Equal(t, []int64{0, pairSize}, place(3, 4, 1000, false), "it stops at the limit")
	assert.Equal(t, []int64{0, pairSize}, place(0, 5, 2*pairSize-1, false), "it sends no part of a batch")
	assert.Equal(t, []int64{0, 2 * pairSize}, place(0, 5, 2*pairSize, false))
	assert.Equal(t, []int64{0, pairSize}, place(0, 5, 1, true))
	assert.Nil(t, place(0, 5, 1, false))
	assert.Nil(t, place(4, 2, 1000, true))
	assert.Nil(t, place(5, 5, 1000, true))
	for _, offset := range []int64{-1, 6} {
		_, err := f.Read(offset, 9, 1000, true)
		assert.ErrorIs(t, err, kerr.OffsetOutOfRange)
	}
	for from := range int64(6) {
		for to := range int64(6) {
			assert.Equal(t, max(to-from, 0)*pairSize, f.BytesBetween(from, to))
		}
	}
}

func TestReadGivesAsManyBatchesAsFit(t *testing.T) {
	for _, interval := range []int{0, 300, 1 << 20} { // an index entry for every batch, for some, for none
		t.Run(strconv.Itoa(interval), func(t *testing.T) {
			f := newFixture(t, func(settings *config.Topic) { settings.IndexIntervalBytes = interval })
			ends := []int64{0}
			for _, size := range []int{1, 500, 3, 40, 40, 900, 0, 0, 250, 7} {
				f.put("key=" + strings.Repeat("v", size))
				ends = append(ends, f.Size())
			}
			for offset, start := range ends[:len(ends)-1] {
				for maxBytes := range f.Size() + 2 {
					want := ends[offset+1]
					for _, end := range ends {
						if end <= start+maxBytes {
							want = max(want, end)
						}
					}
					region, err := f.Read(int64(offset), f.LogEndOffset(), int(maxBytes), true)
					require.NoError(t, err)
					require.Equal(t, [2]int64{start, want}, [2]int64{region.Position, region.Position + region.Length}, "%d bytes", maxBytes)
					region.Release()
				}
			}
		})
	}
}

func TestARegionOutlivesRetentionAndNoticesTruncation(t *testing.T) {
	f := newFixture(t, segmentBytes(2*pairSize), func(settings *config.Topic) { settings.RetentionBytes = 2 * pairSize })
	f.put("a=1", "b=2", "c=3", "d=4")
	old, _ := f.Read(0, 4, 1000, true)
	recent, _ := f.Read(2, 4, 1000, true)
	defer recent.Release()

	require.NoError(t, f.applyRetention(noon))
	require.NoError(t, f.TruncateTo(3))
	assert.Equal(t, []int64{2}, f.bases())
	assert.True(t, recent.Truncated())
	assert.False(t, old.Truncated())
	_, err := records.FirstBatch(bytesOf(t, old))
	assert.NoError(t, err)
	old.Release()
	assert.ErrorIs(t, old.File.Close(), os.ErrClosed, "the last user closes the file")
}

func TestASegmentRollsByTheAgeOfItsRecords(t *testing.T) {
	f := newFixture(t, func(settings *config.Topic) { settings.SegmentAge = time.Hour })
	for _, minutes := range []time.Duration{0, 60, 61, 30} {
		_, err := f.produce(records.NewBatch([]records.Record{{}}, noon.Add(minutes*time.Minute)))
		require.NoError(t, err)
		f.restartAfter(f.stop)
	}
	assert.Equal(t, []int64{0, 2}, f.bases())
}

func TestRetentionTakesWholeSegmentsBelowTheHighWatermark(t *testing.T) {
	f := newFixture(t, segmentBytes(2*pairSize), func(settings *config.Topic) {
		settings.Retention, settings.RetentionBytes = time.Hour, 4*pairSize
	})
	f.put("a=1", "b=2", "c=3", "d=4", "e=5", "f=6", "g=7")
	retain := func(after time.Duration, highWatermark int64) []int64 {
		f.SetHighWatermark(highWatermark)
		require.NoError(t, f.applyRetention(noon.Add(after)))
		return f.bases()
	}
	assert.Equal(t, []int64{2, 4, 6}, retain(time.Hour, 7), "one more would leave less than retention.bytes")
	assert.Equal(t, []int64{4, 6}, retain(2*time.Hour, 5))
	assert.Equal(t, []int64{7}, retain(2*time.Hour, 7), "the active segment goes too")
	assert.Equal(t, []int64{7}, retain(math.MaxInt64, 7))
	f.restartAfter(f.kill)
	assert.Equal(t, [2]int64{7, 7}, [2]int64{f.LogStartOffset(), f.LogEndOffset()})
}

func TestRetentionFreesAFullDisk(t *testing.T) {
	f := newFixture(t, segmentBytes(pairSize), func(settings *config.Topic) { settings.Retention = time.Hour })
	f.put("a=1", "b=2")
	f.disk.full = true
	require.NoError(t, f.BeginEpoch(1))
	require.NoError(t, f.applyRetention(noon.Add(2*time.Hour)))
	assert.Equal(t, []int64{2}, f.bases())
}

func TestDeletedRecordsStayDeleted(t *testing.T) {
	f := newFixture(t, compacted, segmentBytes(2*pairSize))
	f.put("a=1", "b=2", "c=3", "d=4")
	assert.ErrorIs(t, f.AdvanceStartOffset(5), kerr.OffsetOutOfRange)
	require.NoError(t, f.AdvanceStartOffset(3))
	require.NoError(t, f.KeepOffsets())
	f.restartAfter(f.kill)
	require.NoError(t, f.applyRetention(noon))
	assert.Equal(t, []string{"d=4"}, f.pairs())
	assert.Equal(t, []int64{2}, f.bases())
}

func TestFlushMessagesSyncsEverySoManyRecords(t *testing.T) {
	f := newFixture(t, func(settings *config.Topic) { settings.FlushMessages = 2 })
	var synced []int64
	for range 5 {
		f.put("a=1")
		synced = append(synced, f.RecoveryPoint())
	}
	assert.Equal(t, []int64{0, 2, 2, 4, 4}, synced)
}

func TestAFullDiskPassesButAFailedSyncDoesNot(t *testing.T) {
	f := newFixture(t)
	f.put("a=1")
	f.disk.full = true
	_, err := f.produce(batchOf("b=2"))
	assert.ErrorIs(t, err, kerr.KafkaStorageError)
	assert.Contains(t, f.said.String(), "no space left on device")
	f.disk.full = false
	f.put("c=3")
	assert.Equal(t, []string{"a=1", "c=3"}, f.pairs())

	f.disk.syncFails = true
	assert.ErrorIs(t, f.Flush(), kerr.KafkaStorageError)
	f.disk.syncFails = false
	_, err = f.produce(batchOf("d=4"))
	for _, err := range []error{err, f.Flush(), f.Failed(), f.TruncateTo(0), f.BeginEpoch(5)} {
		assert.ErrorIs(t, err, kerr.KafkaStorageError)
	}
	assert.Zero(t, f.RecoveryPoint())
}

func TestSequenceNumbers(t *testing.T) {
	for name, interrupt := range map[string]func(*fixture){
		"no restart": func(*fixture) {},
		"restart":    func(f *fixture) { f.restartAfter(f.stop) },
		"kill":       func(f *fixture) { f.restartAfter(f.kill) },
		"failover": func(f *fixture) {
			region, _ := f.Read(0, math.MaxInt64, math.MaxInt, true)
			written := bytesOf(t, region)
			region.Release()
			require.NoError(t, f.RestartAt(0))
			require.NoError(t, f.AppendAsFollower(written))
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			send := func(epoch int16, sequence int32) any {
				appended, err := f.produce(sentBy(batchOf("a=1", "b=2"), 7, epoch, sequence))
				if interrupt(f); err != nil {
					return kerr.ErrorForCode(wire.Code(err))
				}
				return int(appended.FirstOffset)
			}
			assert.Equal(t, 0, send(1, 0))
			for sequence := 2; sequence <= 10; sequence += 2 {
				assert.Equal(t, sequence, send(1, int32(sequence)))
			}
			assert.Equal(t, 2, send(1, 2), "the fifth last is remembered")
			assert.Equal(t, kerr.OutOfOrderSequenceNumber, send(1, 0), "the sixth last is not")
			assert.Equal(t, kerr.OutOfOrderSequenceNumber, send(1, 13))
			assert.Equal(t, kerr.InvalidProducerEpoch, send(0, 12))
			assert.Equal(t, kerr.OutOfOrderSequenceNumber, send(2, 12), "a new epoch starts from 0")
			assert.Equal(t, 12, send(2, 0))

			require.NoError(t, f.applyRetention(noon.Add(25*time.Hour)))
			assert.Equal(t, 14, send(2, math.MaxInt32), "a forgotten producer may start anywhere")
			assert.Equal(t, 16, send(2, 1), "the numbers wrap")
		})
	}
}

func TestAFollowerTakesTheWholeBatchThatItsStartLiesIn(t *testing.T) {
	f := newFixture(t)
	require.NoError(t, f.RestartAt(11))
	batch := atOffset(batchOf("a=1", "b=2", "c=3"), 10)
	assert.ErrorIs(t, f.AppendAsFollower(flipByte(70)(slices.Clone(batch))), kerr.CorruptMessage)
	require.NoError(t, f.AppendAsFollower(batch))
	assert.EqualValues(t, 13, f.LogEndOffset())
	assert.ErrorContains(t, f.AppendAsFollower(batch), "already ends at 13")
}

func TestWhereAnEpochEnds(t *testing.T) {
	epochs := Epochs{}.with(2, 10).with(3, 20).with(5, 20).with(6, 30)
	assert.Equal(t, Epochs{{2, 10}, {5, 20}, {6, 30}}, epochs, "epoch 3 never got a record")
	for asked, want := range map[int32]EpochStart{-1: {-1, -1}, 1: {1, 10}, 2: {2, 20}, 4: {2, 20}, 5: {5, 30}, 6: {6, 35}, 7: {-1, -1}} {
		epoch, end := epochs.EndOf(asked, 35)
		assert.Equal(t, want, EpochStart{epoch, end}, "epoch %d", asked)
	}
	assert.Equal(t, []int32{-1, 2, 2, 5}, []int32{epochs.At(9), epochs.At(10), epochs.At(19), epochs.At(20)})
	assert.Equal(t, Epochs{{5, 25}, {6, 30}}, epochs.from(25))
}

func TestAppendsReadsAndHousekeepingRunTogether(t *testing.T) {
	f := newFixture(t, compacted, segmentBytes(20*pairSize))
	var writers, others sync.WaitGroup
	done := make(chan struct{})
	for _, key := range []string{"a", "b", "c"} {
		writers.Go(func() {
			for i := range 200 {
				f.put(key + "=" + strings.Repeat("x", 1+i))
			}
		})
	}
	for _, job := range []func() error{
		f.Flush,
		func() error { _, err := f.compact(noon, nil); return err },
		func() error { f.manager.saveProgress(); return f.applyRetention(noon) },
		func() error { _, _, err := f.OffsetForTime(noon.UnixMilli(), f.LogEndOffset()); return err },
	} {
		others.Go(func() {
			for assert.NoError(t, job()) {
				select {
				case <-done:
					return
				case <-time.After(time.Millisecond):
				}
			}
		})
	}
	writers.Wait()
	close(done)
	others.Wait()
	assert.EqualValues(t, 600, f.LogEndOffset())
	last := "=" + strings.Repeat("x", 200)
	assert.Subset(t, f.pairs(), []string{"a" + last, "b" + last, "c" + last})
}

func TestAFlushDoesNotVouchForAnEpochThatBeganDuringIt(t *testing.T) {
	f := newFixture(t)
	_, err := f.produce(batchOf("a=1"))
	require.NoError(t, err)
	datadir.Disk.Sync = func(file *os.File) error {
		datadir.Disk.Sync = f.disk.sync
		require.NoError(t, f.BeginEpoch(1))
		return datadir.Disk.Sync(file)
	}
	require.NoError(t, f.Flush())
	assert.Zero(t, f.RecoveryPoint(), "the record could be committed before the new epoch is on the disk")
	require.NoError(t, f.Flush())
	assert.EqualValues(t, 1, f.RecoveryPoint())
}

func TestLogAppendTimeReplacesTheProducersClock(t *testing.T) {
	f := newFixture(t, func(settings *config.Topic) { settings.LogAppendTime = true })
	before := time.Now().UnixMilli()
	appended, err := f.produce(records.NewBatch([]records.Record{{}}, time.Now().Add(24*time.Hour)))
	require.NoError(t, err)
	assert.True(t, before <= appended.LogAppendTime && appended.LogAppendTime <= time.Now().UnixMilli())
	found, _, err := f.MaxTimestamp(1)
	require.NoError(t, err)
	assert.Equal(t, appended.LogAppendTime, found.Timestamp)
}

func TestARefusedBatchLeavesTheLogEmpty(t *testing.T) {
	f := newFixture(t)
	_, err := f.produce(flipByte(records.HeaderSize + 2)(batchOf("a=1")))
	assert.ErrorIs(t, err, kerr.CorruptMessage)
	assert.Zero(t, f.Size())
}
