package logs

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"maps"
	"os"
	"slices"

	"glassbroker/broker/datadir"
	"glassbroker/broker/records"
)

// A snapshot is what was known about producers at the offset that names it:
//
//	version (2)  CRC-32C of the rest (4)  count (4)  ProducerBatch (46) ...
//
// Kafka writes only each producer's last batch, and so forgets the other four at
// a restart. We write all five, oldest first, which Kafka reads as just the last.
const (
	snapshotVersion    = 1
	snapshotCheckedAt  = 6
	snapshotHeaderSize = 10
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func (l *Log) saveProducers() error {
	end := l.LogEndOffset()
	if end == 0 {
		return nil
	}
	if err := l.flushAborted(); err != nil {
		return err
	}
	var batches []ProducerBatch
	for _, id := range slices.Sorted(maps.Keys(l.producers)) {
		batches = append(batches, l.producers[id]...)
	}
	data, err := binary.Append(make([]byte, snapshotHeaderSize), binary.BigEndian, batches)
	if err != nil {
		return err
	}
	binary.BigEndian.PutUint16(data, snapshotVersion)
	binary.BigEndian.PutUint32(data[snapshotCheckedAt:], uint32(len(batches)))
	binary.BigEndian.PutUint32(data[2:], crc32.Checksum(data[snapshotCheckedAt:], castagnoli))
	if err := datadir.ReplaceFile(fileName(l.folder, end, SnapshotSuffix), data); err != nil {
		return err
	}
	// One at the start of each segment is kept, for a truncation to go back to.
	return l.removeSnapshots(func(offset int64) bool {
		return offset != end && l.segments[l.segmentFor(offset)].baseOffset != offset
	})
}

// ReadSnapshot reads a snapshot file.
func ReadSnapshot(path string) ([]ProducerBatch, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if len(data) < snapshotHeaderSize || binary.BigEndian.Uint16(data) != snapshotVersion ||
		binary.BigEndian.Uint32(data[2:]) != crc32.Checksum(data[snapshotCheckedAt:], castagnoli) {
		return nil, fmt.Errorf("%s is not an intact producer snapshot of version %d", path, snapshotVersion)
	}
	batches := make([]ProducerBatch, (len(data)-snapshotHeaderSize)/binary.Size(ProducerBatch{}))
	_, err = binary.Decode(data[snapshotHeaderSize:], binary.BigEndian, batches)
	return batches, err
}

// restoreProducers starts from the latest good snapshot and replays the headers
// after it. Snapshots are not flushed, since a lost one only makes this slower.
func (l *Log) restoreProducers() error {
	if err := l.removeSnapshots(func(offset int64) bool { return offset > l.LogEndOffset() }); err != nil {
		return err
	}
	offsets, err := listFiles(l.folder, SnapshotSuffix)
	if err != nil {
		return err
	}
	l.producers = producers{}
	for _, offset := range slices.Backward(offsets) {
		if offset < l.segments[0].baseOffset {
			break // the markers that followed it may have been deleted
		}
		if batches, err := ReadSnapshot(fileName(l.folder, offset, SnapshotSuffix)); err == nil {
			for _, batch := range batches {
				l.producers.add(batch)
			}
			return l.replayProducers(offset)
		}
	}
	return l.replayProducers(0)
}

func (l *Log) replayProducers(snapshot int64) error {
	l.restoreTransactions(snapshot)
	if err := l.replay(snapshot, func(batch records.Batch) { l.replayProducer(batch) }); err != nil {
		return err
	}
	l.transactions.advance(l.HighWatermark())
	l.transactions.findFirstUnstable()
	_ = l.diskError(l.flushAborted()) // if not now, then before the next snapshot
	return nil
}

func (l *Log) removeSnapshots(unwanted func(offset int64) bool) error {
	offsets, err := listFiles(l.folder, SnapshotSuffix)
	for _, offset := range offsets {
		if err == nil && unwanted(offset) {
			err = datadir.RemoveIfThere(fileName(l.folder, offset, SnapshotSuffix))
			l.pending.folder = true
		}
	}
	return err
}

// replay visits the header of each batch from an offset on, and all of a marker. The caller holds mu.
func (l *Log) replay(from int64, visit func(records.Batch)) error {
	for _, s := range l.segments[l.segmentFor(from):] {
		first, end, err := l.span(s, from, s.nextOffset)
		if err != nil {
			return err
		}
		for batch, err := range s.file.headers(first.Position, end) {
			if err == nil && batch.Is(records.Control) {
				batch.Batch, err = s.file.wholeBatch(batch)
			}
			if err != nil {
				return err
			}
			visit(batch.Batch)
		}
	}
	return nil
}

// ProducerBatch is one remembered batch, laid out as in a snapshot file.
type ProducerBatch struct {
	ProducerID   int64
	Epoch        int16
	LastSequence int32
	LastOffset   int64
	OffsetDelta  int32
	Timestamp    int64
	// These two are -1 for a producer without transactions.
	CoordinatorEpoch       int32
	TransactionFirstOffset int64
}

// asDuplicate is the result that a retry of the batch gets: where it was put before.
func (b ProducerBatch) asDuplicate() Appended {
	return Appended{FirstOffset: b.LastOffset - int64(b.OffsetDelta), EndOffset: b.LastOffset + 1, LogAppendTime: b.Timestamp, Duplicate: true}
}

func rememberedBatch(batch records.Batch) ProducerBatch {
	return ProducerBatch{
		ProducerID: batch.ProducerID(), Epoch: batch.ProducerEpoch(), LastSequence: batch.Sequence(batch.LastOffset()),
		LastOffset: batch.LastOffset(), OffsetDelta: batch.LastOffsetDelta(), Timestamp: batch.MaxTimestamp(),
		CoordinatorEpoch: none, TransactionFirstOffset: none,
	}
}
