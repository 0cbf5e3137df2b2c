package logs

import (
	"sort"
	"sync"
	"sync/atomic"

	"glassbroker/broker/config"
	"glassbroker/broker/metadata"
)

// none is Kafka's value for an offset, a timestamp or an epoch that is absent.
const none = -1

// Log is one partition's records on this broker. It is safe for concurrent use.
//
//	log start offset   high watermark   log end offset
//	    ▼                   ▼              ▼
//	[ segment ][ segment ][ active segment ]◀── appends
//
// In Kafka: UnifiedLog and LocalLog. Labs 2 and 5.
type Log struct {
	TopicPartition metadata.TopicPartition
	TopicID        metadata.UUID
	settings       atomic.Pointer[config.Topic] // nil until the topic is known

	// These change under mu. They are atomic, like AtomicLong, so that no reader waits.
	logStartOffset   atomic.Int64
	highWatermark    atomic.Int64
	logEndOffset     atomic.Int64
	recoveryPoint    atomic.Int64
	firstDirtyOffset atomic.Int64 // compaction has not yet looked at what lies from here on

	mu        sync.Mutex // guards the rest, and puts appends in order
	segments  []*segment // by base offset; never empty unless the log has failed
	epochs    Epochs
	producers producers
	upkeep    // the folder, failures, and diskWork: a lock for flushing and for deleting files

	transactions transactions // for lab 18
}

// LogStartOffset is the first offset that can be read.
func (l *Log) LogStartOffset() int64 { return l.logStartOffset.Load() }

// LogEndOffset is the offset that the next record will get: one more than the last
// record's. Kafka's documents call it the LEO.
func (l *Log) LogEndOffset() int64 { return l.logEndOffset.Load() }

// RecoveryPoint is the end of what has been flushed, and so would survive a power cut.
func (l *Log) RecoveryPoint() int64 { return l.recoveryPoint.Load() }

// HighWatermark is the end of what consumers may read.
func (l *Log) HighWatermark() int64 { return l.highWatermark.Load() }

// SetHighWatermark records what replication has decided. Retention and
// compaction never pass it, since a record above it may yet be truncated.
func (l *Log) SetHighWatermark(offset int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.clampHighWatermark(offset)
}

func (l *Log) active() *segment { return l.segments[len(l.segments)-1] }

// segmentFor returns the number of the first segment with a record at or after
// offset, or else of the active one.
func (l *Log) segmentFor(offset int64) int {
	return sort.Search(len(l.segments)-1, func(i int) bool { return l.segments[i].nextOffset > offset })
}
