package logs

import (
	"cmp"
	"errors"
)

// maxKeyBytes bounds the memory of one pass. With more keys than fit, the pass
// stops early, and the next one goes on from there.
var maxKeyBytes = 64 << 20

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
	log         *Log
	now         int64
	stop        <-chan struct{}
	sources     []source
	truncations int            // the log's count when the pass began
	lastBatches map[int64]bool // the last offset of each known producer

	latest   map[string]int64 // the last offset of each key in the dirty part
	mappedTo int64            // where the part that latest covers ends

	removed       int
	tombstonesDue int64
}

// source is a segment as it was when the pass began, which holds no lock.
type source struct {
	segment   *segment
	size, end int64
}

var errAbandoned = errors.New("the log has changed, or the broker is stopping")

// keeps is the rule of compaction.
//
// A tombstone first removes its key's earlier values, and then stays for
// delete.retention.ms. Without that time, a consumer that had read an earlier
// value might never learn that the key is gone.
func (c *compaction) keeps(batch Batch, record Record) bool {
	if record.Key == nil || record.Offset < c.latest[string(record.Key)] {
		return false
	}
	tombstoneExpired := record.Value == nil && batch.Is(HasDeleteHorizon) && c.now >= batch.BaseTimestamp()
	return !tombstoneExpired
}

// mapKeys reads the dirty part, and notes where each key was last seen.
func (c *compaction) mapKeys() error {
	end := c.sources[len(c.sources)-1].end
	c.latest, c.mappedTo = map[string]int64{}, end
	keyBytes := 0
	for batch, err := range c.log.batches(max(c.log.compacted.Load(), c.log.StartOffset()), end) {
		if err = cmp.Or(err, c.interrupted()); err != nil {
			return err
		}
		if keyBytes > maxKeyBytes {
			c.mappedTo = batch.BaseOffset()
			break
		}
		for record, err := range batch.Records() {
			if err != nil {
				return c.log.diskError(err)
			}
			if _, seen := c.latest[string(record.Key)]; !seen {
				keyBytes += len(record.Key) + 48 // and about what a map spends on an entry
			}
			if record.Key != nil {
				c.latest[string(record.Key)] = record.Offset
			}
		}
	}
	return nil
}

// filter returns what is left of a batch, or nil.
func (c *compaction) filter(batch Batch, lastOfSegment bool) (Batch, error) {
	if batch.BaseOffset() >= c.mappedTo {
		return batch, nil
	}
	kept, tombstones := int32(0), false
	for record, err := range batch.Records() {
		if err != nil {
			return nil, err
		}
		if c.keeps(batch, record) {
			kept++
			tombstones = tombstones || record.Value == nil
		}
	}
	c.removed += int(batch.Count() - kept)
	flags, baseTimestamp := batch.attributes()&^codecBits, batch.BaseTimestamp()
	if kept == 0 {
		// An empty batch still tells a consumer which offset comes next, and a
		// new follower which sequence number a producer has reached.
		if lastOfSegment || c.lastBatches[batch.LastOffset()] {
			return newBuilder(batch, none).build(Uncompressed, flags&^HasDeleteHorizon), nil
		}
		return nil, nil
	}
	if tombstones && !batch.Is(HasDeleteHorizon) {
		flags, baseTimestamp = flags|HasDeleteHorizon, c.now+c.log.settings.Load().DeleteRetention.Milliseconds()
	}
	if tombstones && (c.tombstonesDue == 0 || baseTimestamp < c.tombstonesDue) {
		c.tombstonesDue = baseTimestamp
	}
	if kept == batch.Count() && (!tombstones || batch.Is(HasDeleteHorizon)) {
		return batch, nil
	}
	rebuilt := newBuilder(batch, baseTimestamp)
	for record := range batch.Records() {
		if c.keeps(batch, record) {
			rebuilt.add(record)
		}
	}
	return rebuilt.build(batch.Codec(), flags), nil
}

func (c *compaction) interrupted() error {
	select {
	case <-c.stop:
		return errAbandoned
	default:
		return nil
	}
}
