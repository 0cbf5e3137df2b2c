package logs

// Found is a record that a search by time has found.
type Found struct {
	Offset, Timestamp int64
	LeaderEpoch       int32
}

// OffsetForTime finds the first record below limitOffset whose timestamp is at
// least ms. Timestamps come from producers and need not rise with offsets, so
// later records may well be older.
//
// In Kafka: UnifiedLog.fetchOffsetByTimestamp. Lab 5.
func (l *Log) OffsetForTime(ms, limitOffset int64) (Found, bool, error) {
	from, err := l.searchStart(ms)
	if err != nil {
		return Found{}, false, err
	}
	for batch, err := range l.batches(from, l.EndOffset()) {
		if err != nil {
			return Found{}, false, err
		}
		if batch.MaxTimestamp() < ms {
			continue
		}
		for record, err := range batch.Records() {
			if err != nil || record.Offset >= limitOffset {
				return Found{}, false, err
			}
			if record.Timestamp >= ms && record.Offset >= l.StartOffset() {
				return Found{record.Offset, record.Timestamp, batch.LeaderEpoch()}, true, nil
			}
		}
	}
	return Found{}, false, nil
}

// searchStart returns an offset such that every batch before its own is older
// than ms: it picks the segment by its greatest timestamp, and asks its time index.
func (l *Log) searchStart(ms int64) (from int64, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, s := range l.segments {
		if s.maxTimestamp < ms || s.end <= l.StartOffset() {
			continue
		}
		err = l.mendingIndexes(s, func() error {
			from = s.base
			entry := s.times.floor(ms)
			if entry < 0 {
				return nil
			}
			timestamp, offset := s.times.Entry(entry)
			from += offset
			return s.checkTimeEntry(timestamp, offset)
		})
		return max(from, l.StartOffset()), l.diskError(err)
	}
	return l.EndOffset(), nil
}

// MaxTimestamp finds the first record that has the log's greatest timestamp. As
// in Kafka, there is no answer while that record is not below limitOffset.
func (l *Log) MaxTimestamp(limitOffset int64) (Found, bool, error) {
	greatest := int64(0)
	l.mu.Lock()
	for _, s := range l.segments {
		if s.end > l.StartOffset() {
			greatest = max(greatest, s.maxTimestamp)
		}
	}
	l.mu.Unlock()
	return l.OffsetForTime(greatest, limitOffset)
}
