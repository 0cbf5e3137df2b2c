package logs

import (
	"iter"
	"os"
	"sync"

	"glassbroker/broker/datadir"
	"glassbroker/broker/records"
	"glassbroker/broker/wire"
)

// sharedFile is a segment's .log file, open only while somebody uses it.
//
// Kafka keeps every segment open, and so stops once there are more of them than
// ulimit -n allows. Here a log holds its active segment, and a read opens an older
// one. A deleted file can be read for as long as it stays open, so retention need
// not wait for a response that is being sent.
type sharedFile struct {
	path string

	mu    sync.Mutex
	open  *os.File
	users int
}

// acquire returns the open file. Each call that succeeds needs one release.
func (f *sharedFile) acquire() (*os.File, error) { return f.acquireWith(0) }

func (f *sharedFile) acquireWith(flags int) (*os.File, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.users == 0 {
		file, err := datadir.Disk.Open(f.path, os.O_RDWR|flags, 0o644)
		if err != nil {
			return nil, err
		}
		f.open = file
	}
	f.users++
	return f.open, nil
}

func (f *sharedFile) release() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.users--
	if f.users == 0 {
		_ = f.open.Close() // whatever had to be kept was flushed before
	}
}

// use lends the open file to work.
func (f *sharedFile) use(work func(*os.File) error) error {
	file, err := f.acquire()
	if err != nil {
		return err
	}
	defer f.release()
	return work(file)
}

// scan is Batches or Headers for a file that may not be open.
func (f *sharedFile) scan(from, to int64, whole bool) iter.Seq2[records.Stored, error] {
	return func(yield func(records.Stored, error) bool) {
		err := f.use(func(file *os.File) error {
			records.Scan(file, from, to, whole)(yield)
			return nil
		})
		if err != nil {
			yield(records.Stored{Position: -1}, err)
		}
	}
}

func (f *sharedFile) headers(from, to int64) iter.Seq2[records.Stored, error] {
	return f.scan(from, to, false)
}
func (f *sharedFile) batches(from, to int64) iter.Seq2[records.Stored, error] {
	return f.scan(from, to, true)
}

// openWriter makes a segment fit to be the active one.
func (s *segment) openWriter() (err error) {
	if s.writer == nil {
		s.writer, err = s.file.acquire()
	}
	return err
}

// closeWriter ends the log's own use of the file. Reads in progress keep theirs.
func (s *segment) closeWriter() {
	if s.writer != nil {
		s.writer = nil
		s.file.release()
	}
}

// region is a part of the file, which stays open until the region is released.
func (s *segment) region(position, length int64) (*wire.Region, error) {
	file, err := s.file.acquire()
	if err != nil {
		return nil, err
	}
	truncations := s.truncations.Load()
	return &wire.Region{
		File: file, Position: position, Length: length, Release: s.file.release,
		Truncated: func() bool { return s.truncations.Load() != truncations },
	}, nil
}

// wholeBatch reads the batch that a header begins.
func (f *sharedFile) wholeBatch(header records.Stored) (records.Batch, error) {
	batch := make(records.Batch, header.Size())
	err := f.use(func(file *os.File) error {
		_, err := file.ReadAt(batch, header.Position)
		return err
	})
	if err == nil && !batch.Intact() {
		err = &records.Damage{File: f.path, Position: header.Position, Cause: records.ErrChecksum}
	}
	return batch, err
}
