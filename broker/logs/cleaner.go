package logs

import (
	"cmp"
	"math"
	"time"

	"glassbroker/broker/events"
)

// compact runs a pass of compaction if one is due.
func (l *Log) compact(now time.Time, stop <-chan struct{}) (ran bool, err error) {
	c := l.planCompaction(now, stop)
	if c == nil {
		return false, nil
	}
	// A record may go only when the one that replaces it cannot be lost.
	if err := cmp.Or(l.Flush(), c.mapKeys()); err != nil {
		return false, err
	}
	// Oldest first, so that no crash can keep a value but lose its tombstone.
	for rest := c.sources; len(rest) > 0 && rest[0].segment.baseOffset < c.mappedTo; {
		group := firstGroup(rest, l.settings.Load().SegmentBytes)
		if err := c.rewrite(group); err != nil {
			return false, err
		}
		rest = rest[len(group):]
	}

	l.mu.Lock()
	defer l.mu.Unlock()
	if l.truncations != c.truncations {
		return false, errAbandoned
	}
	l.firstDirtyOffset.Store(max(l.firstDirtyOffset.Load(), c.mappedTo))
	l.tombstonesDue = c.tombstonesDue
	events.Storage.Info("log-compacted", "Compacted {partition} up to offset {offset}: {removed} records were replaced by later ones or were expired tombstones",
		"partition", l.TopicPartition, "offset", c.mappedTo, "removed", c.removed).Log()
	return true, nil
}

// planCompaction returns nil unless enough is dirty to be worth rewriting all of
// it (min.cleanable.dirty.ratio), a record has waited for max.compaction.lag.ms,
// or some tombstones have served their time.
func (l *Log) planCompaction(now time.Time, stop <-chan struct{}) *compaction {
	l.mu.Lock()
	defer l.mu.Unlock()
	settings := l.settings.Load()
	if l.Failed() != nil || !settings.Compact {
		return nil
	}
	if l.hole != none {
		return nil // once the segments around it were joined, it would look like the cleaner's work
	}
	c := &compaction{log: l, now: now.UnixMilli(), pass: pass{stop: stop, truncations: l.truncations, lastBatches: map[int64]bool{}}}
	c.outcomes = l.transactions.outcomes()
	var total, dirty int64
	overdue := false
	for _, s := range l.segments[:len(l.segments)-1] {
		isDirty := s.nextOffset > max(l.firstDirtyOffset.Load(), l.LogStartOffset())
		tooYoung := isDirty && settings.MinCompactionLag > 0 && now.Sub(s.newest()) < settings.MinCompactionLag
		if s.nextOffset > l.LastStableOffset() || tooYoung {
			break
		}
		c.sources = append(c.sources, source{s, s.size, s.nextOffset})
		if total += s.size; isDirty {
			dirty += s.size
			overdue = overdue || s.firstTimestamp > none && c.now-s.firstTimestamp > settings.MaxCompactionLag.Milliseconds()
		}
	}
	worthIt := float64(dirty) > settings.MinCleanableDirtyRatio*float64(total)
	tombstonesDue := total > 0 && l.tombstonesDue != 0 && c.now >= l.tombstonesDue
	if !worthIt && !overdue && !tombstonesDue {
		return nil
	}
	for id := range l.producers {
		last, _ := l.producers.last(id)
		c.lastBatches[last.LastOffset] = true
	}
	return c
}

// firstGroup returns as many segments as fit into one, so that a compacted log
// does not end up as thousands of tiny files.
func firstGroup(sources []source, segmentBytes int64) []source {
	size := sources[0].size
	for i := 1; i < len(sources); i++ {
		if size += sources[i].size; size > segmentBytes || sources[i].nextOffset-sources[0].segment.baseOffset > math.MaxInt32 {
			return sources[:i]
		}
	}
	return sources
}
