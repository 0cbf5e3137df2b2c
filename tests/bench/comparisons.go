package main

import (
	"context"
	"time"
)

// A workload is one run on one side.
type workload func(context.Context, *contender, durability) (figures, error)

// warmUp is how long each node's JIT compiler gets with a workload.
const warmUp = 30 * time.Second

// warm compares us with the rival, on clusters that stay up and have seen the workload.
func warm(s *setup, ours, theirs durability, work workload, rows ...row) func(context.Context, *bench) error {
	return func(ctx context.Context, b *bench) error {
		return b.beside(ctx, b.rival, s, [2]durability{ours, theirs}, work, rows)
	}
}

// besideKfake has nobody sync.
func besideKfake(work workload, rows ...row) func(context.Context, *bench) error {
	return func(ctx context.Context, b *bench) error {
		return b.beside(ctx, b.kfake, oneNode, [2]durability{neverSync, byDefault}, work, rows)
	}
}

// besideItself is the control: a ratio that is not level here is the method's fault.
func besideItself(sync durability, work workload, rows ...row) func(context.Context, *bench) error {
	return func(ctx context.Context, b *bench) error {
		return b.beside(ctx, b.twin, oneNode, [2]durability{sync, sync}, work, rows)
	}
}

func (b *bench) beside(ctx context.Context, other *contender, s *setup, syncs [2]durability, work workload, rows []row) error {
	if err := b.keepUp(ctx, s, b.ours, other); err != nil {
		return err
	}
	var sides []side
	for i, c := range []*contender{b.ours, other} {
		run := func() (figures, error) { return work(ctx, c, syncs[i]) }
		if err := c.warmUp(time.Duration(s.nodes)*warmUp, run); err != nil {
			return err
		}
		sides = append(sides, side{c.name, run})
	}
	return b.compare(sides[0], sides[1], rows)
}

// warmUp runs a workload unmeasured: once, or on a JVM for so long.
func (c *contender) warmUp(duration time.Duration, run func() (figures, error)) error {
	for began := time.Now(); ; {
		if _, err := run(); err != nil {
			return err
		}
		if c.spec.KafkaHome == "" || time.Since(began) >= scaled(duration) {
			return nil
		}
	}
}

// cold compares work that starts nodes of its own.
func cold(work func(context.Context, *contender) (figures, error), rows ...row) func(context.Context, *bench) error {
	return func(ctx context.Context, b *bench) error {
		b.stop()
		of := func(c *contender) side { return side{c.name, func() (figures, error) { return work(ctx, c) }} }
		return b.compare(of(b.ours), of(b.rival), rows)
	}
}

func inTurn(comparisons ...func(context.Context, *bench) error) func(context.Context, *bench) error {
	return func(ctx context.Context, b *bench) error {
		for _, measure := range comparisons {
			if err := measure(ctx, b); err != nil {
				return err
			}
		}
		return nil
	}
}
