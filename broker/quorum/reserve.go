package quorum

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"syscall"
)

// Records share a disk with the metadata log, and may fill it. But a broker cannot
// register, nor can a topic be deleted to make room, without a write to that log.
// So a file of zeros holds some room, and gives it up a piece at a time: what is
// freed and not used at once goes to the producers.
const (
	reserveFile  = "reserve"
	reserveBytes = 4 << 20
	reservePiece = 64 << 10
)

// fillReserve takes as much of the room as there is.
func (d *disk) fillReserve() {
	file, err := os.OpenFile(filepath.Join(d.path, reserveFile), os.O_WRONLY|os.O_CREATE, 0o644)
	if err != nil {
		return
	}
	defer file.Close()
	size, err := file.Seek(0, io.SeekEnd)
	zeros := make([]byte, reservePiece)
	for ; err == nil && size < reserveBytes; size += reservePiece {
		_, err = file.Write(zeros)
	}
}

// withReserve tries a write again for as long as the disk is full and the reserve
// is not empty. A write to the log that fails has changed nothing.
func (d *disk) withReserve(write func() error) error {
	path := filepath.Join(d.path, reserveFile)
	for {
		err := write()
		if !errors.Is(err, syscall.ENOSPC) && !errors.Is(err, syscall.EDQUOT) {
			return err
		}
		info, missing := os.Stat(path)
		if missing != nil || info.Size() == 0 || os.Truncate(path, max(0, info.Size()-reservePiece)) != nil {
			return err
		}
	}
}

// Set and SetUint64 are how Raft stores its vote and its term.

func (d *disk) Set(key, value []byte) error {
	return d.withReserve(func() error { return d.BoltStore.Set(key, value) })
}

func (d *disk) SetUint64(key []byte, value uint64) error {
	return d.withReserve(func() error { return d.BoltStore.SetUint64(key, value) })
}
