package main

import "context"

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

// Those with one setup come together, so that one warm Kafka serves them all.
var scenarios = []scenario{
	{"start", cold(firstRecord,
		row{"Process start to first acknowledged record", "ms", atMost(1.0 / 60)},
		row{"Resident memory, idle", "MB", atMost(1.0 / 15)})},
	{"bulk", warm(oneNode, neverSync, neverSync, bulk.run,
		row{"Produce, 1 KiB records", "records/s", nil},
		row{"Consume from the page cache", "records/s", atLeast(1.3)},
		row{"Broker CPU for each GB in and out", "ms", atMost(0.6)},
		row{"Resident memory, under load", "MB", atMost(1.0 / 15)},
		row{"The client's share of the CPU that producing takes", "%", nil},
		row{"The client's share of the CPU that consuming takes", "%", nil})},
	{"ready-made", warm(oneNode, neverSync, neverSync, readyMade,
		row{"Produce, 1 KiB records, requests encoded beforehand", "records/s", atLeast(1.8)},
		row{"Consume, records not decoded", "records/s", atLeast(1.3)})},
	{"unbatched", warm(oneNode, neverSync, neverSync, unbatched.run,
		row{"Produce, 100-byte records, unbatched, 50 connections", "records/s", atLeast(1)})},
	{"synced", warm(oneNode, byDefault, alwaysSync, fewer.run,
		row{"Produce with every write synced, 50 connections", "records/s", atLeast(1.5)})},
	{"latency", warm(oneNode, neverSync, neverSync, endToEnd,
		row{"End-to-end p99 at 1,000 records a second", "ms", atMost(0.8)},
		row{"End-to-end median at 1,000 records a second", "ms", nil})},
	{"java", warm(oneNode, neverSync, neverSync, perfTest,
		row{"Produce, 1 KiB records, by `kafka-producer-perf-test.sh`", "records/s", nil})},
	{"defaults-bulk", warm(oneNode, byDefault, byDefault, bulk.run,
		row{"Each one's defaults: 1 KiB records", "records/s", atLeast(1)})},
	{"defaults-unbatched", warm(oneNode, byDefault, byDefault, fewer.run,
		row{"Each one's defaults: unbatched, 50 connections", "records/s", atLeast(0.9)})},
	{"transactions", warm(nobodySyncs, byDefault, byDefault, commitTransactions,
		row{"Transactions committed, 10 producers", "a second", atLeast(1.3)})},
	{"tls", warm(overTLS, neverSync, neverSync, bulk.run,
		row{"Produce over TLS", "records/s", atLeast(1)},
		row{"Consume over TLS", "records/s", atLeast(1)})},
	{"replicas", warm(threeNodes, neverSync, neverSync, replicated.run,
		row{"Produce, 3 replicas", "records/s", atLeast(1.3)})},
	{"defaults-replicas", warm(threeNodes, byDefault, byDefault, replicated.run,
		row{"Each one's defaults: 3 replicas", "records/s", atLeast(1.5)})},
	{"settle", settling("", shortTimers, atMost(1))},
	{"defaults-settle", settling("Default timers: ", nil, nil)},
	{"kfake", inTurn(
		besideKfake(bulk.run,
			row{"Produce, 1 KiB records", "records/s", nil},
			row{"Consume from the page cache", "records/s", ahead}),
		besideKfake(readyMade,
			row{"Produce, 1 KiB records, requests encoded beforehand", "records/s", ahead},
			row{"Consume, records not decoded", "records/s", ahead}))},
	{"control", inTurn(
		besideItself(neverSync, bulk.run,
			row{"Produce, 1 KiB records", "records/s", level},
			row{"Consume from the page cache", "records/s", level}),
		besideItself(byDefault, bulk.run, row{"Defaults: 1 KiB records", "records/s", level}),
		besideItself(byDefault, fewer.run, row{"Defaults: unbatched, 50 connections", "records/s", level}))},
	{"ceiling", besideCeiling(neverSync, "Loopback TCP into a file", socketToFile, row{"Produce, 1 KiB records", "MB/s", nil})},
	{"disk", besideCeiling(byDefault, "Writes with a sync", syncedWrites, row{"Defaults: 1 KiB records", "MB/s", atLeast(0.8)})},
	{"partitions", growth("partitions", 100, oneNode, usePartitions)},
	{"connections", growth("connections", 200, oneNode, useConnections)},
	{"groups", growth("groups", 100, oneNode, useGroups(false))},
	{"consumer-groups", growth("groups of the consumer protocol", 100, oneNode, useGroups(true))},
	{"transactional-ids", growth("transactional ids", 100, oneNode, useTransactionalIDs)},
	{"acls", growth("ACLs", 200, withAuthorizer, useACLs)},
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
