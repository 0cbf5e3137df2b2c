package logs

import (
	"math"
	"slices"
	"sync/atomic"

	"glassbroker/broker/records"
)

// transactions is what a log knows about the transactions that have written to it.
//
//	offset  0    1    2    3      4    5       6
//	        A    B    A    abort  p    commit  C
//	                       of A        of B    ▲ last stable offset
//
// A, B and C are transactional producers, and p is a plain one. Records are appended as
// they come, before anyone knows how their transaction will end. C's is still open, so a
// read_committed consumer stops before offset 6. It is sent A's records like any others,
// with a note that A's transaction from offset 0 was aborted, and it drops them itself.
//
// All of this follows from the batches, so a follower knows it as well as its leader.
//
// In Kafka: ProducerStateManager and TransactionIndex. Lab 18.
type transactions struct {
	open map[int64]int64 // the first offset of each open transaction, by producer id
	// ending holds those whose marker is appended, and not yet below the high watermark.
	ending []span
	// aborted is in the order of the markers.
	aborted []AbortedTransaction
	// firstUnstable is the lowest first offset in open and ending, or the largest int64.
	firstUnstable atomic.Int64

	admissions // which writes a marker has overtaken
	indexing   // how much of aborted is in the .txnindex files
}

// span is a transaction's first record and its marker.
type span struct{ first, marker int64 }

// LastStableOffset is the end of what a read_committed consumer may read: the first
// record of the oldest open transaction, or else the high watermark.
//
// Records are delivered in order. So one open transaction holds back all that follows
// it, even the records of producers that use no transactions.
//
// In Kafka: UnifiedLog.lastStableOffset. Lab 18.
func (l *Log) LastStableOffset() int64 {
	highWatermark := l.HighWatermark()
	stable := min(highWatermark, l.transactions.firstUnstable.Load())
	return max(stable, l.LogStartOffset())
}

// begin notes a transactional batch. A producer's first since its last marker opens a transaction.
func (t *transactions) begin(batch records.Batch) {
	_, isOpen := t.open[batch.ProducerID()]
	if !isOpen {
		t.open[batch.ProducerID()] = batch.BaseOffset()
		t.firstUnstable.Store(min(t.firstUnstable.Load(), batch.BaseOffset()))
	}
}

// end notes a marker, and reports whether it has aborted any records. Nothing is removed
// from the log: an abort is one more entry in a list.
//
// In Kafka: ProducerStateManager.completeTxn.
func (t *transactions) end(marker records.Marker, offset int64) (aborted bool) {
	first, isOpen := t.open[marker.Producer.ID]
	if !isOpen {
		return false // it wrote nothing here, or this marker was sent twice
	}
	delete(t.open, marker.Producer.ID)
	t.ending = append(t.ending, span{first: first, marker: offset})
	if marker.Commit {
		return false
	}
	t.aborted = append(t.aborted, AbortedTransaction{
		ProducerID: marker.Producer.ID, FirstOffset: first, LastOffset: offset, LastStableOffset: min(t.firstOpen(), offset+1),
	})
	return true
}

// advance lets go of the transactions whose markers are committed.
func (t *transactions) advance(highWatermark int64) {
	if len(t.ending) == 0 || t.ending[0].marker >= highWatermark {
		return
	}
	t.ending = slices.DeleteFunc(t.ending, func(s span) bool { return s.marker < highWatermark })
	t.findFirstUnstable()
}

func (t *transactions) findFirstUnstable() {
	first := t.firstOpen()
	for _, s := range t.ending {
		first = min(first, s.first)
	}
	t.firstUnstable.Store(first)
}

func (t *transactions) firstOpen() int64 {
	first := int64(math.MaxInt64)
	for _, offset := range t.open {
		first = min(first, offset)
	}
	return first
}
