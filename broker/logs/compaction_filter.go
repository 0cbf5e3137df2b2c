package logs

import (
	"errors"

	"glassbroker/broker/records"
)

// maxKeyBytes bounds the memory of one pass. With more keys than fit, the pass
// stops early, and the next one goes on from there.
var maxKeyBytes = 64 << 20

// source is a segment as it was when the pass began, which holds no lock.
type source struct {
	segment          *segment
	size, nextOffset int64
}

var errAbandoned = errors.New("the log has changed, or the broker is stopping")

// filter returns what is left of a batch, or nil.
func (c *compaction) filter(batch records.Batch, lastOfSegment bool) (records.Batch, error) {
	if batch.BaseOffset() >= c.mappedTo {
		return batch, nil
	}
	if batch.Is(records.Transactional) {
		return c.filterTransactional(batch, lastOfSegment)
	}
	return c.filterRecords(batch, lastOfSegment)
}

func (c *compaction) filterRecords(batch records.Batch, lastOfSegment bool) (records.Batch, error) {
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
	flags, baseTimestamp := batch.Flags(), batch.BaseTimestamp()
	if kept == 0 {
		return c.emptied(batch, lastOfSegment), nil
	}
	if tombstones && !batch.Is(records.HasDeleteHorizon) {
		flags, baseTimestamp = flags|records.HasDeleteHorizon, c.deleteHorizon()
	}
	if tombstones {
		c.noteHorizon(baseTimestamp)
	}
	if kept == batch.Count() && (!tombstones || batch.Is(records.HasDeleteHorizon)) {
		return batch, nil
	}
	rebuilt := records.NewBuilder(batch, baseTimestamp)
	for record := range batch.Records() {
		if c.keeps(batch, record) {
			rebuilt.Add(record)
		}
	}
	return rebuilt.Build(batch.Codec(), flags), nil
}

// emptied is what is left of a batch that keeps no record, which is usually nothing. But an empty batch
// still tells a consumer which offset comes next, and a new follower which sequence number a producer has reached.
func (c *compaction) emptied(batch records.Batch, lastOfSegment bool) records.Batch {
	if lastOfSegment || c.lastBatches[batch.LastOffset()] {
		return records.NewBuilder(batch, none).Build(records.Uncompressed, batch.Flags()&^records.HasDeleteHorizon)
	}
	return nil
}

func (c *compaction) deleteHorizon() int64 {
	return c.now + c.log.settings.Load().DeleteRetention.Milliseconds()
}

// noteHorizon asks for another pass at that time.
func (c *compaction) noteHorizon(horizon int64) {
	if c.tombstonesDue == 0 || horizon < c.tombstonesDue {
		c.tombstonesDue = horizon
	}
}

func (c *compaction) interrupted() error {
	select {
	case <-c.stop:
		return errAbandoned
	default:
		return nil
	}
}

// pass is what a compaction notes for doing its work beside a log that is in use.
type pass struct {
	stop          <-chan struct{}
	sources       []source
	truncations   int            // the log's count when the pass began
	lastBatches   map[int64]bool // the last offset of each known producer
	removed       int
	tombstonesDue int64
	outcomes
}
