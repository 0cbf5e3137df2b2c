package records

import (
	"fmt"
	"iter"
	"os"
	"slices"
)

// Stored is a batch, or just its header, and where it lies in its file.
type Stored struct {
	Batch
	Position int64
}

// Damage is a place in a segment that does not hold the batch it should.
type Damage struct {
	File     string
	Position int64
	Cause    error
}

func (d *Damage) Error() string {
	return fmt.Sprintf("%s is damaged at position %d: %v", d.File, d.Position, d.Cause)
}

// Batches walks the batches between two positions of a segment's file. It does
// not check their checksums, and each is valid only until the next.
func Batches(file *os.File, from, to int64) iter.Seq2[Stored, error] {
	return Scan(file, from, to, true)
}

// Headers is like Batches, but hops from header to header by their lengths.
func Headers(file *os.File, from, to int64) iter.Seq2[Stored, error] {
	return Scan(file, from, to, false)
}

// Scan is Batches if whole is set, and otherwise Headers.
func Scan(file *os.File, from, to int64, whole bool) iter.Seq2[Stored, error] {
	return func(yield func(Stored, error) bool) {
		// One read covers the usual distance between two index entries.
		ahead := readAhead{file: file, end: to, atLeast: 4096 + HeaderSize, buffer: borrowBuffer()}
		defer returnBuffer(ahead.buffer)
		if whole {
			ahead.atLeast = 256 << 10
		}
		for position := from; position < to; {
			batch, err := ahead.read(position, min(HeaderSize, to-position))
			if err == nil {
				if cause := batch.CheckHeader(to - position); cause != nil {
					err = &Damage{file.Name(), position, cause}
				} else if whole {
					batch, err = ahead.read(position, batch.Size())
				}
			}
			if !yield(Stored{batch, position}, err) || err != nil {
				return
			}
			position += batch.Size()
		}
	}
}

// readAhead serves small forward reads from a few large ones.
type readAhead struct {
	file         *os.File
	end, atLeast int64
	buffer       *[]byte
	from, to     int64 // the part of the file that is in the buffer
}

func (r *readAhead) read(position, size int64) (Batch, error) {
	if position+size > r.to {
		r.from, r.to = position, min(r.end, position+max(size, r.atLeast))
		*r.buffer = slices.Grow((*r.buffer)[:0], int(r.to-r.from))[:r.to-r.from]
		if _, err := r.file.ReadAt(*r.buffer, position); err != nil {
			return nil, fmt.Errorf("reading %s at position %d: %w", r.file.Name(), position, err)
		}
	}
	return (*r.buffer)[position-r.from:][:size], nil
}
