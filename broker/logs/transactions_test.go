package logs

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/records"
)

func inTransaction(producer records.Producer, pair string) records.Batch {
	batch := batchOf(pair)
	batch.JoinTransaction(producer)
	return batch
}

func (f *fixture) writeInTransaction(id int64, pair string) {
	producer := records.Producer{ID: id}
	guard, _, err := f.Guard(producer, none)
	require.NoError(f.t, err)
	_, err = f.AppendToTransaction(inTransaction(producer, pair), 0, Origin{Guard: guard})
	require.NoError(f.t, err)
	f.SetHighWatermark(f.LogEndOffset())
}

func (f *fixture) appendMarker(id int64, commit bool) {
	_, err := f.AppendToTransaction(records.Marker{Producer: records.Producer{ID: id}, Commit: commit}.Batch(noon), 0, Origin{})
	require.NoError(f.t, err)
}

func (f *fixture) endTransaction(id int64, commit bool) {
	f.appendMarker(id, commit)
	f.SetHighWatermark(f.LogEndOffset())
}

// readCommitted does as a consumer does, which remembers nothing from one fetch to the next.
func (f *fixture) readCommitted(maxBytes int) (pairs []string) {
	for offset := f.LogStartOffset(); ; {
		region, err := f.Read(offset, f.LastStableOffset(), maxBytes, true)
		require.NoError(f.t, err)
		if region == nil {
			return pairs
		}
		aborted, err := f.AbortedIn(offset, region)
		require.NoError(f.t, err)
		dropping := map[int64]bool{}
		for batch, err := range records.Batches(region.File, region.Position, region.Position+region.Length) {
			require.NoError(f.t, err)
			offset = batch.LastOffset() + 1
			aborted = slices.DeleteFunc(aborted, func(entry AbortedTransaction) bool {
				begun := entry.FirstOffset <= batch.LastOffset()
				dropping[entry.ProducerID] = dropping[entry.ProducerID] || begun
				return begun
			})
			if marker, found := batch.Marker(); found && !marker.Commit {
				delete(dropping, marker.Producer.ID)
			}
			for record := range batch.Records() {
				if !batch.Is(records.Control) && !dropping[batch.ProducerID()] {
					pairs = append(pairs, string(record.Key)+"="+string(record.Value))
				}
			}
		}
		region.Release()
	}
}

// happening is one offset of a log: a record, or a marker if it has no pair.
type happening struct {
	producer int64
	pair     string
	commit   bool
}

// outcomeAt works out from the whole history how the record at an offset has ended.
func outcomeAt(history []happening, offset int64) (committed, open bool) {
	h := history[offset]
	if h.producer == none || h.pair == "" {
		return h.pair != "", false
	}
	end := slices.IndexFunc(history[offset:], func(later happening) bool { return later.producer == h.producer && later.pair == "" })
	return end >= 0 && history[offset+int64(end)].commit, end < 0
}

func firstOpen(history []happening, from int64) int64 {
	for offset := from; offset < int64(len(history)); offset++ {
		if _, open := outcomeAt(history, offset); open {
			return offset
		}
	}
	return int64(len(history))
}

func committedBetween(history []happening, from, to int64) (pairs []string) {
	for offset := from; offset < to; offset++ {
		if committed, _ := outcomeAt(history, offset); committed {
			pairs = append(pairs, history[offset].pair)
		}
	}
	return pairs
}

func lastOfEachKey(pairs []string) map[string]string {
	last := map[string]string{}
	for _, pair := range pairs {
		key, value, _ := strings.Cut(pair, "=")
		last[key] = value
	}
	return last
}

