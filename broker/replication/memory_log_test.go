package replication

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"glassbroker/broker/logs"
	"glassbroker/broker/metadata"
)

type record struct {
	Epoch int32
	Value string
}

// memoryLog is a log with no disk. records is indexed by offset, and keeps what
// lies below start only so that the indexes stay simple.
type memoryLog struct {
	partitionLog // nil: the rules call only the methods below

	records             []record
	start, synced, mark int64
	epochs              logs.Epochs
	failure             error

	// What a power cut cannot take: the records below durable, and these epochs.
	durable       int64
	durableEpochs logs.Epochs

	lastISR    *metadata.ISRCheckpoint
	lastISREnd int64
	keptAside  []record
}

// missing stands in for a record whose segment has been lost.
var missing = record{Epoch: -1, Value: "?"}

// unknown reports whether this log cannot say what was written at the offset.
func (r record) unknown() bool { return r == missing || r.Value == "" }

func (l *memoryLog) LogStartOffset() int64 { return l.start }
func (l *memoryLog) LogEndOffset() int64   { return int64(len(l.records)) }
func (l *memoryLog) RecoveryPoint() int64  { return l.synced }
func (l *memoryLog) HighWatermark() int64  { return l.mark }
func (l *memoryLog) SetHighWatermark(offset int64) {
	l.mark = max(l.start, min(offset, l.LogEndOffset()))
}
func (l *memoryLog) Epochs() logs.Epochs { return l.epochs }
func (l *memoryLog) Failed() error       { return l.failure }

func (l *memoryLog) LastISR() *metadata.ISRCheckpoint { return l.lastISR }

func (l *memoryLog) CheckpointISR(current metadata.ISRCheckpoint) {
	l.lastISR = &current
	l.lastISREnd = l.LogEndOffset()
}

func (l *memoryLog) Hole() (offset int64, found bool) {
	i := slices.Index(l.records[l.start:], missing)
	return l.start + int64(i), i >= 0
}

func (l *memoryLog) KeepAside(offset int64) (path string, err error) {
	offset = max(offset, l.start)
	l.keptAside = append(l.keptAside, l.records[offset:]...)
	return fmt.Sprintf("%020d.log.truncated", offset), nil
}

func (l *memoryLog) flush() {
	l.synced = l.LogEndOffset()
	l.durable = l.LogEndOffset()
	l.durableEpochs = slices.Clone(l.epochs)
}

func (l *memoryLog) BeginEpoch(epoch int32) error {
	for hole, found := l.Hole(); found; hole, found = l.Hole() {
		l.records[hole] = record{Epoch: l.epochs.At(hole)} // a leader's log is the truth, whatever it lacks
	}
	l.noteEpoch(epoch)
	l.synced = min(l.synced, l.mark)
	return nil
}

func (l *memoryLog) noteEpoch(epoch int32) {
	if epoch != l.epochs.Latest() {
		l.dropEpochsFrom(l.LogEndOffset())
	}
	if epoch != l.epochs.Latest() {
		l.epochs = append(l.epochs, logs.EpochStart{Epoch: epoch, Offset: l.LogEndOffset()})
	}
}

func (l *memoryLog) dropEpochsFrom(offset int64) {
	l.epochs = slices.DeleteFunc(l.epochs, func(start logs.EpochStart) bool { return start.Offset >= offset })
}

func (l *memoryLog) add(records ...record) {
	for _, next := range records {
		l.noteEpoch(next.Epoch)
		l.records = append(l.records, next)
	}
}

func (l *memoryLog) AppendAsFollower(encoded []byte) error {
	var records []record
	err := json.Unmarshal(encoded, &records)
	l.add(records...)
	return err
}

func (l *memoryLog) AdvanceStartOffset(offset int64) error {
	if offset > l.mark {
		return fmt.Errorf("a start of %d would pass the high watermark %d", offset, l.mark)
	}
	l.start = max(l.start, offset)
	if first := l.epochs.At(l.start); first >= 0 {
		l.epochs = slices.DeleteFunc(l.epochs, func(start logs.EpochStart) bool { return start.Epoch < first })
		l.epochs[0].Offset = l.start
	}
	return nil
}

func (l *memoryLog) TruncateTo(offset int64) error {
	if offset < 0 || offset > l.LogEndOffset() {
		return fmt.Errorf("cannot cut a log of %d records to %d", l.LogEndOffset(), offset)
	}
	l.records = l.records[:offset]
	l.start, l.synced, l.mark = min(l.start, offset), min(l.synced, offset), min(l.mark, offset)
	l.dropEpochsFrom(offset)
	l.flush()
	return nil
}

func (l *memoryLog) RestartAt(offset int64) error {
	l.records = make([]record, offset)
	l.start, l.mark, l.epochs = offset, offset, nil
	l.flush()
	return nil
}

// String shows each record as value/epoch, with a bar at the high watermark.
func (l *memoryLog) String() string {
	var words []string
	for _, r := range l.records[l.start:] {
		word := fmt.Sprintf("%s/%d", r.Value, r.Epoch)
		if r.unknown() {
			word = missing.Value
		}
		words = append(words, word)
	}
	return strings.Join(slices.Insert(words, int(l.mark-l.start), "|"), " ")
}
