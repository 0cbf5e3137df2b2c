package logs

import (
	"errors"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/records"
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
func (l *Log) AppendAsLeader(batch records.Batch, leaderEpoch int32) (Appended, error) {
	appended, err := l.appendNext(batch, leaderEpoch)
	if err != nil {
		return Appended{}, err
	}
	return appended, l.flushIfDue()
}

// appendNext is the part of a leader's append that happens one at a time.
func (l *Log) appendNext(batch records.Batch, leaderEpoch int32) (Appended, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.admit(batch); err != nil {
		return Appended{}, err
	}
	batch.Stamp(l.LogEndOffset(), leaderEpoch)
	earlier, isRetry := l.producers.findDuplicate(batch)
	if isRetry {
		return earlier.asDuplicate(), nil
	}
	if err := l.producers.checkSequence(batch); err != nil {
		return Appended{}, err
	}
	appended := Appended{FirstOffset: batch.BaseOffset(), EndOffset: batch.LastOffset() + 1}
	appended.LogAppendTime = batch.StampAppendTime(time.Now())
	return appended, l.appendToSegment(batch)
}

// appendToSegment puts a batch at the end of the active segment. It goes to the page
// cache, the kernel's memory for files. That outlives this process, but a power cut
// loses it until it is flushed.
//
// In Kafka: UnifiedLog.append. Lab 1.
func (l *Log) appendToSegment(batch records.Batch) error {
	if err := l.KeepOffsets(); err != nil { // nothing to do, unless the log has just been cut
		return err
	}
	if err := l.rollIfDue(batch); err != nil {
		return l.diskError(err)
	}
	active := l.active()
	if err := active.append(batch, l.indexInterval()); err != nil {
		return l.undoAppend(err)
	}
	l.noteProducer(batch)
	l.noteEpoch(batch)
	l.logEndOffset.Store(active.nextOffset)
	return nil
}

// Flush returns once everything appended before the call would survive a power
// cut. Appends go on meanwhile, and callers that had to queue behind a flush find
// that one more covers them all.
//
// In Kafka: UnifiedLog.flush, which by default no write waits for. Kafka counts
// on the other replicas instead.
func (l *Log) Flush() error {
	wanted := l.LogEndOffset()
	l.diskWork.Lock()
	defer l.diskWork.Unlock()
	if l.RecoveryPoint() >= wanted {
		return l.Failed()
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.flushChanges(appendsGoOn) // it lets go of mu while it waits for the disk
}

// flushIfDue applies flush.messages, which by default is never due.
func (l *Log) flushIfDue() error {
	settings := l.settings.Load()
	l.flushLater(settings) // flush.ms
	every := settings.FlushMessages
	if every > 0 && l.LogEndOffset()-l.RecoveryPoint() >= every {
		return l.Flush()
	}
	return nil
}

// AppendAsFollower copies batches from the leader, offsets and epochs included,
// so that the replicas are the same byte for byte. Compaction may have left gaps
// between them, and the fetch's size limit may have cut the last one short.
func (l *Log) AppendAsFollower(data []byte) error {
	for {
		batch, err := records.FirstBatch(data)
		if errors.Is(err, records.ErrCutShort) {
			return l.flushIfDue()
		}
		if err != nil {
			return wire.Errorf(kerr.CorruptMessage, "the leader's records at offset %d are damaged: %v", l.LogEndOffset(), err)
		}
		if err := l.appendCopy(batch); err != nil {
			return err
		}
		data = data[len(batch):]
	}
}
