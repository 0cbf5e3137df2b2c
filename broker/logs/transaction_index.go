package logs

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"sort"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/datadir"
	"glassbroker/broker/records"
	"glassbroker/broker/wire"
)

// A segment that holds a marker of an abort has a .txnindex file, with one entry for each.
//
// No abort waits for that file to be flushed. Instead it is flushed before each snapshot
// of the producers is written, so a snapshot vouches for the entries before it. The
// entries after it are worked out again by the replay that follows every start.

// AbortedTransaction is one entry, laid out as in the file.
//
// In Kafka: AbortedTxn.
type AbortedTransaction struct {
	Version     int16
	ProducerID  int64
	FirstOffset int64
	LastOffset  int64 // of the marker
	// LastStableOffset is the log's, just after the marker. No later entry begins below it.
	LastStableOffset int64
}

var abortedEntrySize = binary.Size(AbortedTransaction{})

type indexing struct {
	indexedTo int64 // the entries below this offset are flushed
}

// ReadTransactionIndex reads a .txnindex file.
func ReadTransactionIndex(path string) ([]AbortedTransaction, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	entries := make([]AbortedTransaction, len(data)/abortedEntrySize)
	if _, err := binary.Decode(data, binary.BigEndian, entries); err != nil {
		return nil, err
	}
	intact := len(data)%abortedEntrySize == 0
	previous := int64(none)
	for _, entry := range entries {
		intact = intact && entry.Version == 0 && entry.FirstOffset < entry.LastOffset && previous < entry.LastOffset
		previous = entry.LastOffset
	}
	if !intact {
		return nil, fmt.Errorf("%s is not an intact transaction index of version 0", path)
	}
	return entries, nil
}

func encodeAborted(entries []AbortedTransaction) []byte {
	data, _ := binary.Append(nil, binary.BigEndian, entries) // fails only for a type of no fixed size
	return data
}

// abortedFrom is the number of the first entry whose marker is at or after an offset.
func (t *transactions) abortedFrom(offset int64) int {
	return sort.Search(len(t.aborted), func(i int) bool { return t.aborted[i].LastOffset >= offset })
}

func (t *transactions) abortedOf(s *segment) []AbortedTransaction {
	return t.aborted[t.abortedFrom(s.baseOffset):t.abortedFrom(s.nextOffset)]
}

// appendAborted writes the newest entry. If that fails, then flushAborted writes it.
func (l *Log) appendAborted() {
	entries := l.transactions.abortedOf(l.active())
	newest := len(entries) - 1
	path := l.active().path(TransactionIndexSuffix)
	_ = l.diskError(datadir.WriteFrom(path, int64(newest*abortedEntrySize), encodeAborted(entries[newest:])))
}

// flushAborted makes the files say what the log knows, whenever the power fails.
func (l *Log) flushAborted() error {
	t := &l.transactions
	for _, s := range l.segments[l.segmentFor(t.indexedTo):] {
		if err := l.saveAborted(s); err != nil {
			return err
		}
	}
	t.indexedTo = l.LogEndOffset()
	return nil
}

func (l *Log) saveAborted(s *segment) error {
	path := s.path(TransactionIndexSuffix)
	wanted := encodeAborted(l.transactions.abortedOf(s))
	saved, err := os.ReadFile(path)
	switch {
	case len(wanted) == 0 && errors.Is(err, fs.ErrNotExist):
		return nil
	case len(wanted) == 0:
		err = datadir.RemoveIfThere(path)
	case bytes.Equal(saved, wanted):
		err = datadir.FlushPath(path)
	default:
		err = datadir.ReplaceDurably(path, wanted)
	}
	if err != nil {
		return err
	}
	return datadir.FlushPath(l.folder)
}

// loadAborted reads the entries at a start, before any index is rebuilt. A file that is damaged
// cannot be believed. Nor can its absence, if the segment's offset index has gone too: a person
// has removed the indexes, or a crash cut a compaction short. Then no snapshot may vouch for it.
func (l *Log) loadAborted() error {
	bases, err := listFiles(l.folder, LogSuffix)
	if err != nil {
		return err
	}
	inDoubt := false
	for i, base := range bases {
		entries, err := ReadTransactionIndex(fileName(l.folder, base, TransactionIndexSuffix))
		if errors.Is(err, fs.ErrNotExist) {
			_, err = os.Stat(fileName(l.folder, base, IndexSuffix))
		}
		for _, entry := range entries {
			inDoubt = inDoubt || entry.LastOffset < base || i+1 < len(bases) && entry.LastOffset >= bases[i+1]
		}
		inDoubt = inDoubt || err != nil
		l.transactions.aborted = append(l.transactions.aborted, entries...)
	}
	if !inDoubt {
		return nil
	}
	l.transactions.aborted = nil
	if err := l.removeSnapshots(func(int64) bool { return true }); err != nil {
		return err
	}
	return datadir.FlushPath(l.folder)
}

// restoreTransactions goes back to a snapshot, which the producers have just been read from.
func (l *Log) restoreTransactions(snapshot int64) {
	t := &l.transactions
	t.markers++
	t.admissions = admissions{
		markers: t.markers, restoredAt: t.markers, lastMarker: map[int64]Guard{}, firstTry: map[records.Producer]int32{},
	}
	t.aborted = t.aborted[:t.abortedFrom(snapshot)]
	t.indexedTo = snapshot
	t.ending = nil
	t.open = map[int64]int64{}
	for id := range l.producers {
		last, _ := l.producers.last(id)
		if last.TransactionFirstOffset != none {
			t.open[id] = last.TransactionFirstOffset
		}
	}
}

// forgetAbortedBefore follows the deletion of segments.
func (t *transactions) forgetAbortedBefore(offset int64) {
	t.aborted = slices.Delete(t.aborted, 0, t.abortedFrom(offset))
}

// AbortedIn lists the aborted transactions that may have records in what Read returned for an offset.
//
// In Kafka: LocalLog.addAbortedTransactions.
func (l *Log) AbortedIn(offset int64, region *wire.Region) ([]AbortedTransaction, error) {
	if !l.hasAbortedFrom(offset) {
		return l.abortedBetween(offset, offset)
	}
	end := offset
	for batch, err := range records.Headers(region.File, region.Position, region.Position+region.Length) {
		if err != nil {
			return nil, l.diskError(err)
		}
		end = batch.LastOffset() + 1
	}
	return l.abortedBetween(offset, end)
}

func (l *Log) hasAbortedFrom(offset int64) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.transactions.abortedFrom(offset) < len(l.transactions.aborted)
}

func (l *Log) abortedBetween(from, end int64) (found []AbortedTransaction, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if from < l.LogStartOffset() {
		return nil, kerr.OffsetOutOfRange // retention has come since the read, and may have taken entries along
	}
	t := &l.transactions
	for _, entry := range t.aborted[t.abortedFrom(from):] {
		if entry.FirstOffset < end {
			found = append(found, entry)
		}
		if entry.LastStableOffset >= end {
			break
		}
	}
	return found, nil
}
