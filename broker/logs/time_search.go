package logs

// searchStart returns an offset such that every batch before its own is older
// than ms: it picks the segment by its greatest timestamp, and asks its time index.
func (l *Log) searchStart(ms int64) (from int64, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, s := range l.segments {
		if s.maxTimestamp < ms || s.nextOffset <= l.LogStartOffset() {
			continue
		}
		err = l.mendingIndexes(s, func() error {
			from = s.baseOffset
			entry := s.times.floor(ms)
			if entry < 0 {
				return nil
			}
			timestamp, offset := s.times.Entry(entry)
			from += offset
			return s.checkTimeEntry(timestamp, offset)
		})
		return max(from, l.LogStartOffset()), l.diskError(err)
	}
	return l.LogEndOffset(), nil
}

// MaxTimestamp finds the first record that has the log's greatest timestamp. As
// in Kafka, there is no answer while that record is not below limitOffset.
func (l *Log) MaxTimestamp(limitOffset int64) (Found, bool, error) {
	greatest := int64(0)
	l.mu.Lock()
	for _, s := range l.segments {
		if s.nextOffset > l.LogStartOffset() {
			greatest = max(greatest, s.maxTimestamp)
		}
	}
	l.mu.Unlock()
	return l.OffsetForTime(greatest, limitOffset)
}
