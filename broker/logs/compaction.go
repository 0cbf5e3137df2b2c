package logs

import (
	"os"

	"glassbroker/broker/datadir"
	"glassbroker/broker/records"
)

// compaction is one pass over a log, which keeps only each key's last record.
//
//	 already compacted       dirty           left alone
//	[ a1  c3  d4      ][ a5  b6  c7  a8 ][ active segment ]
//	[         d4             b6  c7  a8 ][ active segment ]
//
// Offsets never change: records go, and leave gaps. The active segment is not
// touched, so a consumer that keeps up still sees every record.
//
// In Kafka: LogCleaner and Cleaner. Lab 5.
type compaction struct {
	log *Log
	now int64
	// A pass reads the dirty part once, to fill latest. Then it copies the records
	// that it keeps into new segments, which take the place of the old.
	latest   map[string]int64 // the last offset of each key in the dirty part
	mappedTo int64            // where the part that latest covers ends
	pass                      // the segments to work on, and how to notice that the log has changed
}

// keeps is the rule of compaction.
//
// A tombstone first removes its key's earlier values, and then stays for
// delete.retention.ms. Without that time, a consumer that had read an earlier
// value might never learn that the key is gone.
func (c *compaction) keeps(batch records.Batch, record records.Record) bool {
	if record.Key == nil || record.Offset < c.latest[string(record.Key)] {
		return false
	}
	// The first pass to meet a tombstone writes its last moment, the delete horizon,
	// into the batch's base timestamp (KIP-534).
	tombstoneExpired := record.Value == nil && batch.Is(records.HasDeleteHorizon) && c.now >= batch.BaseTimestamp()
	return !tombstoneExpired
}

// mapKeys reads the dirty part, and notes where each key was last seen.
func (c *compaction) mapKeys() error {
	end := c.sources[len(c.sources)-1].nextOffset
	c.latest = map[string]int64{}
	c.mappedTo = end
	keyBytes := 0
	for batch, err := range c.log.batches(max(c.log.firstDirtyOffset.Load(), c.log.LogStartOffset()), end) {
		if err != nil {
			return err
		}
		if err := c.interrupted(); err != nil {
			return err
		}
		if keyBytes > maxKeyBytes {
			c.mappedTo = batch.BaseOffset()
			break
		}
		if !c.holdsValues(batch) {
			continue
		}
		for record, err := range batch.Records() {
			if err != nil {
				return c.log.diskError(err)
			}
			_, seen := c.latest[string(record.Key)]
			if !seen {
				keyBytes += len(record.Key) + 48 // and about what a map spends on an entry
			}
			if record.Key != nil {
				c.latest[string(record.Key)] = record.Offset
			}
		}
	}
	return nil
}

// rewrite replaces a group of segments by one that holds what is left of them.
//
//	N.log.cleaned   being written; after a crash it is thrown away
//	N.log.swap      whole and flushed; after a crash the swap is finished
//	N.log           in place of all the segments whose offsets it covers
func (c *compaction) rewrite(group []source) error {
	l := c.log
	cleaned, err := openSegment(l.folder, group[0].segment.baseOffset, cleanedSuffix, os.O_CREATE|os.O_TRUNC)
	if err != nil {
		return c.explain(err)
	}
	defer cleaned.closeWriter()
	defer func() { _ = datadir.RemoveIfThere(cleaned.path(cleanedSuffix)) }() // if not now, then at the next start
	if err := c.copyKept(group, cleaned); err != nil {
		return c.explain(err)
	}
	return c.swap(group, cleaned)
}
