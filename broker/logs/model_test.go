package logs

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"glassbroker/broker/config"
	"glassbroker/broker/records"
)

var seeds = flag.Int("seeds", 24, "how many histories TestLogAgreesWithAList tries")

// model is what a log would be if it were a list in memory.
type model struct {
	*fixture
	random *rand.Rand
	now    time.Time
	epoch  int32

	written    []modelRecord
	sent       []modelBatch
	start, end int64
	safe       int64 // no crash may take a record below it
}

type modelRecord struct {
	offset, timestamp int64
	key, value        string
	epoch             int32
}

type modelBatch struct {
	bytes      records.Batch // as the producer sent it
	first, end int64
}

// Each seed is one history of appends, rolls, truncations, retention, compaction,
// full disks, kills and power cuts. One step in six dies at a random disk call.
func TestLogAgreesWithAList(t *testing.T) {
	for seed := range uint64(*seeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			m := &model{random: rand.New(rand.NewPCG(seed, 0)), now: noon}
			m.fixture = newFixture(t, func(settings *config.Topic) {
				settings.SegmentBytes, settings.IndexIntervalBytes, settings.SegmentAge = 2000, 200, 30*time.Minute
				settings.Compact, settings.DeleteRetention, settings.Retention = seed%2 == 1, 10*time.Minute, 40*time.Minute
			})
			var history []string
			defer func() {
				if t.Failed() {
					t.Log(strings.Join(history, "\n"), "\n", m.said.String())
				}
			}()
			for range 120 {
				step := modelSteps[m.random.IntN(len(modelSteps))]
				if m.now = m.now.Add(time.Minute); m.random.IntN(6) == 0 {
					m.disk.stepsLeft = m.random.IntN(25)
				}
				history = append(history, fmt.Sprintf("[%d, %d) %s, dying after %d", m.start, m.end, step.name, m.disk.stepsLeft))
				if err := step.run(m); m.disk.stepsLeft >= 0 {
					m.crash(step.name)
				} else {
					require.NoError(t, err)
				}
				m.check(step.name == "compact")
			}
		})
	}
}

var modelSteps = []struct {
	name string
	run  func(*model) error
}{
	{"append", (*model).append}, {"append", (*model).append}, {"append", (*model).append}, {"append", (*model).append},
	{"follow", (*model).follow}, {"fill the disk", (*model).fillDisk}, {"sync", (*model).sync},
	{"truncate", (*model).truncate}, {"delete records", (*model).deleteRecords}, {"retain", (*model).retain},
	{"compact", func(m *model) error { _, err := m.compact(m.now, nil); return err }},
	{"commit", func(m *model) error { m.SetHighWatermark(m.end - m.random.Int64N(3)); return nil }},
	{"checkpoint", func(m *model) error { m.manager.saveProgress(); return nil }},
	{"elect", func(m *model) error { m.epoch++; return m.BeginEpoch(m.epoch) }},
	{"restart", func(m *model) error {
		if err := m.manager.Close(); err != nil {
			return err
		}
		m.safe = m.end
		return m.fixture.start()
	}},
}

func (m *model) newBatch(first int64) (records.Batch, []modelRecord) {
	count := 1 + m.random.IntN(4)
	header := records.Batch(records.NewBatch(make([]records.Record, count), m.now))
	if producer := m.random.Int64N(3); !m.settings.Compact {
		sequence := int32(0)
		for _, earlier := range m.sent {
			if earlier.bytes.ProducerID() == producer {
				sequence = earlier.bytes.Sequence(0) + earlier.bytes.Count()
			}
		}
		sentBy(header, producer, 0, sequence)
	}
	batch := records.NewBuilder(header, m.now.UnixMilli())
	var written []modelRecord
	for i := range int64(count) {
		r := modelRecord{first + i, m.now.UnixMilli() - m.random.Int64N(300_000), fmt.Sprint(m.random.IntN(12)), "", m.epoch}
		record := records.Record{Offset: i, Timestamp: r.timestamp, Key: []byte(r.key)}
		if m.random.IntN(5) > 0 {
			r.value = strings.Repeat(fmt.Sprint(m.random.Uint32()), 1+m.random.IntN(8))
			record.Value = []byte(r.value)
		}
		batch.Add(record)
		written = append(written, r)
	}
	return batch.Build(records.Codec(m.random.IntN(5)), 0), written
}

func (m *model) expect(batch records.Batch, written []modelRecord) {
	m.written, m.end = append(m.written, written...), written[len(written)-1].offset+1
	m.sent = append(m.sent, modelBatch{slices.Clone(batch), written[0].offset, m.end})
}

func (m *model) append() error {
	for range 1 + m.random.IntN(6) {
		batch, written := m.newBatch(m.end)
		m.expect(batch, written)
		valid, err := m.Validate(batch)
		require.NoError(m.t, err)
		appended, err := m.AppendAsLeader(valid, m.epoch)
		if err != nil {
			return err
		}
		require.Equal(m.t, Appended{written[0].offset, m.end, none, false}, appended)
	}
	return nil
}

func (m *model) follow() error {
	batch, written := m.newBatch(m.end + []int64{0, 0, 0, 7, 7, 7, 7, 3 << 30}[m.random.IntN(8)])
	m.expect(batch, written)
	batch.Stamp(written[0].offset, m.epoch)
	return m.AppendAsFollower(slices.Concat(batch, batch[:m.random.IntN(len(batch))]))
}

func (m *model) fillDisk() error {
	m.disk.full = true
	defer func() { m.disk.full = false }()
	batch, _ := m.newBatch(m.end)
	_, err := m.produce(batch)
	require.Error(m.t, err)
	return m.Failed()
}

func (m *model) sync() error {
	err := m.Flush()
	if err == nil {
		m.safe = m.end
	}
	return err
}

