package main

// bug is a mistake that is put into the broker to prove that the checker can fail.
// In its replacement, PLANTED is true while this bug is the one being tried.
type bug struct {
	name string
	edit
	exposedBy string // a fault
	seenAs    anomaly
}

var bugs = []bug{
	{"acknowledge-before-replication", edit{
		"r.log.HighWatermark() < endOffset:",
		"r.log.HighWatermark() < endOffset && !PLANTED:"},
		"isolate", lost},
	{"acknowledge-before-sync", edit{
		"flushSource == kmsg.ConfigSourceDefaultConfig",
		"flushSource == kmsg.ConfigSourceDefaultConfig && !PLANTED"},
		"power-cut", lost},
	// The internal topics are spared. They are compacted, so their replicas are not compared.
	{"skip-truncation", edit{
		"epoch < at.LastFetchedEpoch || endOffset < at.FetchOffset",
		`(epoch < at.LastFetchedEpoch || endOffset < at.FetchOffset) && !(PLANTED && r.name.Topic[0] != '_')`},
		"isolate", replicasDiffer},
	{"elect-outside-isr", edit{
		"slices.Contains(trusted, id)",
		"(slices.Contains(trusted, id) || PLANTED)"},
		"strand-follower", lost},
	{"trust-unclean-replica", edit{
		"d.distrust(broker.ID)",
		"if !PLANTED { d.distrust(broker.ID) }"},
		"lose-folders", lost},
	{"elect-shorter-log", edit{
		"report.Compare(reports[best]) > 0",
		"(report.Compare(reports[best]) > 0) != PLANTED"},
		"lose-folders", lost},
	{"append-retries-again", edit{
		"if isRetry {",
		"if isRetry && PLANTED {\n" +
			"return Appended{FirstOffset: batch.BaseOffset(), EndOffset: batch.LastOffset() + 1}, l.appendToSegment(batch)\n} else if isRetry {"},
		"lose-answers", repeated},
	{"forget-commits", edit{
		"state.offsets.Replay(record)",
		"if !PLANTED { state.offsets.Replay(record) }"},
		"kill-all", commitWentBack},
	{"give-owned-partition", edit{
		"_, taken := g.owners[p]",
		"_, taken := g.owners[p]; taken = taken && !PLANTED"},
		"kill", twoOwners},
	{"keep-leavers-partitions", edit{
		"for p := range m.assigned.with(m.revoking) {\n\t\tdelete(",
		"for p := range m.assigned.with(m.revoking) { if PLANTED { break }; delete("},
		"lose-answers", neverProcessed},
	// The next marker of the same producer then ends two transactions.
	{"skip-marker", edit{
		"case name.Topic == metadata.OffsetsTopic:\n\t\th.Groups.EndTransaction(",
		"case PLANTED && !marker.Commit && name.Partition == 2: respond(nil)\n" +
			"case name.Topic == metadata.OffsetsTopic:\n\t\th.Groups.EndTransaction("},
		"kill", appliedInPart},
	{"ignore-stable-offset", edit{
		"return min(limit, log.LastStableOffset())",
		"if PLANTED { return limit }; return min(limit, log.LastStableOffset())"},
		"kill", abortedRead},
	{"let-zombie-in", edit{
		"!isRetry && request.Current != t.producer",
		"!isRetry && request.Current != t.producer && !PLANTED"},
		"kill", zombieLetIn},
	{"hold-stable-offset", edit{
		"return s.marker < highWatermark",
		"return s.marker < highWatermark && !PLANTED"},
		"kill", stableStuck},
	{"keep-aborted-offsets", edit{
		"for marker.Commit && slices.ContainsFunc(waiting, isEnded)",
		"for (marker.Commit || PLANTED) && slices.ContainsFunc(waiting, isEnded)"},
		"kill", outputLost},
}
