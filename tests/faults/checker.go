package main

import (
	"fmt"
	"slices"
	"sort"
)

// anomaly is a kind of thing that must never happen.
type anomaly string

const (
	lost           anomaly = "lost record"
	repeated       anomaly = "repeated record"
	reordered      anomaly = "reordered records"
	neverWritten   anomaly = "never-written record"
	twoValues      anomaly = "two values at one offset"
	skipped        anomaly = "skipped record"
	neverProcessed anomaly = "never-processed record"
	twoOwners      anomaly = "two owners"
	commitWentBack anomaly = "commit went back"
	replicasDiffer anomaly = "replicas differ"
	noRecovery     anomaly = "no recovery"
)

// findings has a description of each case of each anomaly.
type findings map[anomaly][]string

func (f findings) add(kind anomaly, format string, facts ...any) {
	f[kind] = append(f[kind], fmt.Sprintf(format, facts...))
}

// stored is the committed part of a partition, as each replica's files have it.
type stored struct {
	leader   int32
	replicas map[int32][]record
}

// check judges a history against the logs as they were some time after it. sent
// is every send up to a time after that, since the clients do not stop.
func check(h history, logs map[partition]stored, sent []send) findings {
	f := findings{}
	f.checkLogs(logs, sent)
	f.checkSends(h.Sends, logs)
	f.checkPolls(h.Polls, logs)
	f.checkCommits(h.Commits)
	f.checkOwners(h.Holdings)
	return f
}

// A log holds what was sent to it, once.
func (f findings) checkLogs(logs map[partition]stored, sent []send) {
	sends := map[string]send{}
	for _, s := range sent {
		sends[s.Value] = s
	}
	for p, log := range logs {
		leaders, seenAt := log.replicas[log.leader], map[string]int64{}
		for _, r := range leaders {
			if s, known := sends[r.Value]; !known || s.Partition != p || s.Outcome == refused {
				f.add(neverWritten, "%v has %q at offset %d", p, r.Value, r.Offset)
			}
			if first, seen := seenAt[r.Value]; seen {
				f.add(repeated, "%v has %q at offsets %d and %d", p, r.Value, first, r.Offset)
			}
			seenAt[r.Value] = r.Offset
		}
		f.checkReplicas(p, log)
	}
}

// A log has no gap, and is alike on every replica.
func (f findings) checkReplicas(p partition, log stored) {
	leaders := log.replicas[log.leader]
	for i, r := range leaders {
		if i > 0 && r.Offset != leaders[i-1].Offset+1 {
			f.add(reordered, "%v has offset %d after %d", p, r.Offset, leaders[i-1].Offset)
		}
	}
	for id, records := range log.replicas {
		if same := sharedPrefix(records, leaders); same < max(len(records), len(leaders)) {
			f.add(replicasDiffer, "%v on broker %d parts from its leader, %d, after %d records", p, id, log.leader, same)
		}
	}
}

func sharedPrefix(a, b []record) (length int) {
	for length < min(len(a), len(b)) && a[length] == b[length] {
		length++
	}
	return length
}

// What was acknowledged is where the broker said, in the order in which it was sent.
func (f findings) checkSends(sends []send, logs map[partition]stored) {
	latest := map[string]send{}
	for _, s := range sends {
		if s.Outcome != acknowledged {
			continue
		}
		f.checkStillThere(record{s.Offset, s.Value}, s.Partition, logs[s.Partition], "acknowledged")
		stream := fmt.Sprint(s.Producer, s.Partition)
		if before, exists := latest[stream]; exists && s.Offset <= before.Offset {
			f.add(reordered, "%v gave %q offset %d, and then %q offset %d", s.Partition, before.Value, before.Offset, s.Value, s.Offset)
		}
		latest[stream] = s
	}
}

func (f findings) checkStillThere(r record, p partition, log stored, how string) {
	records := log.replicas[log.leader]
	if r.Offset >= 0 && r.Offset < int64(len(records)) {
		if records[r.Offset] == r {
			return
		}
		f.add(twoValues, "%q was %s at offset %d of %v, which now has %q", r.Value, how, r.Offset, p, records[r.Offset].Value)
	}
	if !slices.ContainsFunc(records, func(other record) bool { return other.Value == r.Value }) {
		f.add(lost, "%q was %s at offset %d of %v, and is not in it", r.Value, how, r.Offset, p)
	}
}

// What a group read is in the log. After a rebalance it may read records again,
// but it never gets ahead of one that it has not read.
func (f findings) checkPolls(polls []poll, logs map[partition]stored) {
	unread := map[string]int64{}
	for _, p := range polls {
		reader := fmt.Sprint(p.Group, p.Partition)
		for i, r := range p.Records {
			f.checkStillThere(r, p.Partition, logs[p.Partition], "read")
			if i > 0 && r.Offset <= p.Records[i-1].Offset {
				f.add(reordered, "one poll of %v gave %s offset %d after %d", p.Partition, p.Group, r.Offset, p.Records[i-1].Offset)
			}
			if r.Offset > unread[reader] {
				f.add(skipped, "%s read offset %d of %v, and never %d", p.Group, r.Offset, p.Partition, unread[reader])
			}
			unread[reader] = max(unread[reader], r.Offset+1)
		}
	}
}

// An offset is at least as high as every one that was settled before it was asked about.
func (f findings) checkCommits(commits []commit) {
	highs := map[string][]commit{} // each is higher than all before it
	for _, c := range commits {
		key := fmt.Sprint(c.Group, c.Partition)
		earlier := highs[key]
		settled := sort.Search(len(earlier), func(i int) bool { return !earlier[i].Ended.Before(c.Began) })
		if settled > 0 && c.Offset < earlier[settled-1].Offset {
			f.add(commitWentBack, "%s went from %d to %d in %v", c.Group, earlier[settled-1].Offset, c.Offset, c.Partition)
		}
		if len(earlier) == 0 || c.Offset > earlier[len(earlier)-1].Offset {
			highs[key] = append(earlier, c)
		}
	}
}
