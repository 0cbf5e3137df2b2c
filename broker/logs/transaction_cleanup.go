package logs

import (
	"slices"
	"sort"

	"glassbroker/broker/records"
)

// outcomes is what a pass of compaction knows about transactions. It works only below the
// last stable offset, so each that it meets has ended.
//
// An aborted record goes at once, and never replaces an earlier value of its key. A marker
// stays while any batch of its transaction does, and then for delete.retention.ms, as a
// tombstone does: a reader who has seen the records needs to learn how they ended.
//
// In Kafka: CleanedTransactionMetadata.
type outcomes struct {
	aborted        map[int64][]AbortedTransaction // by producer id
	hasBatches     map[int64]bool                 // the producers with a batch since their last marker
	removedMarkers map[int64]bool                 // by offset
}

func (t *transactions) outcomes() outcomes {
	o := outcomes{aborted: map[int64][]AbortedTransaction{}, hasBatches: map[int64]bool{}, removedMarkers: map[int64]bool{}}
	for _, entry := range t.aborted {
		o.aborted[entry.ProducerID] = append(o.aborted[entry.ProducerID], entry)
	}
	return o
}

// holdsValues is false for a marker, and for the records of an aborted transaction.
func (o outcomes) holdsValues(batch records.Batch) bool {
	if !batch.Is(records.Transactional) {
		return true
	}
	entries := o.aborted[batch.ProducerID()]
	next := sort.Search(len(entries), func(i int) bool { return entries[i].LastOffset >= batch.BaseOffset() })
	isAborted := next < len(entries) && entries[next].FirstOffset <= batch.LastOffset()
	return !isAborted && !batch.Is(records.Control)
}

// filterTransactional is filter for a batch of a transaction, or a marker.
func (c *compaction) filterTransactional(batch records.Batch, lastOfSegment bool) (records.Batch, error) {
	if batch.Is(records.Control) {
		return c.filterMarker(batch, lastOfSegment), nil
	}
	c.hasBatches[batch.ProducerID()] = true
	if c.holdsValues(batch) {
		return c.filterRecords(batch, lastOfSegment)
	}
	c.removed += int(batch.Count())
	return c.emptied(batch, lastOfSegment), nil
}

func (c *compaction) filterMarker(batch records.Batch, lastOfSegment bool) records.Batch {
	if batch.Count() == 0 {
		return c.emptied(batch, lastOfSegment)
	}
	if c.hasBatches[batch.ProducerID()] {
		delete(c.hasBatches, batch.ProducerID())
		return batch
	}
	if !batch.Is(records.HasDeleteHorizon) {
		rebuilt := records.NewBuilder(batch, c.deleteHorizon())
		for record := range batch.Records() {
			rebuilt.Add(record)
		}
		c.noteHorizon(c.deleteHorizon())
		return rebuilt.Build(batch.Codec(), batch.Flags()|records.HasDeleteHorizon)
	}
	if c.now < batch.BaseTimestamp() {
		c.noteHorizon(batch.BaseTimestamp())
		return batch
	}
	c.removedMarkers[batch.BaseOffset()] = true
	return c.emptied(batch, lastOfSegment)
}

// saveIndexes follows a swap. An entry must go with its marker, or a reader would take the
// producer's next transaction for aborted. The offset index comes last: see loadAborted.
func (c *compaction) saveIndexes(replacement *segment) error {
	t := &c.log.transactions
	if len(c.removedMarkers) > 0 {
		t.aborted = slices.DeleteFunc(t.aborted, func(entry AbortedTransaction) bool { return c.removedMarkers[entry.LastOffset] })
		clear(c.removedMarkers)
	}
	if err := c.log.saveAborted(replacement); err != nil {
		t.indexedTo = min(t.indexedTo, replacement.baseOffset)
		return err
	}
	return replacement.saveIndexes()
}
