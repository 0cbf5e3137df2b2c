package logs

import (
	"sync"
	"sync/atomic"

	"glassbroker/broker/config"
	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
	"glassbroker/broker/records"
)

// upkeep is what a log needs for looking after its files.
type upkeep struct {
	folder   string
	manager  *Manager
	failure  atomic.Pointer[error]
	reported events.Once
	// mustCheckpoint numbers the last change to the log's offsets that has to be kept.
	mustCheckpoint atomic.Int64
	// diskWork lets one slow job run at a time: a flush, a truncation, or the
	// removal of segments. It is taken before mu, and appends do not need it.
	diskWork   sync.Mutex
	flushTimer flushTimer

	// The log's mu guards the rest.
	truncations int
	pending     unflushed
	// epochsBegun lets a flush see that this broker became the leader meanwhile.
	epochsBegun int
	// hole is the first offset of some segments that have gone missing, or -1.
	hole int64
	// lastISR is what isr-checkpoint holds, or nil.
	lastISR *metadata.ISRCheckpoint
	// tombstonesDue is the earliest delete horizon that compaction has seen, or 0.
	tombstonesDue int64
}

// Configure changes the settings, from the next append or clean-up on.
func (l *Log) Configure(settings config.Topic) {
	l.settings.Store(&settings)
	l.flushLater(&settings)
}

func (l *Log) clampHighWatermark(offset int64) {
	l.highWatermark.Store(min(max(offset, l.LogStartOffset()), l.LogEndOffset()))
	l.transactions.advance(l.HighWatermark())
}

// Size is the bytes of all segments, without their indexes.
func (l *Log) Size() int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return sizeOf(l.segments)
}

func sizeOf(segments []*segment) (size int64) {
	for _, s := range segments {
		size += s.size
	}
	return size
}

// indexInterval has a value during recovery too, when no topic is known yet.
func (l *Log) indexInterval() int {
	if settings := l.settings.Load(); settings != nil {
		return settings.IndexIntervalBytes
	}
	return 4096
}

// Validate checks what a producer sent against the topic's settings, and returns
// the batch to append. It takes no lock.
func (l *Log) Validate(data []byte) (records.Batch, error) {
	return records.Validate(data, l.TopicPartition, l.settings.Load())
}
