package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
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
	// A fault that destroys data strikes a whole cluster, and alone. With the
	// other replicas out of the ISR, no broker could promise anything.
	destroys bool
}

var faults = []fault{
	{"kill", (*blow).kill, false},
	{"kill-all", (*blow).killAll, false},
	{"freeze", (*blow).freeze, false},
	{"cut-one-way", (*blow).cutOneWay, false},
	{"cut-two-way", (*blow).cutTwoWay, false},
	{"isolate", (*blow).isolate, false},
	{"lose-answers", (*blow).loseAnswers, false},
	{"strand-follower", (*blow).strandFollower, false},
	{"lose-controller", (*blow).loseController, false},
	{"rolling-restart", (*blow).rollingRestart, false},
	{"reassign", (*blow).reassign, false},
	{"bad-disk", (*blow).badDisk, false},
	{"wipe", (*blow).wipe, true},
	{"power-cut", (*blow).powerCut, true},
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
func (b *blow) holding(node *cluster.Node, harm func() error) error {
	b.busy[node.ID].Lock()
	defer b.busy[node.ID].Unlock()
	if !node.Running() {
		return fmt.Errorf("node %d has ended by itself", node.ID)
	}
	return harm()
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

func (b *blow) killAll(ctx context.Context) (err error) {
	b.say("kill -9 every node")
	for _, node := range b.Brokers {
		b.busy[node.ID].Lock()
		defer b.busy[node.ID].Unlock()
	}
	for _, node := range b.Brokers {
		if !node.Running() {
			return fmt.Errorf("node %d has ended by itself", node.ID)
		}
		node.Kill()
	}
	for _, i := range b.random.Perm(brokerCount) {
		err = errors.Join(err, b.Brokers[i].Launch(ctx))
	}
	return err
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
	for _, i := range b.random.Perm(brokerCount) {
		node := b.Brokers[i]
		serves := func() error { _, err := b.view(ctx, node.Address); return err }
		// A node that is still starting is not held, since it may need another fault to end.
		if err := cluster.Wait(ctx, serves); err != nil {
			return fmt.Errorf("node %d does not serve: %w", node.ID, err)
		}
		err := b.holding(node, func() error {
			if serves() != nil {
				return nil // another fault has just restarted it
			}
			b.say("stop and start node %d", node.ID)
			return errors.Join(node.Stop(ctx), node.Launch(ctx))
		})
		if err == nil {
			err = cluster.Wait(ctx, serves)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// reassign starts to move three partitions, and may call one of the moves off.
func (b *blow) reassign(ctx context.Context) error {
	movable := append(slices.Clone(partitions), partition{offsetsTopic, 0}, partition{offsetsTopic, 1})
	for range 3 {
		p := pick(b.random, movable...)
		var target []int32
		for _, i := range b.random.Perm(brokerCount)[:replicationFactors[p.Topic]] {
			target = append(target, b.Brokers[i].ID)
		}
		b.say("move %v to %v", p, target)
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

// wipe spares the broker that has the only copy of a partition.
func (b *blow) wipe(ctx context.Context) error {
	if b.victim.ID == b.before[partition{"one", 0}].Leader {
		b.victim = b.Node(b.victim.ID%brokerCount + 1)
	}
	b.say("wipe the disk of node %d", b.victim.ID)
	return errors.Join(b.victim.Wipe(), os.Remove(journalFile(b.victim)), b.victim.Launch(ctx))
}

// powerCut prefers that broker. Syncs are slow beforehand, so that some are under way.
func (b *blow) powerCut(ctx context.Context) error {
	b.victim = pick(b.random, b.victim, b.Node(b.before[partition{"one", 0}].Leader))
	how := pick(b.random, gone, torn, zeroed)
	slowErr := setTrouble(b.victim, slowSync)
	pause(ctx, suspicion/2)
	lostBytes, err := cutPower(b.victim, how, b.random)
	b.say("cut the power of node %d: %d bytes of segments are %s", b.victim.ID, lostBytes, how)
	return errors.Join(slowErr, err, setTrouble(b.victim, noTrouble), b.victim.Launch(ctx))
}
