package logs

import (
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/wire"
)

// Appended says where a batch went.
type Appended struct {
	FirstOffset   int64
	EndOffset     int64 // the offset after its last record
	LogAppendTime int64 // -1 when the producer's timestamps were kept
	Duplicate     bool  // it was there already, and nothing was written
}

// AppendAsLeader gives a validated batch the next offsets and writes it.
//
// This is all there is to Kafka's ordering: one lock and one counter for each
// partition. Whoever takes the lock first gets the lower offsets. Another
// partition has another counter, so between the two there is no order to keep.
//
// In Kafka: UnifiedLog.appendAsLeader. Lab 2.
func (l *Log) AppendAsLeader(batch Batch, leaderEpoch int32) (Appended, error) {
	appended, err := l.appendNext(batch, leaderEpoch)
	if err != nil {
		return Appended{}, err
	}
	return appended, l.syncIfDue()
}

// appendNext is the part of a leader's append that happens one at a time.
func (l *Log) appendNext(batch Batch, leaderEpoch int32) (Appended, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.Failed(); err != nil {
		return Appended{}, err
	}
	batch.setInt64(baseOffsetAt, l.EndOffset())
	batch.setInt32(leaderEpochAt, leaderEpoch)
	if first, repeated := l.producers.findDuplicate(batch); repeated {
		return Appended{first.LastOffset - int64(first.OffsetDelta), first.LastOffset + 1, first.Timestamp, true}, nil
	}
	if err := l.producers.checkSequence(batch); err != nil {
		return Appended{}, err
	}
	appended := Appended{FirstOffset: batch.BaseOffset(), EndOffset: batch.LastOffset() + 1, LogAppendTime: none}
	if batch.Is(LogAppendTime) {
		appended.LogAppendTime = time.Now().UnixMilli()
		batch.setInt64(maxTimestampAt, appended.LogAppendTime)
		batch.seal()
	}
	return appended, l.write(batch)
}

// AppendAsFollower copies batches from the leader, offsets and epochs included,
// so that the replicas are the same byte for byte. Compaction may have left gaps
// between them, and the fetch's size limit may have cut the last one short.
func (l *Log) AppendAsFollower(records []byte) error {
	for {
		batch, err := firstBatch(records)
		if errors.Is(err, ErrCutShort) {
			return l.syncIfDue()
		}
		if err != nil {
			return wire.Errorf(kerr.CorruptMessage, "the leader's records at offset %d are damaged: %v", l.EndOffset(), err)
		}
		if err := l.appendCopy(batch); err != nil {
			return err
		}
		records = records[len(batch):]
	}
}

func (l *Log) appendCopy(batch Batch) error {
	// After DeleteRecords the leader's log may start in the middle of a batch,
	// and a new follower that starts there is sent all of that batch.
	if start := l.StartOffset(); start == l.EndOffset() && batch.BaseOffset() < start && start <= batch.LastOffset() {
		if err := l.RestartAt(batch.BaseOffset()); err != nil {
			return err
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.Failed(); err != nil {
		return err
	}
	if batch.BaseOffset() < l.EndOffset() {
		return fmt.Errorf("the leader sent a batch from offset %d, but this log already ends at %d", batch.BaseOffset(), l.EndOffset())
	}
	return l.write(batch)
}

// write puts a batch at the end of the active segment. It goes to the kernel's
// page cache, which outlives this process but not the machine: see Sync.
func (l *Log) write(batch Batch) error {
	if err := l.KeepOffsets(); err != nil {
		return err
	}
	if err := l.rollIfDue(batch); err != nil {
		return l.diskError(err)
	}
	active := l.active()
	if err := active.append(batch, l.indexInterval()); err != nil {
		// A full disk takes part of a batch. Without that part the log is whole.
		if undoErr := disk.truncate(active.writer, active.size); undoErr != nil {
			return l.fail(fmt.Errorf("%w, and then %w", err, undoErr))
		}
		return l.diskError(err)
	}
	l.producers.remember(batch)
	if batch.LeaderEpoch() != l.epochs.Latest() {
		l.setEpochs(l.epochs.with(batch.LeaderEpoch(), batch.BaseOffset()))
	}
	l.end.Store(active.end)
	return nil
}
