package logs

import (
	"bytes"
	"errors"
)

var errWrongIndex = errors.New("an index entry does not match the batch that it points at")

// find returns the header of the first batch that ends at or after offset: a
// binary search of the index, then a walk. Past the last batch, it returns just
// the position of the segment's end.
func (s *segment) find(offset int64) (Stored, error) {
	if offset >= s.end || s.size == 0 {
		return Stored{Position: s.size}, nil
	}
	return s.hop(s.offsets.floor(offset-s.base), func(batch Stored) bool { return batch.LastOffset() >= offset })
}

// batchAt is find for a position in the file, which must be below its size.
func (s *segment) batchAt(position int64) (Stored, error) {
	return s.hop(s.offsets.floorOfValues(position), func(batch Stored) bool { return batch.Position+batch.Size() > position })
}

// hop goes from header to header, from an index entry or, for -1, from the start.
func (s *segment) hop(entry int, wanted func(Stored) bool) (Stored, error) {
	var indexed, position int64
	if entry >= 0 {
		indexed, position = s.offsets.Entry(entry)
	}
	for batch, err := range s.file.headers(position, s.size) {
		switch {
		case entry >= 0 && batch.Position == position && (err != nil || batch.LastOffset() != s.base+indexed):
			return Stored{}, errWrongIndex
		case err != nil:
			return Stored{}, err
		case wanted(batch):
			return Stored{bytes.Clone(batch.Batch), batch.Position}, nil
		}
	}
	return Stored{}, errWrongIndex
}