func (m *model) truncate() error {
	offset := max(m.end-m.random.Int64N(25), 0)
	err := m.TruncateTo(offset)
	end := min(offset, m.end)
	for _, batch := range m.sent {
		if batch.first < end && end < batch.end {
			end = batch.first
		}
	}
	// Gaps before the cut go with it, but no record below it does.
	below := slices.DeleteFunc(slices.Clone(m.written), func(r modelRecord) bool { return r.offset >= end })
	lowest := int64(0)
	if len(below) > 0 {
		lowest = below[len(below)-1].offset + 1
	}
	if m.safe = min(m.safe, lowest); err != nil {
		return err
	}
	require.GreaterOrEqual(m.t, m.LogEndOffset(), lowest)
	require.LessOrEqual(m.t, m.LogEndOffset(), offset)
	m.forgetFrom(m.LogEndOffset())
	m.epoch++
	return nil
}

func (m *model) deleteRecords() error {
	offset := min(m.start+m.random.Int64N(6), m.HighWatermark())
	err := m.AdvanceStartOffset(offset)
	if err == nil {
		err = m.KeepOffsets()
	}
	if m.forgetBefore(offset); err != nil {
		m.start = 0 // the records may come back, or not
	}
	return err
}

func (m *model) retain() error {
	highWatermark := m.HighWatermark()
	err := m.applyRetention(m.now)
	require.LessOrEqual(m.t, m.LogStartOffset(), highWatermark)
	for _, r := range m.written {
		if r.offset < m.LogStartOffset() {
			require.Greater(m.t, m.now.UnixMilli()-r.timestamp, m.settings.Retention.Milliseconds(), "offset %d went early", r.offset)
		}
	}
	if m.forgetBefore(m.LogStartOffset()); err != nil {
		m.start = 0
	}
	return err
}

// crash restarts the log, which may then have lost what was never flushed.
func (m *model) crash(during string) {
	m.kill()
	if m.disk.stepsLeft = -1; m.random.IntN(3) > 0 {
		m.disk.cutPower(m.random, m.path)
	}
	require.NoError(m.t, m.fixture.start())
	require.GreaterOrEqual(m.t, m.LogEndOffset(), m.safe, "synced records were lost")
	if during != "truncate" {
		require.EqualValues(m.t, none, m.holeOffset(), "no segment was lost")
	}
	if during != "truncate" {
		require.GreaterOrEqual(m.t, m.LogStartOffset(), m.start, "deleted records came back")
	}
	if m.LogStartOffset() < m.LogEndOffset() && m.LogStartOffset() < m.firstKnown() {
		m.SetHighWatermark(m.LogEndOffset())
		require.NoError(m.t, m.AdvanceStartOffset(min(m.firstKnown(), m.LogEndOffset())))
		require.NoError(m.t, m.KeepOffsets())
	}
	m.forgetFrom(m.LogEndOffset())
	m.start, m.safe = m.LogStartOffset(), m.end
	m.epoch++
}

func (m *model) firstKnown() int64 {
	if len(m.written) == 0 {
		return math.MaxInt64
	}
	return m.written[0].offset
}

func (m *model) forgetBefore(start int64) {
	m.start = max(m.start, start)
	m.written = slices.DeleteFunc(m.written, func(r modelRecord) bool { return r.offset < start })
}

func (m *model) forgetFrom(end int64) {
	m.start, m.end = min(m.start, end), end
	m.written = slices.DeleteFunc(m.written, func(r modelRecord) bool { return r.offset >= end })
	m.sent = slices.DeleteFunc(m.sent, func(b modelBatch) bool { return b.first >= end })
}

func (m *model) check(compacted bool) {
	require.Equal(m.t, [2]int64{m.start, m.end}, [2]int64{m.LogStartOffset(), m.LogEndOffset()})
	var read []modelRecord
	for r, err := range m.Records(m.start) {
		require.NoError(m.t, err)
		read = append(read, modelRecord{r.Offset, r.Timestamp, string(r.Key), string(r.Value), m.Epochs().At(r.Offset)})
	}
	if compacted && m.settings.Compact {
		require.Equal(m.t, lastValues(m.written), lastValues(read))
		m.written = slices.DeleteFunc(m.written, func(r modelRecord) bool { return !slices.Contains(read, r) })
	}
	if !slices.Equal(m.written, read) {
		require.Equal(m.t, m.written, read)
	}
	if len(read) > 0 {
		m.checkLookUps(read[m.random.IntN(len(read))])
		m.checkRetry()
	}
}

func lastValues(written []modelRecord) map[string]modelRecord {
	last := map[string]modelRecord{}
	for _, r := range written {
		if last[r.key] = r; r.value == "" {
			delete(last, r.key)
		}
	}
	return last
}

func (m *model) checkLookUps(target modelRecord) {
	for r, err := range m.Records(target.offset) {
		require.NoError(m.t, err)
		require.Equal(m.t, target.offset, r.Offset)
		break
	}
	want := m.written[slices.IndexFunc(m.written, func(r modelRecord) bool { return r.timestamp >= target.timestamp })]
	found, _, err := m.OffsetForTime(target.timestamp, m.end)
	require.NoError(m.t, err)
	require.Equal(m.t, Found{want.offset, want.timestamp, want.epoch}, found)
}

// checkRetry sends one of the last five batches again.
func (m *model) checkRetry() {
	batch := m.sent[max(0, len(m.sent)-1-m.random.IntN(rememberedBatches))]
	if m.settings.Compact || batch.first < m.start {
		return
	}
	appended, err := m.produce(slices.Clone(batch.bytes))
	require.NoError(m.t, err)
	require.Equal(m.t, Appended{batch.first, batch.end, batch.bytes.MaxTimestamp(), true}, appended)
}
