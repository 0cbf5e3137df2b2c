package replication

import (
	"fmt"
	"slices"
	"strings"
)

// promises is what the cluster of a simulation has told its clients so far.
type promises struct {
	// acknowledged has every acks=all write that succeeded, until a client deletes it.
	// These must outlive every fault that leaves a copy of them.
	acknowledged []write
	deleted      map[record]bool
	// inherited has those that were acknowledged only by a later leader, on a retry.
	inherited []write
	// committed is the log up to the high watermark. It has acks=1 records too, which
	// nobody has flushed: a crash must not lose those, but a power cut may.
	committed     []record
	everCommitted map[record]bool
	// leadersLacked has the offsets at which a leader has committed over a hole.
	leadersLacked map[int64]bool
	// recoveredIn is the leader epoch in which committed was last allowed to shrink.
	recoveredIn int32
	leaders     map[int32]*process // by epoch
}

func (s *simulation) check() {
	for id := int32(1); id <= 4; id++ {
		if p := s.running[id]; p != nil && p.replica != nil && p.replica.leading != nil {
			s.watchLeader(p)
		}
	}
	if s.unclean {
		return // it gives the other promises up
	}
	for id := int32(1); id <= 4; id++ {
		if p := s.running[id]; p != nil && p.replica != nil {
			s.checkBelowHighWatermark(id)
			s.answerWrites(p, func(answered write, err error) { s.watchAnswer(id, answered, err) })
		}
	}
	state := s.state()
	for _, id := range slices.Concat(state.ISR, state.ELR) {
		if s.mayStillLead(id) {
			s.require(s.agrees(s.disks[id].log, int64(len(s.committed))), "whoever may be elected has every committed record", id)
			s.require(s.whole(s.disks[id].log), "whoever may be elected has every acknowledged record", id)
		}
	}
	hasCopy := func(id int32) bool { return s.whole(s.disks[id].log) }
	s.require(slices.ContainsFunc(state.Replicas, hasCopy), "the last copy of an acknowledged record is never erased", 0)
}

func (s *simulation) watchLeader(p *process) {
	epoch, log := p.replica.state.LeaderEpoch, s.disks[p.ID].log
	s.require(s.leaders[epoch] == nil || s.leaders[epoch] == p, "an epoch has one leader", p.ID)
	s.leaders[epoch] = p
	for offset := int64(len(s.committed)); offset < log.mark; offset++ {
		r := log.records[offset]
		s.everCommitted[r] = true
		if r.unknown() {
			s.leadersLacked[offset] = true
		}
		if epoch >= s.recoveredIn {
			s.committed = append(s.committed, r)
		}
	}
}

func (s *simulation) checkBelowHighWatermark(id int32) {
	log := s.disks[id].log
	if s.recoveredIn == 0 {
		s.require(s.agrees(log, log.mark), "logs are equal below the high watermark", id)
		return
	}
	for offset := log.start; offset < log.mark; offset++ {
		r := log.records[offset]
		s.require(r.unknown() || s.everCommitted[r] || s.leadersLacked[offset], "what is below a high watermark was committed", id)
	}
}

func (s *simulation) watchAnswer(id int32, answered write, err error) {
	if err != nil {
		return
	}
	s.note(id, "acknowledged", answered)
	s.require(answered.end <= int64(len(s.committed)) && s.committed[answered.end-1] == answered.record,
		"an acknowledged record is committed", id)
	isRepeat := slices.ContainsFunc(s.acknowledged, func(w write) bool { return w.record == answered.record })
	if isRepeat || s.deleted[answered.record] {
		return
	}
	s.acknowledged = append(s.acknowledged, answered)
	if answered.Epoch != s.running[id].replica.state.LeaderEpoch {
		s.inherited = append(s.inherited, answered)
	}
}

// mayStillLead is false for a broker whose next registration will not be clean.
// Until then the controller may list it, but it cannot act on that.
func (s *simulation) mayStillLead(id int32) bool {
	registered := s.image.Brokers[id].Epoch
	if p := s.running[id]; p != nil {
		return p.Epoch == registered || p.previousEpoch == registered
	}
	return s.disks[id].cleanEpoch == registered
}

// whole reports whether a log is an intact copy of every acknowledged record.
func (s *simulation) whole(log *memoryLog) bool { return holds(log, s.acknowledged) }

func holds(log *memoryLog, writes []write) bool {
	end := log.LogEndOffset()
	if hole, found := log.Hole(); found {
		end = hole
	}
	return !slices.ContainsFunc(writes, func(w write) bool {
		return w.end > end || w.end <= log.start || log.records[w.end-1] != w.record
	})
}

func (s *simulation) agrees(log *memoryLog, upTo int64) bool {
	from := min(log.start, upTo)
	return upTo <= log.LogEndOffset() && upTo <= int64(len(s.committed)) && sameRecords(log.records[from:upTo], s.committed[from:upTo])
}

func sameRecords(a, b []record) bool {
	return slices.EqualFunc(a, b, func(x, y record) bool { return x == y || x.unknown() || y.unknown() })
}

func (s *simulation) forgetDeleted(log *memoryLog) {
	for _, r := range log.records[:log.start] {
		s.deleted[r] = true
	}
	s.acknowledged = slices.DeleteFunc(s.acknowledged, func(w write) bool { return s.deleted[w.record] })
	s.inherited = slices.DeleteFunc(s.inherited, func(w write) bool { return s.deleted[w.record] })
}

// keepOnlyAcknowledged follows an election among logs that may all have lost pages.
func (s *simulation) keepOnlyAcknowledged() {
	var end int64
	for _, w := range s.acknowledged {
		end = max(end, w.end)
	}
	s.committed = s.committed[:end]
	s.recoveredIn = s.state().LeaderEpoch
}

func (s *simulation) checkHealed() {
	state := s.state()
	s.require(len(state.ISR) == len(state.Replicas) && !state.Reassigning(), "every replica returns to the ISR", 0)
	leader := s.disks[state.Leader].log
	for _, id := range state.Replicas {
		log := s.disks[id].log
		from := max(log.start, leader.start)
		s.require(log.mark == leader.LogEndOffset() && sameRecords(log.records[from:], leader.records[from:]), "every log ends up as the leader's", id)
		s.require(s.whole(log), "every acknowledged record can be read in the end", id)
	}
}

func (s *simulation) require(kept bool, promise string, broker int32) {
	if !kept {
		s.t.Fatalf("broker %d breaks the promise: %s\n%sacknowledged: %v\ncommitted: %v\ncontroller: %+v\nto watch it: -seed %d -schedules 1 -trace",
			broker, promise, s.describeLogs(), s.acknowledged, s.committed, s.state(), s.seed)
	}
}

func (s *simulation) describeLogs() string {
	var text strings.Builder
	for _, id := range s.ids() {
		log := s.disks[id].log
		fmt.Fprintf(&text, "    log %d from offset %d: [%s], flushed to %d, epochs %v\n", id, log.start, log, log.durable, log.epochs)
	}
	return text.String()
}
