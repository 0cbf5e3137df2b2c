package logs

import (
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/datadir"
	"glassbroker/broker/events"
	"glassbroker/broker/records"
	"glassbroker/broker/wire"
)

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
	if errors.Is(cause, datadir.ErrFlushFailed) {
		return l.fail(cause)
	}
	if damage, ok := errors.AsType[*records.Damage](cause); ok {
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
	l.stopFlushTimer()
}

// undoAppend follows a write that failed. A full disk takes part of a batch, and
// without that part the log is whole.
func (l *Log) undoAppend(cause error) error {
	if err := datadir.Disk.Truncate(l.active().writer, l.active().size); err != nil {
		return l.fail(fmt.Errorf("%w, and then %w", cause, err))
	}
	return l.diskError(cause)
}
