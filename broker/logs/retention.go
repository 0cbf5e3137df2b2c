package logs

import (
	"fmt"
	"time"
)

// expired returns a cause for each of the oldest segments that may go.
//
// Records go a whole segment at a time, and only from the front. So a record
// outlives retention.ms until the newest in its segment has expired too, and the
// log stays at or above retention.bytes. Whether anyone has read them is not asked.
//
// In Kafka: UnifiedLog.deleteOldSegments. Lab 5.
func (l *Log) expired(now time.Time) (causes []string) {
	settings := l.settings.Load()
	bytesAfter := sizeOf(l.segments)
	for i, s := range l.segments {
		if !l.isDeletable(i) {
			break
		}
		bytesAfter -= s.size
		age := now.Sub(s.newest())
		var cause string
		switch {
		case s.nextOffset <= l.LogStartOffset() && s != l.active():
			cause = fmt.Sprintf("the log now starts at offset %d", l.LogStartOffset())
		case settings.Delete && settings.RetentionBytes >= 0 && bytesAfter >= settings.RetentionBytes:
			cause = fmt.Sprintf("the %d bytes after it still cover retention.bytes=%d", bytesAfter, settings.RetentionBytes)
		case settings.Delete && settings.Retention >= 0 && age > settings.Retention:
			cause = fmt.Sprintf("its newest record is %d ms old, more than retention.ms=%d", age.Milliseconds(), settings.Retention.Milliseconds())
		default:
			return causes
		}
		causes = append(causes, cause)
	}
	return causes
}
