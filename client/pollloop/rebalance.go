package pollloop

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
)

// keepUpWithGroup does this member's part of a rebalance, if one is due. The
// other goroutines only ever ask for it: partitions change hands here, inside
// Poll, and never while the application is working on their records.
func (c *Consumer) keepUpWithGroup(ctx context.Context) error {
	if !c.subscription.active {
		return nil
	}
	if c.settings.ConsumerProtocol { // for lab 19
		return c.reconcile(ctx)
	}
	if c.joining != nil {
		select {
		case result := <-c.joining:
			c.joining = nil
			if err := c.finishRebalance(result); err != nil {
				return err
			}
		default:
			return nil // a cooperative member goes on reading meanwhile
		}
	}
	err := c.watchTopics(ctx)
	me := c.member.current()
	if me.fenced != nil {
		return me.fenced
	}
	if me.rejoinReason != "" && !isFatal(err) {
		c.startRebalance(ctx)
	}
	return err
}

func (c *Consumer) startRebalance(ctx context.Context) {
	if c.settings.AutoCommit && c.member.current().generation != noGeneration {
		c.startCommit(true) // so that the next owner starts where this one stopped
	}
	c.awaitCommits(ctx)

	// An eager member gives up everything first. A cooperative one keeps what it
	// has, and gives up later only what the new assignment leaves out (KIP-429).
	eager := slices.ContainsFunc(c.settings.Assignors, func(a kgo.GroupBalancer) bool { return !a.IsCooperative() })
	if eager || c.member.current().generation == noGeneration {
		c.revoke(c.partitions())
	}

	var reason string
	c.member.update(func(s *standing) { reason, s.rejoinReason, s.joining = s.rejoinReason, "", true })
	request := c.joinRequest(reason)
	joining := make(chan joinResult, 1)
	c.joining = joining
	c.goroutines.Go(func() {
		result := c.join(request)
		c.member.heard(c.member.current(), result.err)
		c.member.update(func(s *standing) { s.joining = false })
		joining <- result
	})
}

func (c *Consumer) finishRebalance(result joinResult) error {
	if result.err != nil {
		c.member.requestRejoin("rebalance failed due to " + result.err.Error())
		for _, ordinary := range []error{kerr.RebalanceInProgress, kerr.UnknownMemberID, kerr.IllegalGeneration} {
			if errors.Is(result.err, ordinary) {
				return nil
			}
		}
		return result.err
	}
	if c.member.current().generation != result.generation {
		return nil // the application was so slow that this generation is over already
	}

	moved := slices.DeleteFunc(c.partitions(), func(p Partition) bool { return slices.Contains(result.assigned, p) })
	if len(moved) > 0 {
		c.revoke(moved)
		c.member.requestRejoin("need to revoke partitions and re-join")
	}
	added := slices.DeleteFunc(slices.Clone(result.assigned), func(p Partition) bool { return c.owned[p] != nil })
	for _, partition := range added {
		c.Assign(partition, committed)
	}
	c.subscription.lastAssigned, c.subscription.lastGeneration = result.assigned, result.generation
	c.subscription.divided, c.subscription.nextLook = result.divided, time.Time{}
	c.nextAutoCommit = time.Now().Add(c.settings.AutoCommitInterval)
	c.listener.Assigned(added, c.partitions(), result.generation)
	return nil
}

func (c *Consumer) revoke(partitions []Partition) {
	switch {
	case len(partitions) == 0 || !c.subscription.active:
	case c.member.current().generation == noGeneration:
		c.listener.Lost(partitions)
	default:
		c.listener.Revoked(partitions)
	}
	for _, partition := range partitions {
		c.Seek(partition, committed)
		delete(c.owned, partition)
	}
}
