package logs

import (
	"errors"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/wire"
)

// Read returns the part of a file that holds the records from offset up to
// limitOffset, or nil if there are none. The caller must release it.
//
// It reads no record. The result is a place, and the network thread has the
// kernel send those bytes straight from the page cache. So the region starts
// with the whole batch that holds offset, and clients skip what comes before it.
// With atLeastOne that batch goes whatever its size, or a consumer with a small
// limit could never get past it.
//
// In Kafka: LocalLog.read and LogSegment.read. Labs 2 and 5.
func (l *Log) Read(offset, limitOffset int64, maxBytes int, atLeastOne bool) (*wire.Region, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.Failed(); err != nil {
		return nil, err
	}
	if offset < l.LogStartOffset() || offset > l.LogEndOffset() {
		return nil, kerr.OffsetOutOfRange
	}
	if offset >= min(limitOffset, l.LogEndOffset()) {
		return nil, nil
	}
	s := l.segments[l.segmentFor(offset)]
	region, err := s.read(offset, limitOffset, int64(maxBytes), atLeastOne)
	if errors.Is(err, errWrongIndex) {
		region, err = l.rebuildIndexesAndRead(s, offset, limitOffset, int64(maxBytes), atLeastOne)
	}
	return region, l.diskError(err)
}

// read turns two offsets into two positions in the segment's file.
//
// Where maxBytes falls inside a batch, Kafka cuts that batch short, and the client
// drops the piece and asks for the batch again. Here the region ends before it (lab 17).
func (s *segment) read(offset, limitOffset, maxBytes int64, atLeastOne bool) (*wire.Region, error) {
	first, err := s.find(offset)
	if err != nil {
		return nil, err
	}
	limit, err := s.find(limitOffset)
	if err != nil || first.Position >= limit.Position {
		return nil, err
	}
	if first.Size() > maxBytes && !atLeastOne {
		return nil, nil
	}
	room := max(maxBytes, first.Size())
	if room < limit.Position-first.Position {
		limit, err = s.batchAt(first.Position + room)
		if err != nil {
			return nil, err
		}
	}
	return s.region(first.Position, limit.Position-first.Position)
}
