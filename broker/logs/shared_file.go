package logs

import (
	"iter"
	"os"
	"sync"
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
		file, err := disk.open(f.path, os.O_RDWR|flags, 0o644)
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
		_ = f.open.Close() // whatever had to be kept was synced before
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
func (f *sharedFile) scan(from, to int64, whole bool) iter.Seq2[Stored, error] {
	return func(yield func(Stored, error) bool) {
		err := f.use(func(file *os.File) error {
			scan(file, from, to, whole)(yield)
			return nil
		})
		if err != nil {
			yield(Stored{Position: -1}, err)
		}
	}
}

func (f *sharedFile) headers(from, to int64) iter.Seq2[Stored, error] { return f.scan(from, to, false) }
func (f *sharedFile) batches(from, to int64) iter.Seq2[Stored, error] { return f.scan(from, to, true) }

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
