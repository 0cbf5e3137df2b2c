package main

import (
	"fmt"
	"maps"
	"slices"
)

const (
	abortedRead   anomaly = "aborted record read"
	openRead      anomaly = "open record read"
	appliedInPart anomaly = "transaction applied in part"
	wrongOutcome  anomaly = "wrong outcome"
	outputLost    anomaly = "lost output"
	outputDoubled anomaly = "doubled output"
	zombieLetIn   anomaly = "zombie let in"
	stableStuck   anomaly = "stable offset stuck"
)

// markerFormat is the value that stands for a marker among a log's records.
const markerFormat = "marker: %s by producer %d"

func marker(o outcome, producer int64) string { return fmt.Sprintf(markerFormat, o, producer) }

// written is a copy that was given to a producer, and what the log says of it.
type written struct {
	copied
	in   transaction
	fate outcome // committed or aborted by the next marker of its producer, open with none, or absent
}

const absent outcome = "absent"

// checkTransactions judges a history against the logs as they were some time after it.
// begun is every transaction up to a time after that, since the copiers do not stop.
//
// It works out each record's fate from the markers, and asks no broker.
func (f findings) checkTransactions(h history, logs map[partition]stored, begun []transaction) {
	writes := map[string]*written{}
	for _, t := range begun {
		for _, c := range t.Copies {
			writes[c.Value] = &written{copied: c, in: t, fate: absent}
		}
	}
	for p, log := range logs {
		f.checkReplicas(p, log)
		f.followMarkers(p, log.replicas[log.leader], writes)
	}
	f.checkOutcomes(h.Transactions, writes)
	f.checkOutput(h.Transactions, writes)
	f.checkReads(h.Reads, logs, writes)
}

func (f findings) followMarkers(p partition, log []record, writes map[string]*written) {
	undecided := map[int64][]*written{}
	for _, r := range log {
		w, known := writes[r.Value]
		if known && w.Partition == p {
			if w.fate != absent {
				f.add(repeated, "%v has %q again at offset %d", p, r.Value, r.Offset)
			}
			w.fate = open
			undecided[w.in.Producer] = append(undecided[w.in.Producer], w)
			continue
		}
		var fate outcome
		var producer int64
		if _, err := fmt.Sscanf(r.Value, markerFormat, &fate, &producer); err != nil {
			f.add(neverWritten, "%v has %q at offset %d", p, r.Value, r.Offset)
			continue
		}
		for _, w := range undecided[producer] {
			w.fate = fate
		}
		delete(undecided, producer)
	}
}

// A transaction takes effect whole or not at all, and as its producer was told. A record
// that is still open counts neither way: its marker may be on the way.
func (f findings) checkOutcomes(transactions []transaction, writes map[string]*written) {
	for _, t := range transactions {
		fates := map[outcome]int{}
		for _, c := range t.Copies {
			fates[writes[c.Value].fate]++
		}
		applied, dropped := fates[committed] > 0, fates[aborted]+fates[absent] > 0
		switch {
		case t.Outcome == open:
			// It was still writing, and the logs were not all read at one moment.
		case t.Zombie && (t.Outcome == acknowledged || applied):
			f.add(zombieLetIn, "%v was accepted after another process had been given the id", t)
		case applied && dropped:
			f.add(appliedInPart, "the records of %v are %v", t, fates)
		case t.Outcome == committed && dropped, t.Outcome == aborted && applied:
			f.add(wrongOutcome, "%v was %s, and its records are %v", t, t.Outcome, fates)
		}
	}
}

// As far as the copiers have committed, each input record is in each of its targets once.
func (f findings) checkOutput(transactions []transaction, writes map[string]*written) {
	type slot struct {
		source
		target partition
	}
	values, pending := map[slot][]string{}, map[slot]bool{}
	for _, w := range writes {
		at := slot{w.Source, w.Partition}
		if w.fate == committed {
			values[at] = append(values[at], w.Value)
		}
		pending[at] = pending[at] || w.fate == open
	}
	for at, found := range values {
		if len(found) > 1 {
			f.add(outputDoubled, "offset %d of %v is committed in %v as %q", at.Offset, at.Partition, at.target, found)
		}
	}
	for p, end := range copiedUpTo(transactions) {
		for offset := range end {
			for _, target := range targets(offset) {
				if at := (slot{source{p, offset}, target}); len(values[at]) == 0 && !pending[at] {
					f.add(outputLost, "%v is copied up to offset %d, and %v has no committed copy of %d", p, end, target, offset)
				}
			}
		}
	}
}

// copiedUpTo is the end of what committed transactions have read from each partition.
func copiedUpTo(transactions []transaction) map[partition]int64 {
	ends := map[partition]int64{}
	for _, t := range transactions {
		if t.Outcome != committed {
			continue
		}
		for _, c := range t.Copies {
			ends[c.Source.Partition] = max(ends[c.Source.Partition], c.Source.Offset+1)
		}
	}
	return ends
}

// A read_committed reader gets the committed records, all and in order, and none before its commit.
func (f findings) checkReads(reads []poll, logs map[partition]stored, writes map[string]*written) {
	unread := map[string]int64{}
	for _, p := range reads {
		reader, log := fmt.Sprint(p.Group, p.Partition), logs[p.Partition]
		records := log.replicas[log.leader]
		for _, r := range p.Records {
			f.checkStillThere(r, p.Partition, log, "read")
			f.checkVisible(p, r, writes[r.Value])
			if r.Offset < unread[reader] {
				f.add(reordered, "%s read offset %d of %v after %d", p.Group, r.Offset, p.Partition, unread[reader]-1)
			}
			for offset := unread[reader]; offset < min(r.Offset, int64(len(records))); offset++ {
				if w := writes[records[offset].Value]; w != nil && w.fate == committed {
					f.add(skipped, "%s read offset %d of %v, and never %d, which is committed", p.Group, r.Offset, p.Partition, offset)
				}
			}
			unread[reader] = max(unread[reader], r.Offset+1)
		}
	}
}

func (f findings) checkVisible(p poll, r record, w *written) {
	switch {
	case w == nil:
		f.add(neverWritten, "%s read %q at offset %d of %v", p.Group, r.Value, r.Offset, p.Partition)
	case w.fate == aborted || w.in.Outcome == aborted:
		f.add(abortedRead, "%s read %q at offset %d of %v, and %v was aborted", p.Group, r.Value, r.Offset, p.Partition, w.in)
	case w.fate == open || w.in.CommitAsked.IsZero() || p.Ended.Before(w.in.CommitAsked):
		f.add(openRead, "%s read %q at offset %d of %v while %v was open", p.Group, r.Value, r.Offset, p.Partition, w.in)
	}
}

// summarize counts the transactions of each copier by their outcomes.
func summarize(transactions []transaction) (lines []string) {
	outcomes, tries := map[string]map[outcome]int{}, map[string]int{}
	for _, t := range transactions {
		if outcomes[t.Copier] == nil {
			outcomes[t.Copier] = map[outcome]int{}
		}
		if t.Zombie {
			tries[t.Copier]++
		} else {
			outcomes[t.Copier][t.Outcome]++
		}
	}
	for _, id := range slices.Sorted(maps.Keys(outcomes)) {
		lines = append(lines, fmt.Sprintf("%s: %d transactions committed, %d aborted and %d unknown; %d tries by zombies",
			id, outcomes[id][committed], outcomes[id][aborted], outcomes[id][unknown], tries[id]))
	}
	return lines
}
