package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

// fault does harm, keeps it up for a while, and takes its cause away again.
type fault struct {
	name    string
	inflict func(*blow, context.Context) error
	prepare func(*blow) error // if set, it is called while the cluster is still whole
}

var faults = []fault{
	{name: "kill", inflict: (*blow).kill},
	{name: "kill-all", inflict: (*blow).killAll},
	{name: "freeze", inflict: (*blow).freeze},
	{name: "cut-one-way", inflict: (*blow).cutOneWay},
	{name: "cut-two-way", inflict: (*blow).cutTwoWay},
	{name: "isolate", inflict: (*blow).isolate},
	{name: "lose-answers", inflict: (*blow).loseAnswers},
	{name: "strand-follower", inflict: (*blow).strandFollower},
	{name: "lose-controller", inflict: (*blow).loseController},
	{name: "rolling-restart", inflict: (*blow).rollingRestart},
	{name: "reassign", inflict: (*blow).reassign},
	{name: "bad-disk", inflict: (*blow).badDisk},
	{name: "power-cut", inflict: (*blow).powerCut},
	{name: "wipe", inflict: (*blow).wipe},
	{name: "lose-folders", inflict: (*blow).loseFolders},
	{name: "lose-segments", inflict: (*blow).loseSegments},
	{name: "damage-segments", inflict: (*blow).damageSegments},
	{name: "restore-stopped", inflict: (*blow).restoreStopped},
	{name: "restore-running", inflict: (*blow).restoreRunning, prepare: (*blow).copyRunning},
}

// blow is one fault being inflicted.
type blow struct {
	*stage
	random *rand.Rand
	before view // of the whole cluster, when the round began
	victim *cluster.Node
	say    func(format string, facts ...any)
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// linger mostly outlasts the timeouts, and sometimes ends just around them.
func (b *blow) linger(ctx context.Context) {
	pause(ctx, suspicion/2+time.Duration(b.random.Int64N(int64(3*suspicion/2))))
}

// holding keeps other faults away from a node's process.
func (b *blow) holding(node *cluster.Node, act func() error) error {
	return b.holdingAll([]*cluster.Node{node}, act)
}

// holdingAll takes the nodes in the order of their ids, so no two faults wait for each other.
func (b *blow) holdingAll(nodes []*cluster.Node, act func() error) error {
	for _, node := range b.Brokers {
		if !slices.Contains(nodes, node) {
			continue
		}
		b.busy[node.ID].Lock()
		defer b.busy[node.ID].Unlock()
		if !node.Running() {
			return fmt.Errorf("node %d has ended by itself", node.ID)
		}
	}
	return act()
}

func (b *blow) kill(ctx context.Context) error {
	return b.holding(b.victim, func() error {
		b.say("kill -9 node %d", b.victim.ID)
		b.victim.Kill()
		if b.random.IntN(3) > 0 {
			b.linger(ctx)
		}
		return b.victim.Launch(ctx)
	})
}

func (b *blow) killAll(ctx context.Context) error {
	return b.holdingAll(b.Brokers, func() (err error) {
		b.say("kill -9 every node")
		for _, node := range b.Brokers {
			node.Kill()
		}
		for _, node := range b.shuffled(b.Brokers) {
			err = errors.Join(err, node.Launch(ctx))
		}
		return err
	})
}

func (b *blow) freeze(ctx context.Context) error {
	return b.holding(b.victim, func() error {
		b.say("freeze node %d", b.victim.ID)
		if err := b.victim.Freeze(ctx); err != nil {
			return err
		}
		b.linger(ctx)
		return b.victim.Thaw()
	})
}

func (b *blow) loseController(ctx context.Context) (err error) {
	if b.victim, err = b.activeController(ctx); err != nil {
		return err
	}
	b.say("node %d is the controller", b.victim.ID)
	return pick(b.random, b.kill, b.freeze, b.isolate)(ctx)
}

// rollingRestart does not wait for the ISRs between one node and the next.
func (b *blow) rollingRestart(ctx context.Context) error {
	for _, node := range b.shuffled(b.Brokers) {
		// A node that is still starting is not held, since it may need another fault to end.
		if err := b.awaitServing(ctx, node); err != nil {
			return err
		}
		err := b.holding(node, func() error {
			if b.checkServes(ctx, node) != nil {
				return nil // another fault has just restarted it
			}
			b.say("stop and start node %d", node.ID)
			return errors.Join(node.Stop(ctx), node.Launch(ctx))
		})
		if err == nil {
			err = b.awaitServing(ctx, node)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// reassign starts to move three partitions, and may call one of the moves off.
func (b *blow) reassign(ctx context.Context) error {
	for range 3 {
		p := pick(b.random, everyPartition...)
		var target []int32
		for _, i := range b.random.Perm(brokerCount)[:replicationFactors[p.Topic]] {
			target = append(target, b.Brokers[i].ID)
		}
		b.say("move %v to %v", p, target)
		b.copies.noteMove(p, target)
		if err := b.move(ctx, p, target); err != nil {
			return err
		}
		if b.random.IntN(4) == 0 {
			b.say("cancel the move of %v", p)
			if err := b.move(ctx, p, nil); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *blow) move(ctx context.Context, p partition, target []int32) error {
	request := harness.Reassign(p.Topic, p.Index, target)
	request.TimeoutMillis = int32(suspicion.Milliseconds())
	return cluster.Wait(ctx, func() error {
		response, err := ask[*kmsg.AlterPartitionAssignmentsResponse](ctx, b.victim.Address, request)
		if err != nil {
			return err
		}
		if response.ErrorCode != 0 {
			return kerr.ErrorForCode(response.ErrorCode)
		}
		err = kerr.ErrorForCode(response.Topics[0].Partitions[0].ErrorCode)
		if target == nil && (errors.Is(err, kerr.NoReassignmentInProgress) || errors.Is(err, kerr.InvalidReplicaAssignment)) {
			return nil // too late to cancel
		}
		return err
	})
}

// badDisk ends with a restart, which a log that has gone offline needs.
func (b *blow) badDisk(ctx context.Context) error {
	return b.holding(b.victim, func() error {
		t := pick(b.random, fullDisk, failedWrite, failedSync)
		b.say("the disk of node %d fails (%s)", b.victim.ID, t)
		err := setTrouble(b.victim, t)
		b.linger(ctx)
		b.victim.Kill()
		return errors.Join(err, setTrouble(b.victim, noTrouble), b.victim.Launch(ctx))
	})
}
