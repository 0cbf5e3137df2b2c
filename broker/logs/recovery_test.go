package logs

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/records"
)

var sixPairs = []string{"a=1", "b=2", "c=3", "d=4", "e=5", "f=6"}

func TestATornLastBatchIsCutOff(t *testing.T) {
	for _, left := range []int{1, records.HeaderSize - 1, records.HeaderSize, pairSize - 1} {
		f := newFixture(t)
		f.put("a=1", "b=2")
		f.kill()
		f.edit(f.file(0, LogSuffix), func(data []byte) []byte { return data[:pairSize+left] })
		require.NoError(t, f.start())
		f.put("c=3")
		assert.Equal(t, []string{"a=1", "c=3"}, f.pairs())
		assert.Contains(t, f.said.String(), fmt.Sprintf("Cut %d bytes off %s at position 70", left, f.file(0, LogSuffix)))
	}
}

func TestAValueThatLooksLikeABatchIsNotTakenForOne(t *testing.T) {
	f := newFixture(t)
	f.put("a=1", "b="+string(batchOf("x=y"))+"and more")
	f.kill()
	f.edit(f.file(0, LogSuffix), func(data []byte) []byte { return data[:len(data)-3] })
	require.NoError(t, f.start())
	assert.Equal(t, []string{"a=1"}, f.pairs())
}

func TestDamageInTheMiddleStopsTheStartAndChangesNothing(t *testing.T) {
	for name, c := range map[string]struct{ batch, at int }{
		"a value":                {1, pairSize - 2},
		"a length":               {1, lengthAt + 1},
		"a base offset":          {1, baseOffsetAt},
		"the magic":              {1, magicAt},
		"a segment's last batch": {2, pairSize - 2},
	} {
		for how, end := range map[string]func(*fixture){"stop": (*fixture).stop, "kill": (*fixture).kill} {
			t.Run(name+" after "+how, func(t *testing.T) {
				f := newFixture(t, segmentBytes(3*pairSize))
				f.put(sixPairs...)
				end(f)
				flip := flipByte(c.batch*pairSize + c.at)
				f.edit(f.file(0, LogSuffix), flip)
				for range 2 {
					require.ErrorContains(t, f.start(), fmt.Sprintf("%s is damaged at position %d", f.file(0, LogSuffix), c.batch*pairSize))
				}
				f.edit(f.file(0, LogSuffix), flip)
				require.NoError(t, f.start())
				assert.Equal(t, sixPairs, f.pairs())
			})
		}
	}
}

func TestTheAdviceForDamageWorks(t *testing.T) {
	f := newFixture(t, segmentBytes(3*pairSize))
	f.put(sixPairs...)
	f.stop()
	f.edit(f.file(0, LogSuffix), flipByte(2*pairSize-2))
	require.ErrorContains(t, f.start(), "from offset 1 on: cut the file to 70 bytes and move the later segments away")
	require.NoError(t, os.Truncate(f.file(0, LogSuffix), 70))
	require.NoError(t, os.Remove(f.file(3, LogSuffix)))
	require.NoError(t, f.start())
	f.put(sixPairs...)
	assert.Equal(t, append([]string{"a=1"}, sixPairs...), f.pairs())
}

func TestWhatFollowsAPowerCutsHoleIsKeptAside(t *testing.T) {
	f := newFixture(t)
	f.put(slices.Repeat([]string{"a=1"}, 30)...)
	f.kill()
	f.rot(f.file(0, LogSuffix), func(data []byte) []byte { clear(data[512:1024]); return data })
	require.NoError(t, f.start())
	assert.EqualValues(t, 7, f.LogEndOffset())
	assert.Contains(t, f.said.String(), "has a hole at position 490")
	kept, _ := filepath.Glob(f.file(0, "*.unsynced"))
	require.Len(t, kept, 1)
	data, _ := os.ReadFile(kept[0])
	assert.Len(t, data, 23*pairSize)
}

// The rot stands for bytes that are not read: the start cannot have looked at them.
func TestACleanStartReadsNoRecordsAndAReadReportsDamage(t *testing.T) {
	f := newFixture(t)
	f.put(sixPairs...)
	f.stop()
	f.rot(f.file(0, LogSuffix), flipByte(2*pairSize-2))
	require.NoError(t, f.start())
	assert.NotContains(t, f.said.String(), "WARN")
	assert.Equal(t, [2]int64{6, 6}, [2]int64{f.LogEndOffset(), f.HighWatermark()})
	var err error
	for _, err = range f.Records(0) {
	}
	assert.ErrorIs(t, err, kerr.CorruptMessage)
	assert.Contains(t, f.said.String(), f.file(0, LogSuffix)+" is damaged at position 70")
}

