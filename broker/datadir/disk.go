package datadir

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Disk is how a data folder's files are changed. Tests replace these
// to fill the disk, or to cut the power between any two steps.
var Disk = struct {
	Open     func(path string, flags int, mode os.FileMode) (*os.File, error)
	Write    func(file *os.File, data []byte, position int64) (int, error)
	Truncate func(file *os.File, size int64) error
	Sync     func(file *os.File) error
	Rename   func(from, to string) error
	Remove   func(path string) error
}{os.OpenFile, (*os.File).WriteAt, (*os.File).Truncate, (*os.File).Sync, os.Rename, os.Remove}

// ErrFlushFailed marks the one disk error that cannot be tried again. The kernel
// may have dropped the pages that it could not write, and the next flush would
// then succeed without them.
var ErrFlushFailed = errors.New("the disk did not take what was written")

// FlushFile returns once the disk itself has what was written to the file.
func FlushFile(file *os.File) error {
	if err := Disk.Sync(file); err != nil {
		return fmt.Errorf("%w: %w", ErrFlushFailed, err)
	}
	return nil
}

// FlushPath flushes a file, or a folder: a file's name is part of its folder, and
// flushing the file alone does not make sure that it can be found again.
func FlushPath(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return FlushFile(file)
}

// WriteFrom makes data the end of a file, from position on.
func WriteFrom(path string, position int64, data []byte) error {
	file, err := Disk.Open(path, os.O_WRONLY|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	if err = Disk.Truncate(file, position); err == nil {
		_, err = Disk.Write(file, data, position)
	}
	return cmp.Or(err, file.Close())
}

// ReplaceFile changes a small file all at once, by renaming a new one over it.
// Until it is flushed, a power cut may leave it empty.
func ReplaceFile(path string, data []byte) error {
	if err := WriteFrom(path+temporarySuffix, 0, data); err != nil {
		return err
	}
	return Disk.Rename(path+temporarySuffix, path)
}

// ReplaceDurably leaves the old file or the new one, whenever the power fails.
func ReplaceDurably(path string, data []byte) error {
	if err := WriteFrom(path+temporarySuffix, 0, data); err != nil {
		return err
	}
	if err := FlushPath(path + temporarySuffix); err != nil {
		return err
	}
	return RenameDurably(path+temporarySuffix, path)
}

// RenameDurably returns once the new name would survive a power cut.
func RenameDurably(from, to string) error {
	if err := Disk.Rename(from, to); err != nil {
		return err
	}
	return FlushPath(filepath.Dir(to))
}

// RemoveIfThere removes a file, unless it is gone already.
func RemoveIfThere(path string) error {
	if err := Disk.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

const temporarySuffix = ".tmp"
