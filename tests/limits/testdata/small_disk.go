package datadir

// This file joins broker/datadir through -overlay, in the build of full_disk_test.go
// only. It gives a node's data folder a size, which takes no right to mount anything.

import (
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"
)

const smallDiskBytes = 8 << 20

var (
	smallDisk   = filepath.Join(filepath.Dir(os.Getenv("LOG_DIR")), "data")
	smallDiskMu sync.Mutex // keeps two writes from taking the same room
)

func init() {
	write := Disk.Write
	Disk.Write = func(file *os.File, data []byte, position int64) (int, error) {
		smallDiskMu.Lock()
		defer smallDiskMu.Unlock()
		info, err := file.Stat()
		if err != nil {
			return 0, err
		}
		growth := position + int64(len(data)) - info.Size()
		if growth > 0 && growth > roomOnSmallDisk() {
			return 0, &os.PathError{Op: "write", Path: file.Name(), Err: syscall.ENOSPC}
		}
		return write(file, data, position)
	}
}

// roomOnSmallDisk leaves out raft.db, which is mostly holes: see ChargeRaftAppend.
func roomOnSmallDisk() int64 {
	room := int64(smallDiskBytes)
	_ = filepath.Walk(smallDisk, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() && info.Name() != "raft.db" {
			room -= info.Size()
		}
		return nil
	})
	return room
}

// ChargeRaftAppend stands in for the writes of Raft's library, which pass no hook.
// It takes the worst case, in which each append needs new pages.
func ChargeRaftAppend() error {
	file, err := os.OpenFile(filepath.Join(smallDisk, "raft.pages"), os.O_WRONLY|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	_, err = Disk.Write(file, make([]byte, 16<<10), info.Size())
	return err
}
