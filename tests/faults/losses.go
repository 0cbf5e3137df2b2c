package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"glassbroker/internal/cluster"
)

// The faults that destroy data. All but the power cut ask copies.go first.

// powerCut may strike every node, since what was acknowledged has to be on some
// disk. Syncs are slow beforehand, so that some are under way.
func (b *blow) powerCut(ctx context.Context) error {
	nodes := b.someNodes()
	return b.holdingAll(nodes, func() error {
		if err := setTroubles(nodes, slowSync); err != nil {
			return err
		}
		pause(ctx, suspicion/2)
		if err := b.takeDown(ctx, nodes, b.killNow); err != nil {
			return err
		}
		if err := errors.Join(b.takeUnsynced(nodes), setTroubles(nodes, noTrouble)); err != nil {
			return err
		}
		return b.bringBack(ctx, nodes, b.start)
	})
}

func (b *blow) takeUnsynced(nodes []*cluster.Node) error {
	b.copies.Lock()
	defer b.copies.Unlock()
	b.copies.powerWasCut = true
	if len(nodes) == brokerCount {
		b.copies.tally["power cuts of every node"]++
	}
	for _, node := range nodes {
		how := pick(b.random, gone, torn, zeroed)
		lostBytes, err := cutPower(node, how, b.random)
		if err != nil {
			return err
		}
		b.say("node %d had lost power: %d bytes of segments are %s", node.ID, lostBytes, how)
	}
	return nil
}

func (b *blow) wipe(ctx context.Context) error {
	if b.victim.ID == b.before[partition{"one", 0}].Leader {
		b.victim = b.Node(b.victim.ID%brokerCount + 1) // that one would only be spared
	}
	return b.destroy(ctx, func(node *cluster.Node) ([]string, error) {
		if !b.copies.canSpareVoter(node) {
			return nil, nil
		}
		given, err := b.copies.giveUpAll(node)
		if !given {
			return nil, err
		}
		if b.Spec.ZooKeeper == "" && node.ID <= voterCount {
			b.copies.wipedVoter = node
		}
		b.copies.tally["disks wiped"]++
		return []string{"wipe the disk"}, node.Wipe()
	})
}

func (b *blow) loseFolders(ctx context.Context) error {
	return b.destroy(ctx, b.inSomeFolders(func(folder string) (string, error) {
		b.copies.tally["partition folders lost"]++
		return "remove " + filepath.Base(folder), os.RemoveAll(folder)
	}))
}

// inSomeFolders does something to about half of a node's partitions.
func (b *blow) inSomeFolders(change func(folder string) (string, error)) harm {
	return func(node *cluster.Node) (done []string, err error) {
		held, err := partitionFolders(node.DataDir())
		if err != nil {
			return nil, err
		}
		for _, p := range held {
			if b.random.IntN(2) == 0 {
				continue
			}
			given, err := b.copies.giveUp(node, p)
			if err != nil {
				return nil, err
			}
			if !given {
				continue
			}
			what, err := change(folderOf(node, p))
			if err != nil {
				return nil, err
			}
			if what != "" {
				done = append(done, what)
			}
		}
		return done, nil
	}
}

func (b *blow) loseSegments(ctx context.Context) error {
	return b.destroy(ctx, b.inSomeSegments("segments lost", b.removeSegment))
}

func (b *blow) damageSegments(ctx context.Context) error {
	return b.destroy(ctx, b.inSomeSegments("segments damaged", b.damageSegment))
}

// inSomeSegments favours the two ends of a log, which have no neighbour to show a loss.
func (b *blow) inSomeSegments(tallied string, change func(file string) (string, error)) harm {
	return b.inSomeFolders(func(folder string) (string, error) {
		files, err := segmentFiles(folder)
		files = slices.DeleteFunc(files, isEmpty)
		if len(files) == 0 {
			return "", err
		}
		file := pick(b.random, files[0], pick(b.random, files...), files[len(files)-1])
		what, err := change(file)
		b.copies.tally[tallied]++
		return fmt.Sprintf("%s %s/%s", what, filepath.Base(folder), filepath.Base(file)), err
	})
}

func isEmpty(file string) bool {
	info, err := os.Stat(file)
	return err != nil || info.Size() == 0
}

func (b *blow) removeSegment(file string) (string, error) {
	if b.random.IntN(2) == 0 {
		return "remove", os.Remove(file)
	}
	base := strings.TrimSuffix(file, ".log")
	return "remove, with its indexes,", errors.Join(os.Remove(file),
		os.RemoveAll(base+".index"), os.RemoveAll(base+".timeindex"), os.RemoveAll(base+".txnindex"))
}

func (b *blow) damageSegment(file string) (what string, err error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return "", err
	}
	at := b.random.IntN(len(data))
	switch b.random.IntN(4) {
	case 0:
		what = "cut off all from"
		data = data[:at]
	case 1:
		what = "zero the sector around"
		const sector = 512
		from := at - at%sector
		clear(data[from:min(from+sector, len(data))])
	default:
		what = "flip a bit at"
		data[at] ^= 1 << b.random.IntN(8)
	}
	return fmt.Sprintf("%s position %d of", what, at), os.WriteFile(file, data, 0o644)
}
