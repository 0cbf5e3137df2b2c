package logs

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// disk is how this package changes its files. Tests replace these
// to fill the disk, or to cut the power between any two steps.
var disk = struct {
	open     func(path string, flags int, mode os.FileMode) (*os.File, error)
	write    func(file *os.File, data []byte, position int64) (int, error)
	truncate func(file *os.File, size int64) error
	sync     func(file *os.File) error
	rename   func(from, to string) error
	remove   func(path string) error
}{os.OpenFile, (*os.File).WriteAt, (*os.File).Truncate, (*os.File).Sync, os.Rename, os.Remove}

// errSyncFailed marks the one disk error that cannot be tried again. The kernel
// may have dropped the pages that it could not write, and the next sync would
// then succeed without them.
var errSyncFailed = errors.New("the disk did not take what was written")

func syncFile(file *os.File) error {
	if err := disk.sync(file); err != nil {
		return fmt.Errorf("%w: %w", errSyncFailed, err)
	}
	return nil
}

// syncPath syncs a file, or a folder: a file's name is part of its folder, and
// syncing the file alone does not make sure that it can be found again.
func syncPath(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return syncFile(file)
}

// writeFrom makes data the end of a file, from position on.
func writeFrom(path string, position int64, data []byte) error {
	file, err := disk.open(path, os.O_WRONLY|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	if err = disk.truncate(file, position); err == nil {
		_, err = disk.write(file, data, position)
	}
	return cmp.Or(err, file.Close())
}

// replaceFile changes a small file all at once, by renaming a new one over it.
// Until it is synced, a power cut may leave it empty.
func replaceFile(path string, data []byte) error {
	if err := writeFrom(path+temporarySuffix, 0, data); err != nil {
		return err
	}
	return disk.rename(path+temporarySuffix, path)
}

// replaceDurably leaves the old file or the new one, whenever the power fails.
func replaceDurably(path string, data []byte) error {
	if err := writeFrom(path+temporarySuffix, 0, data); err != nil {
		return err
	}
	if err := syncPath(path + temporarySuffix); err != nil {
		return err
	}
	return renameDurably(path+temporarySuffix, path)
}

func renameDurably(from, to string) error {
	if err := disk.rename(from, to); err != nil {
		return err
	}
	return syncPath(filepath.Dir(to))
}

func removeIfThere(path string) error {
	if err := disk.remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
