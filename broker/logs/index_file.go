package logs

import (
	"encoding/binary"
	"fmt"
	"iter"
	"os"
	"sort"
	"strings"

	"glassbroker/broker/datadir"
	"glassbroker/broker/records"
)

const valueSize = 4

// floorOfValues is floor for the other column, which is sorted too.
func (x *Index) floorOfValues(target int64) int {
	firstAbove := sort.Search(x.Len(), func(i int) bool {
		_, value := x.Entry(i)
		return value > target
	})
	return firstAbove - 1
}

// Len is the number of entries.
func (x *Index) Len() int { return len(x.entries) / (x.keySize + valueSize) }

// Entry returns the i-th pair.
func (x *Index) Entry(i int) (key, value int64) {
	entry := x.entries[i*(x.keySize+valueSize):]
	value = int64(binary.BigEndian.Uint32(entry[x.keySize:]))
	if x.keySize == 4 {
		return int64(binary.BigEndian.Uint32(entry)), value
	}
	return int64(binary.BigEndian.Uint64(entry)), value
}

// last returns the last pair, or none and 0.
func (x *Index) last() (key, value int64) {
	if x.Len() == 0 {
		return none, 0
	}
	return x.Entry(x.Len() - 1)
}

func (x *Index) add(key, value int64) {
	if x.keySize == 4 {
		x.entries = binary.BigEndian.AppendUint32(x.entries, uint32(key))
	} else {
		x.entries = binary.BigEndian.AppendUint64(x.entries, uint64(key))
	}
	x.entries = binary.BigEndian.AppendUint32(x.entries, uint32(value))
	x.dirty = true
}

// keep drops all but the first count entries.
func (x *Index) keep(count int) {
	if size := count * (x.keySize + valueSize); size < len(x.entries) {
		x.entries, x.saved, x.dirty = x.entries[:size], min(x.saved, size), true
	}
}

func (x *Index) save(path string) error {
	if !x.dirty {
		return nil
	}
	if err := datadir.WriteFrom(path, int64(x.saved), x.entries[x.saved:]); err != nil {
		x.saved = 0
		return err
	}
	x.saved, x.dirty = len(x.entries), false
	return nil
}

func emptyIndex(path string) Index {
	if strings.HasSuffix(path, TimeIndexSuffix) {
		return Index{keySize: 8, dirty: true}
	}
	return Index{keySize: 4, dirty: true}
}

// ReadIndex reads a file of either kind. Apache Kafka makes the active segment's
// index files in advance, so zeros at the end are not entries.
func ReadIndex(path string) (Index, error) {
	x := emptyIndex(path)
	var err error
	if x.entries, err = os.ReadFile(path); err != nil {
		return x, err
	}
	x.saved, x.dirty = len(x.entries), false
	if len(x.entries)%(x.keySize+valueSize) != 0 {
		return x, fmt.Errorf("%s has %d bytes, which is not a whole number of entries", path, len(x.entries))
	}
	for key, value := x.last(); key == 0 && value == 0; key, value = x.last() {
		x.keep(x.Len() - 1)
	}
	return x, nil
}

// Check reports an entry that does not follow the one before: both columns rise.
func (x *Index) Check() error {
	lastKey, lastValue := int64(none), int64(none)
	for i := range x.Len() {
		key, value := x.Entry(i)
		if key <= lastKey || value <= lastValue {
			return fmt.Errorf("entry %d of the index is out of order", i)
		}
		lastKey, lastValue = key, value
	}
	return nil
}

// headersFrom walks the headers from an index entry on, or for -1 from the start. It
// fails if the entry does not lead to the batch that it names.
func (s *segment) headersFrom(entry int) iter.Seq2[records.Stored, error] {
	if entry < 0 {
		return s.file.headers(0, s.size)
	}
	indexed, position := s.offsets.Entry(entry)
	return func(yield func(records.Stored, error) bool) {
		for batch, err := range s.file.headers(position, s.size) {
			if batch.Position == position && (err != nil || batch.LastOffset() != s.baseOffset+indexed) {
				err = errWrongIndex
			}
			if !yield(batch, err) {
				return
			}
		}
	}
}

// batchAt is find for a position in the file, which must be below its size.
func (s *segment) batchAt(position int64) (records.Stored, error) {
	return s.hop(s.offsets.floorOfValues(position), func(batch records.Stored) bool { return batch.Position+batch.Size() > position })
}