func TestTransactionsSurviveWhateverHappensToALog(t *testing.T) {
	for seed := range uint64(16) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			compacting := seed%2 == 0
			f := newFixture(t, segmentBytes(400))
			if compacting {
				compacted(&f.settings)
				f.Configure(f.settings)
			}
			var history []happening
			settled := int64(0) // no truncation goes below what has been compacted or deleted
			for step := range 150 {
				producer, pair := random.Int64N(3), fmt.Sprintf("%c=%d", 'a'+random.IntN(4), step)
				switch action := random.IntN(24); {
				case action < 8:
					f.writeInTransaction(producer, pair)
					history = append(history, happening{producer: producer, pair: pair})
				case action < 15:
					f.endTransaction(producer, action%2 == 0)
					history = append(history, happening{producer: producer, commit: action%2 == 0})
				case action < 17:
					f.put(pair)
					history = append(history, happening{producer: none, pair: pair})
				case action == 17:
					f.restartAfter([]func(){f.kill, f.stop}[step%2])
				case action == 18:
					require.NoError(t, f.Flush())
					f.restartAfter(func() { f.kill(); f.disk.cutPower(random, f.path) })
				case action == 19:
					f.restartAfter(func() { f.stop(); f.removeFiles("*index") })
				case action == 20:
					history = history[:max(settled, int64(len(history)-random.IntN(8)))]
					require.NoError(t, f.TruncateTo(int64(len(history))))
				case compacting:
					settled = f.LogEndOffset()
					f.compactAt(time.Duration(step) * 10 * time.Minute)
				default:
					settled = max(settled, f.LogEndOffset()-random.Int64N(30))
					require.NoError(t, f.AdvanceStartOffset(settled))
					require.NoError(t, f.KeepOffsets())
					require.NoError(t, f.applyRetention(noon))
				}
				f.SetHighWatermark(f.LogEndOffset())
				// Only a snapshot knows of records that retention has taken, and a snapshot may be lost.
				start, stable := f.LogStartOffset(), f.LastStableOffset()
				require.GreaterOrEqual(t, stable, max(start, firstOpen(history, 0)), "step %d", step)
				require.LessOrEqual(t, stable, firstOpen(history, start), "step %d", step)
				want := committedBetween(history, start, stable)
				got := f.readCommitted(random.IntN(400))
				if compacting {
					require.Subset(t, want, got, "step %d", step)
					require.Equal(t, lastOfEachKey(want), lastOfEachKey(got), "step %d", step)
				} else {
					require.Equal(t, want, got, "step %d", step)
				}
			}
		})
	}
}

func (f *fixture) removeFiles(pattern string) {
	paths, err := filepath.Glob(filepath.Join(f.folder, pattern))
	require.NoError(f.t, err)
	for _, path := range paths {
		require.NoError(f.t, os.Remove(path))
	}
}

func TestCompactionTakesAbortedRecordsAtOnceAndMarkersLater(t *testing.T) {
	f := newFixture(t, compacted)
	f.put("a=plain")
	f.writeInTransaction(1, "a=aborted")
	f.endTransaction(1, false)
	f.writeInTransaction(1, "b=committed")
	f.endTransaction(1, true)
	markers := func(after time.Duration) int {
		f.put("x=1")
		require.NoError(t, f.roll(f.LogEndOffset(), "the test asks"))
		return len(slices.DeleteFunc(f.compactAt(after), func(pair string) bool { return pair[0] != 0 }))
	}
	assert.Equal(t, 2, markers(0))
	assert.NotContains(t, f.pairs(), "a=aborted")
	assert.Equal(t, 2, markers(time.Minute), "the abort's time begins once its records have gone")
	assert.Equal(t, 1, markers(2*time.Hour))
	assert.Equal(t, []string{"a=plain", "b=committed"}, f.readCommitted(1 << 20)[:2])
	assert.NoFileExists(t, f.file(0, TransactionIndexSuffix))
}

