package logs

import (
	"bytes"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"glassbroker/broker/datadir"
)

// fakeDisk stands between the package and real files. It knows what has been
// flushed, so it can take back the rest as a power cut would.
type fakeDisk struct {
	mu     sync.Mutex
	t      testing.TB
	attic  string              // keeps removed files, for a removal that is taken back
	synced map[uint64][]byte   // each file's safe contents, by inode
	undo   map[string][]func() // each folder's changes since its last flush

	stepsLeft int // until the process dies; negative for never
	full      bool
	syncFails bool
	syncs     int
}

func useFakeDisk(t testing.TB) *fakeDisk {
	d := &fakeDisk{t: t, attic: t.TempDir(), synced: map[uint64][]byte{}, undo: map[string][]func(){}, stepsLeft: -1}
	realDisk := datadir.Disk
	t.Cleanup(func() { datadir.Disk = realDisk })
	datadir.Disk.Open, datadir.Disk.Write, datadir.Disk.Truncate, datadir.Disk.Sync, datadir.Disk.Rename, datadir.Disk.Remove = d.open, d.write, d.truncate, d.sync, d.rename, d.remove
	return d
}

func (d *fakeDisk) step(do func() error) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.stepsLeft == 0 {
		return syscall.EIO
	}
	if d.stepsLeft > 0 {
		d.stepsLeft--
	}
	return do()
}

func (d *fakeDisk) open(path string, flags int, mode os.FileMode) (file *os.File, err error) {
	err = d.step(func() error {
		_, missing := os.Stat(path)
		flags = flags&^os.O_WRONLY | os.O_RDWR // flush reads what it is to keep
		if file, err = os.OpenFile(path, flags, mode); err == nil && missing != nil {
			d.note(path, func() { _ = os.Remove(path) })
		}
		return err
	})
	return file, err
}

func (d *fakeDisk) write(file *os.File, data []byte, position int64) (int, error) {
	return len(data), d.step(func() error {
		if d.full || d.stepsLeft == 0 {
			_, _ = file.WriteAt(data[:len(data)/2], position)
			return syscall.ENOSPC
		}
		_, err := file.WriteAt(data, position)
		return err
	})
}

func (d *fakeDisk) truncate(file *os.File, size int64) error {
	return d.step(func() error { return file.Truncate(size) })
}

func (d *fakeDisk) sync(file *os.File) error {
	return d.step(func() error {
		d.syncs++
		info, err := file.Stat()
		switch {
		case err != nil || d.syncFails:
			return syscall.EIO
		case info.IsDir():
			delete(d.undo, file.Name())
		default:
			contents := make([]byte, info.Size())
			_, err = file.ReadAt(contents, 0)
			d.synced[inode(info)] = contents
		}
		return err
	})
}

func (d *fakeDisk) rename(from, to string) error {
	return d.step(func() error {
		restore := d.keep(to)
		d.note(to, func() {
			_ = os.Rename(to, from)
			restore()
		})
		return os.Rename(from, to)
	})
}

func (d *fakeDisk) remove(path string) error {
	return d.step(func() error {
		d.note(path, d.keep(path))
		return os.Remove(path)
	})
}

// keep also stops the file's inode from being given to another file.
func (d *fakeDisk) keep(path string) (restore func()) {
	kept := filepath.Join(d.attic, fmt.Sprint(rand.Uint64()))
	_ = os.Link(path, kept)
	return func() { _ = os.Link(kept, path) }
}

func (d *fakeDisk) note(path string, undo func()) {
	d.undo[filepath.Dir(path)] = append(d.undo[filepath.Dir(path)], undo)
}

// cutPower takes back some of each folder's latest changes, and leaves each file
// with some mixture of what was flushed and what was written since.
func (d *fakeDisk) cutPower(random *rand.Rand, root string) {
	for _, folder := range []string{filepath.Join(root, orders.String()), root} {
		changes := d.undo[folder]
		for _, undo := range slices.Backward(changes[random.IntN(len(changes)+1):]) {
			undo()
		}
	}
	clear(d.undo)
	require.NoError(d.t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, _ := entry.Info()
		written, _ := os.ReadFile(path)
		left := afterPowerCut(random, d.synced[inode(info)], written, filepath.Base(path) == topicIDFile)
		if d.synced[inode(info)] = left; bytes.Equal(left, written) {
			return nil
		}
		if err := os.WriteFile(path, left, 0o644); err != nil {
			return err
		}
		return os.Chtimes(path, info.ModTime(), info.ModTime())
	}))
}

func afterPowerCut(random *rand.Rand, synced, written []byte, allOrNothing bool) []byte {
	if allOrNothing || !bytes.HasPrefix(written, synced) {
		return [][]byte{synced, written}[random.IntN(2)]
	}
	left := slices.Clone(written[:len(synced)+random.IntN(len(written)-len(synced)+1)])
	if len(left) > len(synced) && random.IntN(2) == 0 {
		sector := (len(synced) + random.IntN(len(left)-len(synced))) / 512 * 512
		clear(left[max(sector, len(synced)):min(sector+512, len(left))])
	}
	return left
}

func inode(info fs.FileInfo) uint64 { return info.Sys().(*syscall.Stat_t).Ino }
