package main

import (
	"context"
	"time"
)

// scenario is one workload, and the rows that it yields.
type scenario struct {
	name    string
	measure func(context.Context, *bench) error
}

var (
	bulk       = load{records: 1 << 20, size: 1024, connections: 1, replicas: 1}
	replicated = load{records: 1 << 19, size: 1024, connections: 1, replicas: 3}
	unbatched  = load{records: 50_000, size: 100, connections: 50, replicas: 1, unbatched: true}
	fewer      = load{records: 20_000, size: 100, connections: 50, replicas: 1, unbatched: true}
)

// Those on one node come together, so that one warm Kafka serves them all.
var scenarios = []scenario{
	{"start", cold(firstRecord,
		row{"Process start to first acknowledged record", "ms", atMost(1.0 / 30)},
		row{"Resident memory, idle", "MB", atMost(0.1)})},
	{"bulk", warm(1, neverSync, neverSync, bulk.run,
		row{"Produce, 1 KiB records, 6 partitions, one node", "records/s", atLeast(1.3)},
		row{"Consume from the page cache", "records/s", atLeast(1)},
		row{"Broker CPU for each GB in and out", "ms", atMost(0.6)},
		row{"Resident memory, under load", "MB", atMost(0.1)})},
	{"ready-made", warm(1, neverSync, neverSync, readyMade,
		row{"Produce, 1 KiB records, requests encoded beforehand", "records/s", nil})},
	{"unbatched", warm(1, neverSync, neverSync, unbatched.run,
		row{"Produce, 100-byte records, unbatched, 50 connections", "records/s", atLeast(1)})},
	{"synced", warm(1, byDefault, alwaysSync, fewer.run,
		row{"Produce with every write synced, 50 connections", "records/s", atLeast(1.5)})},
	{"latency", warm(1, neverSync, neverSync, endToEnd,
		row{"End-to-end p99 at 1,000 records a second", "ms", atMost(1)},
		row{"End-to-end median at 1,000 records a second", "ms", nil})},
	{"java", warm(1, neverSync, neverSync, perfTest,
		row{"Produce, 1 KiB records, by `kafka-producer-perf-test.sh`", "records/s", nil})},
	{"defaults-bulk", warm(1, byDefault, byDefault, bulk.run,
		row{"Each one's defaults (only ours syncs): 1 KiB records", "records/s", nil})},
	{"defaults-unbatched", warm(1, byDefault, byDefault, fewer.run,
		row{"Each one's defaults (only ours syncs): unbatched, 50 connections", "records/s", nil})},
	{"replicas", warm(3, neverSync, neverSync, replicated.run,
		row{"Produce, 3 replicas, `acks=all`, neither syncs", "records/s", atLeast(1.3)})},
	{"defaults-replicas", warm(3, byDefault, byDefault, replicated.run,
		row{"Each one's defaults (only ours syncs): 3 replicas", "records/s", nil})},
	{"settle", settling("", shortTimers, atMost(1))},
	{"defaults-settle", settling("Default timers: ", nil, nil)},
	{"ceiling", besideCeiling},
	{"partitions", growth("partitions", 100, usePartitions)},
	{"connections", growth("connections", 200, useConnections)},
	{"groups", growth("groups", 100, useGroups)},
	{"restart", restarts},
}

// A durability is a topic's flush.messages, whose default is the broker's
// log.flush.interval.messages.
type durability string

const (
	byDefault  durability = ""
	alwaysSync durability = "1"
	neverSync  durability = "9223372036854775807" // Kafka's default
)

// warmUp is how long each node's JIT compiler gets with a workload.
const warmUp = 30 * time.Second

// warm compares two clusters that stay up, once they have seen the workload.
func warm(nodes int, ours, theirs durability, work func(context.Context, *contender, durability) (figures, error), rows ...row,
) func(context.Context, *bench) error {
	return func(ctx context.Context, b *bench) error {
		if err := b.start(ctx, nodes); err != nil {
			return err
		}
		first := func() (figures, error) { return work(ctx, b.ours, ours) }
		second := func() (figures, error) { return work(ctx, b.rival, theirs) }
		if _, err := first(); err != nil {
			return err
		}
		for began := time.Now(); time.Since(began) < scaled(time.Duration(nodes)*warmUp); {
			if _, err := second(); err != nil {
				return err
			}
		}
		return b.compare(side{b.ours.name, first}, side{b.rival.name, second}, rows)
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
