package logs

import (
	"fmt"

	"glassbroker/broker/records"
)

func (l *Log) appendCopy(batch records.Batch) error {
	// After DeleteRecords the leader's log may start in the middle of a batch,
	// and a new follower that starts there is sent all of that batch.
	if start := l.LogStartOffset(); start == l.LogEndOffset() && batch.BaseOffset() < start && start <= batch.LastOffset() {
		if err := l.RestartAt(batch.BaseOffset()); err != nil {
			return err
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.Failed(); err != nil {
		return err
	}
	if batch.BaseOffset() < l.LogEndOffset() {
		return fmt.Errorf("the leader sent a batch from offset %d, but this log already ends at %d", batch.BaseOffset(), l.LogEndOffset())
	}
	return l.appendToSegment(batch)
}
