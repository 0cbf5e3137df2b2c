package datadir

// This file joins broker/datadir through -overlay, in the fault tests' build only.
// It makes the disk fail on request, and writes down what has been synced.

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

var nodeFolder = filepath.Dir(os.Getenv("LOG_DIR"))

// Trouble says what is wrong with the disk at this moment.
func Trouble() string {
	trouble, _ := os.ReadFile(filepath.Join(nodeFolder, "disk.trouble"))
	return string(trouble)
}

func init() {
	journal, err := os.OpenFile(filepath.Join(nodeFolder, "disk.journal"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		panic(err)
	}
	note := func(line string) {
		if _, err := journal.WriteString(line + "\n"); err != nil {
			panic(err)
		}
	}
	inode := func(info os.FileInfo) uint64 { return info.Sys().(*syscall.Stat_t).Ino }
	cut := func(file *os.File, size int64) {
		if info, err := file.Stat(); err == nil {
			note(fmt.Sprintf("cut\t%d\t%d", inode(info), size))
		}
	}
	sound := Disk

	Disk.Open = func(path string, flags int, mode os.FileMode) (*os.File, error) {
		_, missing := os.Stat(path)
		if missing != nil && flags&os.O_CREATE != 0 && Trouble() == "full" {
			return nil, &os.PathError{Op: "open", Path: path, Err: syscall.ENOSPC}
		}
		file, err := sound.Open(path, flags, mode)
		if err == nil && missing != nil {
			if info, err := file.Stat(); err == nil {
				note(fmt.Sprintf("made\t%d\t0", inode(info)))
			}
		}
		return file, err
	}

	Disk.Write = func(file *os.File, data []byte, position int64) (int, error) {
		cause, fails := map[string]error{"full": syscall.ENOSPC, "write": syscall.EIO}[Trouble()]
		if !fails {
			if info, err := file.Stat(); err == nil && position < info.Size() {
				cut(file, position) // what is overwritten has to be synced anew
			}
			return sound.Write(file, data, position)
		}
		written, _ := sound.Write(file, data[:len(data)/2], position)
		return written, &os.PathError{Op: "write", Path: file.Name(), Err: cause}
	}

	Disk.Truncate = func(file *os.File, size int64) error {
		cut(file, size)
		return sound.Truncate(file, size)
	}

	// A sync vouches only for what was there when it began.
	Disk.Sync = func(file *os.File) error {
		info, err := file.Stat()
		if err != nil {
			return err
		}
		line := []string{"synced", fmt.Sprint(inode(info)), fmt.Sprint(info.Size())}
		if info.IsDir() {
			line = line[:2]
			line[0] = "listed"
			entries, _ := os.ReadDir(file.Name())
			for _, entry := range entries {
				line = append(line, entry.Name())
				if info, err := entry.Info(); err == nil {
					line = append(line, fmt.Sprint(inode(info)))
				}
			}
		}
		switch Trouble() {
		case "sync":
			note(fmt.Sprintf("failed\t%d\t%d", inode(info), info.Size()))
			return &os.PathError{Op: "sync", Path: file.Name(), Err: syscall.EIO}
		case "slow":
			time.Sleep(300 * time.Millisecond)
		}
		if err := sound.Sync(file); err != nil {
			return err
		}
		note(strings.Join(line, "\t"))
		return nil
	}
}
