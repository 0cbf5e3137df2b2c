package logs

import (
	"errors"
	"sort"
	"sync"
	"sync/atomic"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/config"
	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
	"glassbroker/broker/wire"
)

// Log is one partition's records on this broker. It is safe for concurrent use.
//
//	  start           high watermark      end
//	    ▼                   ▼              ▼
//	[ segment ][ segment ][ active segment ]◀── appends
//
// In Kafka: UnifiedLog and LocalLog. Labs 2 and 5.
type Log struct {
	TopicPartition metadata.TopicPartition
	TopicID        metadata.UUID

	folder   string
	manager  *Manager
	settings atomic.Pointer[config.Topic] // nil until the topic is known
	failure  atomic.Pointer[error]
	reported events.Once

	// These change under mu. They are atomic so that no reader waits for a write.
	start, highWatermark, end atomic.Int64
	synced                    atomic.Int64 // all below it would survive a power cut
	compacted                 atomic.Int64 // below it, each key appears once

	// mustCheckpoint numbers the last change to those offsets that has to be kept.
	mustCheckpoint atomic.Int64

	// diskWork lets one slow job run at a time: a sync, a truncation, or the
	// removal of segments. It is taken before mu, and appends do not need it.
	diskWork sync.Mutex

	mu          sync.Mutex // guards the rest, and puts appends in order
	segments    []*segment // by base offset; never empty unless the log has failed
	epochs      Epochs
	producers   producers
	truncations int
	pending     pendingSync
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
func (l *Log) Configure(settings config.Topic) { l.settings.Store(&settings) }

// StartOffset is the first offset that can be read.
func (l *Log) StartOffset() int64 { return l.start.Load() }

// EndOffset is the offset that the next record will get.
func (l *Log) EndOffset() int64 { return l.end.Load() }

// SyncedOffset is the end of what is known to be on the disk itself.
func (l *Log) SyncedOffset() int64 { return l.synced.Load() }

// HighWatermark is the end of what consumers may read.
func (l *Log) HighWatermark() int64 { return l.highWatermark.Load() }

// SetHighWatermark records what replication has decided. Retention and
// compaction never pass it, since a record above it may yet be truncated.
func (l *Log) SetHighWatermark(offset int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.clampHighWatermark(offset)
}

func (l *Log) clampHighWatermark(offset int64) {
	l.highWatermark.Store(min(max(offset, l.StartOffset()), l.EndOffset()))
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

func (l *Log) active() *segment { return l.segments[len(l.segments)-1] }

// segmentFor returns the number of the first segment with a record at or after
// offset, or else of the active one.
func (l *Log) segmentFor(offset int64) int {
	return sort.Search(len(l.segments)-1, func(i int) bool { return l.segments[i].end > offset })
}

// indexInterval has a value during recovery too, when no topic is known yet.
func (l *Log) indexInterval() int {
	if settings := l.settings.Load(); settings != nil {
		return settings.IndexIntervalBytes
	}
	return 4096
}

// Failed returns an error once the log is closed or can no longer be trusted.
// Any other error from a Log leaves it whole, and the call may be tried again.
func (l *Log) Failed() error {
	if failure := l.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}

// fail takes the log out of service. Only recovery can tell what its files hold.
func (l *Log) fail(cause error) error {
	if l.failure.CompareAndSwap(nil, new(wire.Errorf(kerr.KafkaStorageError, "the log of %v is offline after a disk error", l.TopicPartition))) {
		events.Storage.Error("log-offline", "{partition} is offline on this broker until it restarts: {cause}",
			"partition", l.TopicPartition, "cause", cause).Log()
	}
	return l.Failed()
}

// diskError tells the operator the cause, and returns what the client is told.
func (l *Log) diskError(cause error) error {
	if cause == nil {
		return nil
	}
	if errors.Is(cause, errSyncFailed) {
		return l.fail(cause)
	}
	if damage, ok := errors.AsType[*Damage](cause); ok {
		l.reported.Log(damage.Error(), events.Storage.Error("log-damaged", "{file} is damaged at position {position}: {cause}. Nothing was changed",
			"file", damage.File, "position", damage.Position, "cause", damage.Cause))
		return wire.Errorf(kerr.CorruptMessage, "the log of %v is damaged: see the broker's server.log", l.TopicPartition)
	}
	l.reported.Log(cause.Error(), events.Storage.Error("disk-error", "The disk refused work for {partition}, whose log is still whole: {cause}",
		"partition", l.TopicPartition, "cause", cause))
	return wire.Errorf(kerr.KafkaStorageError, "disk error in the log of %v: see the broker's server.log", l.TopicPartition)
}

// close lets go of the files. Reads in progress keep theirs open.
func (l *Log) close() {
	l.diskWork.Lock()
	defer l.diskWork.Unlock()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.failure.Store(new(wire.Errorf(kerr.KafkaStorageError, "the log of %v is closed", l.TopicPartition)))
	for _, s := range l.segments {
		s.closeWriter()
	}
	l.segments = nil
}
