package main

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"glassbroker/broker/datadir"
	"glassbroker/internal/cluster"
)

// The faults that put an older copy in place of a folder. The Raft log is never
// part of one: a voter that forgets its votes is outside what Raft allows.

// shelf names the copies of one node that were taken in one way.
type shelf struct {
	node    int32
	running bool
}

const shelfLength = 4

// restoreStopped puts back what was copied after a clean shutdown, marker and all.
func (b *blow) restoreStopped(ctx context.Context) error {
	node := b.victim
	if err := b.awaitServing(ctx, node); err != nil {
		return err
	}
	err := b.holding(node, func() error {
		if b.checkServes(ctx, node) != nil {
			return nil // another fault has just restarted it
		}
		b.say("stop node %d, copy its data folder, and start it", node.ID)
		return errors.Join(node.Stop(ctx), b.backUp(node, false), node.Launch(ctx))
	})
	if err != nil {
		return err
	}
	if err := b.awaitServing(ctx, node); err != nil {
		return err
	}
	b.linger(ctx)
	return b.destroy(ctx, b.restoreFrom(false))
}

// copyRunning is called while the ISRs are whole. A copy from the time of a smaller
// ISR, restored before that ISR changes, looks just like a crash.
func (b *blow) copyRunning() (err error) {
	b.say("copy the data folders while the nodes run")
	for _, node := range b.Brokers {
		err = errors.Join(err, b.backUp(node, true))
	}
	return err
}

func (b *blow) restoreRunning(ctx context.Context) error {
	b.linger(ctx)
	return b.destroy(ctx, b.restoreFrom(true))
}

func (b *blow) backUp(node *cluster.Node, running bool) error {
	b.copies.Lock()
	defer b.copies.Unlock()
	backup, err := os.MkdirTemp(node.Dir, "backup-")
	if err != nil {
		return err
	}
	key := shelf{node.ID, running}
	kept := append(b.copies.backups[key], backup)
	if len(kept) > shelfLength {
		err = os.RemoveAll(kept[0])
		kept = kept[1:]
	}
	b.copies.backups[key] = kept
	return errors.Join(err, copyFolder(node.DataDir(), backup, true))
}

// restoreFrom takes the newest copy, or one from before many other faults. It
// restores single partitions if it may not restore the whole.
func (b *blow) restoreFrom(running bool) harm {
	return func(node *cluster.Node) ([]string, error) {
		kept := b.copies.backups[shelf{node.ID, running}]
		if len(kept) == 0 {
			return nil, nil
		}
		backup := pick(b.random, kept[len(kept)-1], pick(b.random, kept...))
		keepTimes := b.random.IntN(2) == 0
		if b.random.IntN(3) > 0 {
			given, err := b.copies.giveUpAll(node)
			if err != nil {
				return nil, err
			}
			if given {
				b.copies.tally["data folders restored"]++
				return []string{"restore the data folder from " + filepath.Base(backup)}, restore(backup, node.DataDir(), keepTimes)
			}
		}
		return b.inSomeFolders(func(folder string) (string, error) {
			name := filepath.Base(folder)
			if _, err := os.Stat(filepath.Join(backup, name)); err != nil {
				return "", nil // the partition has moved here since
			}
			b.copies.tally["partition folders restored"]++
			return "restore " + name + " from " + filepath.Base(backup), restore(filepath.Join(backup, name), folder, keepTimes)
		})(node)
	}
}

func restore(backup, folder string, keepTimes bool) error {
	entries, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil // it was wiped, and the node has not run since
	}
	for _, entry := range entries {
		if entry.Name() != datadir.MetadataFolder {
			err = errors.Join(err, os.RemoveAll(filepath.Join(folder, entry.Name())))
		}
	}
	return errors.Join(err, copyFolder(backup, folder, keepTimes))
}

// copyFolder is cp -R, or with keepTimes cp -Rp. It passes over files that a
// running broker removes meanwhile.
func copyFolder(from, to string, keepTimes bool) error {
	return walkData(from, func(path string, info fs.FileInfo) error {
		target := filepath.Join(to, path[len(from):])
		if info.IsDir() {
			return os.MkdirAll(target, 0o755)
		}
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		err = os.WriteFile(target, data, 0o644)
		if err != nil || !keepTimes {
			return err
		}
		return os.Chtimes(target, info.ModTime(), info.ModTime())
	})
}
