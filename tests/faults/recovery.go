package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cluster"
)

// view is what one broker says of every partition.
type view map[partition]kmsg.MetadataResponseTopicPartition

func (s *stage) view(ctx context.Context, address string) (view, error) {
	response, err := ask(ctx, address, &kmsg.MetadataRequest{Version: 9})
	if err != nil {
		return nil, err
	}
	return viewOf(response), nil
}

func viewOf(response *kmsg.MetadataResponse) view {
	v := view{}
	for _, topic := range response.Topics {
		for _, state := range topic.Partitions {
			v[partition{*topic.Topic, state.Partition}] = state
		}
	}
	return v
}

// checkServes asks for the topics too: on ZooKeeper a broker answers before it has joined.
func (s *stage) checkServes(ctx context.Context, node *cluster.Node) error {
	v, err := s.view(ctx, node.Address)
	if err == nil && len(v) == 0 {
		return errors.New("it knows no topics")
	}
	return err
}

func (s *stage) awaitServing(ctx context.Context, node *cluster.Node) error {
	if err := cluster.Wait(ctx, func() error { return s.checkServes(ctx, node) }); err != nil {
		return fmt.Errorf("node %d does not serve: %w", node.ID, err)
	}
	return nil
}

// awaitRecovery waits until, with nobody's help, the cluster is whole again and
// has taken new writes and commits. It returns the view that all brokers share.
func (s *stage) awaitRecovery(ctx context.Context) (agreed view, err error) {
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	since := time.Now()
	err = cluster.Wait(ctx, func() error {
		for _, node := range s.Brokers {
			if !node.Running() {
				giveUp(fmt.Errorf("node %d has ended by itself", node.ID))
			}
		}
		if err := s.checkProgress(since); err != nil {
			return err
		}
		agreed, err = s.checkWhole(ctx)
		return err
	})
	return agreed, err
}

func (s *stage) checkWhole(ctx context.Context) (agreed view, err error) {
	for _, node := range s.Brokers {
		v, err := s.view(ctx, node.Address)
		if err != nil {
			return nil, fmt.Errorf("broker %d: %w", node.ID, err)
		}
		if agreed == nil {
			agreed = v
		}
		for _, p := range everyPartition {
			state, own, factor := agreed[p], v[p], replicationFactors[p.Topic]
			if own.Leader <= 0 || own.LeaderEpoch != state.LeaderEpoch || len(own.ISR) != factor || len(own.Replicas) != factor {
				return nil, fmt.Errorf("broker %d says that %v has leader %d in epoch %d, replicas %v and ISR %v",
					node.ID, p, own.Leader, own.LeaderEpoch, own.Replicas, own.ISR)
			}
		}
	}
	return agreed, nil
}

// checkProgress asks for a write to each partition by a producer that has retried
// its way through the faults, and for a commit.
func (s *stage) checkProgress(since time.Time) error {
	s.recorder.mu.Lock()
	defer s.recorder.mu.Unlock()
	written := map[partition]bool{}
	for _, sent := range slices.Backward(s.Sends) {
		if sent.Began.Before(since) {
			break
		}
		if sent.Outcome == acknowledged && !strings.HasPrefix(sent.Producer, "direct") {
			written[sent.Partition] = true
		}
	}
	for _, p := range partitions {
		if !written[p] {
			return fmt.Errorf("%v has acknowledged no new write", p)
		}
	}
	for _, c := range slices.Backward(s.Commits) {
		if c.Group == countingGroup && c.Began.After(since) {
			return nil
		}
	}
	return errors.New("no new commit has been accepted")
}

// awaitReaders waits until each group has committed all that was acknowledged.
func (s *stage) awaitReaders(ctx context.Context, patience time.Duration, sends []send) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	wanted := map[partition]int64{}
	for _, sent := range sends {
		wanted[sent.Partition] = max(wanted[sent.Partition], sent.Offset+1)
	}
	return cluster.Wait(ctx, func() error {
		commits := s.snapshot().Commits
		for group := range groups {
			for p, end := range wanted {
				if !slices.ContainsFunc(commits, func(c commit) bool { return c.Offset >= end && c.Group == group && c.Partition == p }) {
					return fmt.Errorf("the group %s has not committed offset %d of %v", group, end, p)
				}
			}
		}
		return nil
	})
}

// awaitCopiers waits until all that the input has acknowledged is copied.
func (s *stage) awaitCopiers(ctx context.Context, sends []send) error {
	return cluster.Wait(ctx, func() error {
		ends := copiedUpTo(s.snapshot().Transactions)
		for _, sent := range sends {
			if sent.Partition.Topic == inputTopic && sent.Offset >= ends[sent.Partition] {
				return fmt.Errorf("the copiers have not committed offset %d of %v", sent.Offset, sent.Partition)
			}
		}
		return nil
	})
}

// awaitStable waits until every transaction that is open now has ended: each last
// stable offset has to reach what is now the high watermark.
func (s *stage) awaitStable(ctx context.Context, patience time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for _, p := range append(slices.Clone(outputs), partition{offsetsTopic, 0}, partition{offsetsTopic, 1}) {
		var wanted int64
		err := cluster.Wait(ctx, func() (err error) {
			wanted, err = s.end(ctx, p, highWatermark)
			return err
		})
		if err != nil {
			return err
		}
		stable := int64(-1)
		err = cluster.Wait(ctx, func() error {
			offset, err := s.end(ctx, p, lastStableOffset)
			stable = max(stable, offset)
			if stable < wanted {
				return errors.Join(fmt.Errorf("the last stable offset of %v is %d, and has not reached %d", p, stable, wanted), err)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