func TestADamagedIndexIsRebuilt(t *testing.T) {
	changes := map[string]func([]byte) []byte{
		"emptied":      func([]byte) []byte { return nil },
		"cut":          func(data []byte) []byte { return data[:len(data)-1] },
		"short":        func(data []byte) []byte { return data[:24] },
		"zeros behind": func(data []byte) []byte { return append(data, make([]byte, 240)...) },
		"missing":      nil,
	}
	for at := range 40 {
		changes[fmt.Sprint("byte ", at)] = func(data []byte) []byte { data[at]--; return data }
	}
	f := newFixture(t)
	for i := range int64(6) {
		_, err := f.produce(records.NewBatch([]records.Record{{Value: make([]byte, 4096)}, {}}, noon.AddDate(0, 0, int(i))))
		require.NoError(t, err)
	}
	f.stop()
	for _, path := range []string{f.file(0, IndexSuffix), f.file(0, TimeIndexSuffix)} {
		good, _ := os.ReadFile(path)
		for name, change := range changes {
			if require.NoError(t, os.Remove(path)); change != nil {
				require.NoError(t, os.WriteFile(path, change(slices.Clone(good)), 0o644))
			}
			require.NoError(t, f.start(), name)
			for i := range int64(6) {
				region, err := f.Read(0, 12, int(f.Size()/6*(i+1))+9, false)
				require.NoError(t, err, name)
				require.Equal(t, f.Size()/6*(i+1), region.Length, name)
				region.Release()
				found, _, err := f.OffsetForTime(noon.AddDate(0, 0, int(i)).UnixMilli(), 12)
				require.NoError(t, err, name)
				require.Equal(t, 2*i, found.Offset, name)
				require.Equal(t, f.Size()/6*i, f.BytesBetween(0, 2*i+1), name)
			}
			f.stop()
			index, err := ReadIndex(path)
			require.NoError(t, err, name)
			require.NoError(t, index.Check(), name)
		}
	}
	assert.Contains(t, f.said.String(), "indexes-rebuilt")
}

func TestEpochsAndProducersAreRebuiltFromTheBatches(t *testing.T) {
	f := newFixture(t)
	f.put("a=1")
	require.NoError(t, f.BeginEpoch(4))
	_, err := f.produce(sentBy(batchOf("b=2"), 7, 0, 0))
	require.NoError(t, err)
	f.stop()
	f.rot(filepath.Join(f.folder, epochsFile), func(data []byte) []byte { return data[:len(data)-2] })
	f.rot(f.file(2, SnapshotSuffix), flipByte(12))
	require.NoError(t, f.start())
	assert.Equal(t, Epochs{{0, 0}, {4, 1}}, f.Epochs())
	appended, _ := f.produce(sentBy(batchOf("b=2"), 7, 0, 0))
	assert.True(t, appended.Duplicate)
}

// Whatever the files hold, the start refuses and changes nothing, or the log works.
func FuzzRecovery(f *testing.F) {
	second := atOffset(sentBy(batchOf("b=2"), 7, 0, 0), 1)
	segment := slices.Concat(batchOf("a=1"), second)
	f.Add([]byte(segment), []byte{0, 0, 0, 1, 0, 0, 0, pairSize}, append([]byte(segment[maxTimestampAt:][:8:8]), 0, 0, 0, 0), uint8(2), true)
	f.Add([]byte(segment[:100]), []byte{}, []byte{}, uint8(0), false)
	f.Fuzz(func(t *testing.T, segment, index, timeIndex []byte, recoveryPoint uint8, edited bool) {
		f := newFixture(t)
		f.recoveryPoint.Store(int64(recoveryPoint))
		require.NoError(t, f.manager.checkpoint())
		f.kill()
		write := map[bool]func(string, func([]byte) []byte){true: f.edit, false: f.rot}[edited]
		for suffix, data := range map[string][]byte{LogSuffix: segment, IndexSuffix: index, TimeIndexSuffix: timeIndex} {
			write(f.file(0, suffix), func([]byte) []byte { return data })
		}
		if err := f.start(); err != nil {
			require.ErrorContains(t, err, "is damaged at position")
			after, _ := os.ReadFile(f.file(0, LogSuffix))
			require.Equal(t, string(segment), string(after))
			return
		}
		end := f.LogEndOffset()
		f.put("z=9")
		_, _, _ = f.MaxTimestamp(end)
		for record, err := range f.Records(end) {
			if err == nil || edited { // unnoticed damage may lie on the way to it
				require.NoError(t, err)
				require.Equal(t, end, record.Offset)
			}
		}
	})
}
