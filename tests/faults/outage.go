package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"glassbroker/internal/cluster"
)

// An outage is the frame of every fault that destroys data: some nodes go down,
// something happens to their disks, and they come back. The order matters, since
// the last to go is the one that the controller thinks best of.

// harm changes the disk of a node that is down, and says what it did. It says
// nothing if all that it could have destroyed was a last copy.
type harm func(*cluster.Node) (done []string, err error)

// someNodes picks the victim and any number of others, in a random order.
func (b *blow) someNodes() []*cluster.Node {
	nodes := slices.DeleteFunc(b.shuffled(b.Brokers), func(node *cluster.Node) bool { return node == b.victim })
	others := pick(b.random, 0, 1, 2, len(nodes), len(nodes))
	return b.shuffled(append(nodes[:others], b.victim))
}

func (b *blow) shuffled(nodes []*cluster.Node) []*cluster.Node {
	nodes = slices.Clone(nodes)
	b.random.Shuffle(len(nodes), func(i, j int) { nodes[i], nodes[j] = nodes[j], nodes[i] })
	return nodes
}

// destroy tries other nodes if the first had nothing that could be spared.
func (b *blow) destroy(ctx context.Context, h harm) error {
	for range 3 {
		nodes, struck := b.someNodes(), false
		err := b.holdingAll(nodes, func() error {
			err := b.takeDown(ctx, nodes, pick(b.random, b.killNow, b.stopNow))
			if err != nil {
				return err
			}
			struck, err = b.strike(nodes, h)
			if err != nil {
				return err
			}
			return b.bringBack(ctx, nodes, b.startAsAdvised)
		})
		if err != nil || struck {
			return err
		}
		b.say("nothing could be destroyed without losing a last copy")
		b.linger(ctx)
		b.victim = pick(b.random, b.Brokers...)
	}
	return nil
}

// step is one way to take a node down, or to bring it back.
type step func(context.Context, *cluster.Node) error

// takeDown goes all at once, or slowly enough for the ISRs to shrink.
func (b *blow) takeDown(ctx context.Context, nodes []*cluster.Node, down step) error {
	slowly := b.random.IntN(3) == 0
	for i, node := range nodes {
		if slowly && i > 0 {
			b.linger(ctx)
		}
		if err := down(ctx, node); err != nil {
			return err
		}
	}
	return nil
}

func (b *blow) killNow(_ context.Context, node *cluster.Node) error {
	if !node.Running() {
		return fmt.Errorf("node %d has ended by itself", node.ID)
	}
	b.say("kill -9 node %d", node.ID)
	node.Kill()
	return nil
}

// stopNow kills a node that is still starting, as that has no clean way to end.
func (b *blow) stopNow(ctx context.Context, node *cluster.Node) error {
	if b.checkServes(ctx, node) != nil {
		return b.killNow(ctx, node)
	}
	b.say("stop node %d", node.ID)
	return node.Stop(ctx)
}

// strike begins with the last node to go down, which is likely to have the most.
func (b *blow) strike(nodes []*cluster.Node, h harm) (struck bool, err error) {
	b.copies.Lock()
	defer b.copies.Unlock()
	for _, node := range slices.Backward(nodes) {
		if struck && b.random.IntN(3) == 0 {
			continue
		}
		done, err := h(node)
		if err != nil {
			return struck, err
		}
		if len(done) == 0 {
			continue
		}
		struck = true
		b.say("on node %d: %s", node.ID, strings.Join(done, "; "))
		if err := restartJournal(node); err != nil {
			return struck, err
		}
	}
	return struck, nil
}

// bringBack often holds some nodes back until the others could have elected leaders.
func (b *blow) bringBack(ctx context.Context, nodes []*cluster.Node, up step) error {
	late := b.random.IntN(len(nodes) + 1)
	for i, node := range b.shuffled(nodes) {
		if i == late {
			pause(ctx, suspicion)
			b.linger(ctx)
		}
		if err := up(ctx, node); err != nil {
			return err
		}
	}
	return nil
}

func (b *blow) start(ctx context.Context, node *cluster.Node) error {
	b.say("start node %d", node.ID)
	return node.Launch(ctx)
}

var advice = regexp.MustCompile(`move the folder (\S+) out of log\.dirs`)

// startAsAdvised starts a node, and does as it says if it refuses its logs.
func (b *blow) startAsAdvised(ctx context.Context, node *cluster.Node) error {
	for {
		earlier := len(node.Output())
		if err := b.start(ctx, node); err != nil {
			return err
		}
		if folders, _ := partitionFolders(node.DataDir()); len(folders) == 0 {
			return nil // it has no logs to refuse
		}
		for node.Running() {
			if strings.Contains(node.Output()[earlier:], "logs-loaded") {
				return nil
			}
			if !pause(ctx, 50*time.Millisecond) {
				return fmt.Errorf("node %d has not loaded its logs: %w", node.ID, ctx.Err())
			}
		}
		if err := b.followAdvice(node, node.Output()[earlier:]); err != nil {
			return err
		}
	}
}

func (b *blow) followAdvice(node *cluster.Node, output string) error {
	b.copies.Lock()
	defer b.copies.Unlock()
	var folders []string
	for _, match := range advice.FindAllStringSubmatch(output, -1) {
		folders = append(folders, match[1])
	}
	if len(folders) == 0 {
		return fmt.Errorf("node %d does not start, and gives no advice to follow: see its output.log", node.ID)
	}
	slices.Sort(folders)
	for _, folder := range slices.Compact(folders) {
		name := filepath.Base(folder)
		if !b.copies.harmed[replica{node.ID, name}] {
			return fmt.Errorf("node %d refuses %s, which no fault has touched: see its output.log", node.ID, name)
		}
		b.say("node %d refuses to start: move %s away, as it advises", node.ID, name)
		b.copies.tally["folders moved away on advice"]++
		away := filepath.Join(node.Dir, "moved-"+name)
		if err := errors.Join(os.RemoveAll(away), os.Rename(filepath.Join(node.DataDir(), name), away)); err != nil {
			return err
		}
	}
	return nil
}
