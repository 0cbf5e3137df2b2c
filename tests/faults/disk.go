package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"glassbroker/broker/datadir"
	"glassbroker/broker/logs"
	"glassbroker/internal/cluster"
)

// trouble is a state of the disk in testdata/troubled_disk.go.
type trouble string

const (
	noTrouble   trouble = ""
	fullDisk    trouble = "full"  // no new file, and a write stops half way
	failedWrite trouble = "write" // a write stops half way
	failedSync  trouble = "sync"
	slowSync    trouble = "slow"
)

func setTrouble(node *cluster.Node, t trouble) error {
	return os.WriteFile(filepath.Join(node.Dir, "disk.trouble"), []byte(t), 0o644)
}

func setTroubles(nodes []*cluster.Node, t trouble) (err error) {
	for _, node := range nodes {
		err = errors.Join(err, setTrouble(node, t))
	}
	return err
}

// ruin is what a power cut makes of the bytes of a file that were not synced.
type ruin string

const (
	gone   ruin = "gone"
	torn   ruin = "torn"   // a segment keeps some of them
	zeroed ruin = "zeroed" // the file's length reached the disk, and they did not
)

// journal is what a node's syncs have made safe. Its keys are inodes.
type journal struct {
	lengths map[string]int64
	entries map[string][]string // a folder's, by name and by inode, so a renamed one is kept
	written map[string]bool     // its name reached the disk with no sync of its folder
}

func journalFile(node *cluster.Node) string { return filepath.Join(node.Dir, "disk.journal") }

func inodeOf(info fs.FileInfo) string { return fmt.Sprint(info.Sys().(*syscall.Stat_t).Ino) }

func readJournal(node *cluster.Node) (journal, error) {
	text, err := os.ReadFile(journalFile(node))
	j := journal{map[string]int64{}, map[string][]string{}, map[string]bool{}}
	// After a failed sync Linux takes the pages for clean. Unless they are written
	// again, later syncs succeed and leave a hole where they belong.
	holed := map[string]bool{}
	for line := range strings.Lines(string(text)) {
		fields := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		if len(fields) < 3 {
			continue // an empty folder
		}
		inode := fields[1]
		length, _ := strconv.ParseInt(fields[2], 10, 64) // a folder's line has none
		switch fields[0] {
		case "listed":
			j.entries[inode] = fields[2:]
		case "synced":
			if !holed[inode] {
				j.lengths[inode] = max(j.lengths[inode], length)
			}
		case "written":
			j.lengths[inode] = max(j.lengths[inode], length)
			j.written[inode] = true
		case "made": // its inode may have been another file's
			delete(j.lengths, inode)
			delete(j.written, inode)
			delete(holed, inode)
		case "failed":
			holed[inode] = length > j.lengths[inode]
		case "cut":
			holed[inode] = holed[inode] && length > j.lengths[inode]
			j.lengths[inode] = min(j.lengths[inode], length)
		}
	}
	return j, err
}

// writeBack notes that all in a folder has reached the disk, as it does sooner or
// later with no sync.
func writeBack(node *cluster.Node, folder string) error {
	var lines []byte
	err := walkData(folder, func(_ string, info fs.FileInfo) error {
		lines = fmt.Appendf(lines, "written\t%s\t%d\n", inodeOf(info), info.Size())
		return nil
	})
	if err != nil {
		return err
	}
	file, err := os.OpenFile(journalFile(node), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	_, err = file.Write(lines)
	return errors.Join(err, file.Close())
}

// restartJournal takes a stopped node's files as they are, after a fault has changed them.
func restartJournal(node *cluster.Node) error {
	return errors.Join(os.RemoveAll(journalFile(node)), writeBack(node, node.DataDir()))
}

// walkData passes over files that vanish meanwhile, and over the Raft library's,
// which it syncs out of the journal's sight.
func walkData(folder string, visit func(path string, info fs.FileInfo) error) error {
	return filepath.Walk(folder, func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Name() == datadir.MetadataFolder {
			return fs.SkipDir
		}
		if err == nil {
			err = visit(path, info)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
}

// cutPower kills a node and takes from its data folder all that was not synced:
// bytes, files and folders. kill -9 alone would leave them in the page cache.
// It returns how many bytes of segments that cost.
func cutPower(node *cluster.Node, how ruin, random *rand.Rand) (lostBytes int64, err error) {
	node.Kill()
	j, err := readJournal(node)
	if err != nil {
		return 0, err
	}
	inodes := map[string]string{}
	err = walkData(node.DataDir(), func(path string, info fs.FileInfo) error {
		inode := inodeOf(info)
		inodes[path] = inode
		listed := j.entries[inodes[filepath.Dir(path)]]
		named := path == node.DataDir() || j.written[inode] || slices.Contains(listed, info.Name()) || slices.Contains(listed, inode)
		if info.IsDir() {
			if named {
				return nil
			}
			return cmp.Or(os.RemoveAll(path), fs.SkipDir)
		}
		kept, segment := min(j.lengths[inode], info.Size()), filepath.Ext(path) == logs.LogSuffix
		if segment && how == torn {
			kept += random.Int64N(info.Size() - kept + 1)
		}
		if segment {
			lostBytes += info.Size() - kept
		}
		if !named {
			return os.Remove(path)
		}
		err := os.Truncate(path, kept)
		if how == zeroed {
			err = errors.Join(err, os.Truncate(path, info.Size()))
		}
		return errors.Join(err, os.Chtimes(path, info.ModTime(), info.ModTime()))
	})
	return lostBytes, err
}
