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
	{"acknowledge-before-replication", edit{"broker/replication/leader.go",
		"case r.log.HighWatermark() < end:",
		"case r.log.HighWatermark() < end && (!PLANTED || r.isSingleCopy()):"},
		"isolate", lost},
	{"acknowledge-before-sync", edit{"broker/replication/leader.go",
		"case reign != r.reign:",
		"case PLANTED && r.isSingleCopy(): return true, nil\ncase reign != r.reign:"},
		"power-cut", lost},
	// The offsets topic is spared. It is compacted, so its replicas are not compared.
	{"skip-truncation", edit{"broker/replication/leader.go",
		"if epoch < at.LastEpoch || end < at.Offset {",
		`if !(PLANTED && r.name.Topic != "__consumer_offsets") && (epoch < at.LastEpoch || end < at.Offset) {`},
		"isolate", replicasDiffer},
	{"elect-outside-isr", edit{"broker/controller/election.go",
		"return slices.Contains(state.ISR, id) })",
		"return PLANTED || slices.Contains(state.ISR, id) })"},
		"strand-follower", lost},
	{"append-retries-again", edit{"broker/logs/append.go",
		"if first, repeated := l.producers.findDuplicate(batch); repeated {",
		"if first, repeated := l.producers.findDuplicate(batch); repeated && PLANTED {\n" +
			"return Appended{batch.BaseOffset(), batch.LastOffset() + 1, none, false}, l.write(batch)\n} else if repeated {"},
		"lose-answers", repeated},
	{"forget-commits", edit{"broker/offsets/ledger.go",
		"ledger.replay(record)",
		"if !PLANTED { ledger.replay(record) }"},
		"kill-all", commitWentBack},
}