func TestAPowerCutDuringCompactionShowsNothingAborted(t *testing.T) {
	for steps, finished := 0, false; !finished; steps++ {
		f := newFixture(t, compacted, segmentBytes(160))
		f.put("a=plain")
		f.writeInTransaction(1, "a=aborted")
		f.writeInTransaction(2, "b=aborted late")
		f.endTransaction(1, false)
		f.writeInTransaction(1, "c=open")
		f.endTransaction(2, false)
		f.endTransaction(1, true)
		require.NoError(t, f.Flush())
		f.disk.stepsLeft = steps
		_, _ = f.compact(noon, nil)
		finished = f.disk.stepsLeft > 0
		f.kill()
		f.disk.stepsLeft = -1
		f.disk.cutPower(rand.New(rand.NewPCG(uint64(steps), 0)), f.path)
		require.NoError(t, f.start())
		f.SetHighWatermark(f.LogEndOffset())
		require.Equal(t, []string{"a=plain", "c=open"}, f.readCommitted(1), "after %d steps", steps)
	}
}

func TestADamagedTransactionIndexIsRebuilt(t *testing.T) {
	f := newFixture(t)
	f.writeInTransaction(1, "a=aborted")
	f.endTransaction(1, false)
	f.restartAfter(func() {
		f.stop()
		f.rot(f.file(0, TransactionIndexSuffix), func(data []byte) []byte { return data[:10] })
	})
	assert.Empty(t, f.readCommitted(1))
	entries, err := ReadTransactionIndex(f.file(0, TransactionIndexSuffix))
	require.NoError(t, err)
	assert.Equal(t, []AbortedTransaction{{ProducerID: 1, FirstOffset: 0, LastOffset: 1, LastStableOffset: 2}}, entries)
}

func TestATransactionIsStableOnlyOnceItsMarkerIsCommitted(t *testing.T) {
	f := newFixture(t)
	f.put("a=plain")
	f.writeInTransaction(1, "b=1")
	f.appendMarker(1, true)
	assert.EqualValues(t, 1, f.LastStableOffset())
	f.SetHighWatermark(3)
	assert.EqualValues(t, 3, f.LastStableOffset())
}

func TestABatchThatAMarkerOvertookIsRefused(t *testing.T) {
	f := newFixture(t)
	producer := records.Producer{ID: 1}
	guard, isOpen, err := f.Guard(producer, none)
	require.NoError(t, err)
	require.False(t, isOpen)
	f.endTransaction(1, false)
	_, err = f.AppendToTransaction(inTransaction(producer, "a=late"), 0, Origin{Guard: guard})
	assert.ErrorIs(t, err, kerr.NotEnoughReplicas)
}

func TestASecondBatchCannotPassOneThatIsStillBeingVerified(t *testing.T) {
	f := newFixture(t)
	producer := records.Producer{ID: 1}
	send := func(sequence int32) error {
		guard, _, err := f.Guard(producer, sequence)
		require.NoError(t, err)
		_, err = f.AppendToTransaction(sentBy(inTransaction(producer, "a=1"), 1, 0, sequence), 0, Origin{Guard: guard})
		return err
	}
	_, _, err := f.Guard(producer, 7)
	require.NoError(t, err)
	assert.ErrorIs(t, send(8), kerr.OutOfOrderSequenceNumber)
	assert.NoError(t, send(7))
	assert.NoError(t, send(8))
}

func TestAMarkersEntryGivesWayToTheNextBatch(t *testing.T) {
	f := newFixture(t)
	f.endTransaction(1, false)
	f.writeInTransaction(1, "a=1")
	require.Len(t, f.producers[1], 1)
	assert.EqualValues(t, 1, f.producers[1][0].TransactionFirstOffset)
	assert.Zero(t, f.producers[1][0].CoordinatorEpoch)
}

func TestAProducerIsNotForgottenInMidTransaction(t *testing.T) {
	f := newFixture(t)
	f.writeInTransaction(1, "a=open")
	require.NoError(t, f.applyRetention(noon.Add(1000*time.Hour)))
	f.restartAfter(f.stop)
	assert.Zero(t, f.LastStableOffset())
}
