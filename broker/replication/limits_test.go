package replication

import "slices"

// These are the faults that the simulation leaves out, because nothing that the
// controller can learn would tell it to act otherwise.

// beyondRecovery says why these disks may cost an acknowledged record, if they may.
func (s *simulation) beyondRecovery(disks map[int32]*disk) (reason string) {
	state := s.state()
	copies := slices.DeleteFunc(slices.Clone(state.Replicas), func(id int32) bool { return !s.counts(id, disks[id]) })
	stays := func(id int32) bool { return slices.Contains(state.Target(), id) }
	switch {
	case len(copies) == 0:
		return "the last whole copy" // logs are never merged
	case !slices.ContainsFunc(copies, stays) && stays(state.Leader) && s.proposedUpTo > state.PartitionEpoch:
		return "a loss while the request that ends a move is on its way"
	case s.lastISRLostRecordsUnseen(disks):
		return "a loss on the whole of the last ISR that leaves no trace"
	case s.staleLogOutranks(copies, disks):
		return "the only log whose epoch protects an inherited record"
	}
	return ""
}

// counts reports whether a disk is a whole copy, other than one that was put back
// after its broker said that it had less, and before that broker has started again.
func (s *simulation) counts(id int32, d *disk) bool {
	return s.whole(d.log) && (d.putBackIn != s.image.Brokers[id].Epoch || !s.image.Alive(id))
}

// lastISRLostRecordsUnseen is a copy taken and put back within one ISR, or a tail
// lost beyond the last checkpoint. Such a log looks as if it had only crashed.
func (s *simulation) lastISRLostRecordsUnseen(disks map[int32]*disk) bool {
	unseen := func(id int32) bool {
		log := disks[id].log
		return log.lastISR != nil && log.lastISR.PartitionEpoch >= s.state().LastJoin && !s.whole(log)
	}
	seen := func(id int32) bool { return !unseen(id) }
	return slices.ContainsFunc(s.state().Replicas, func(id int32) bool {
		return unseen(id) && !slices.ContainsFunc(disks[id].log.lastISR.ISR, seen)
	})
}

// staleLogOutranks is figure 8 of the Raft paper. A leader that checkAcks a record
// of an earlier epoch is the only one whose log shows the later epoch.
func (s *simulation) staleLogOutranks(copies []int32, disks map[int32]*disk) bool {
	latest := int32(-1)
	for _, id := range copies {
		latest = max(latest, disks[id].log.epochs.Latest())
	}
	return slices.ContainsFunc(s.state().Replicas, func(id int32) bool {
		return disks[id].log.epochs.Latest() > latest && !holds(disks[id].log, s.inherited)
	})
}

// cancelWouldEraseTheLastCopy is a cancel while only newcomers are whole, and the
// controller has yet to notice that an old replica in the ISR is gone.
func (s *simulation) cancelWouldEraseTheLastCopy() bool {
	state := s.state()
	old := func(id int32) bool { return !slices.Contains(state.Adding, id) }
	oldCopy := func(id int32) bool { return old(id) && s.counts(id, s.disks[id]) }
	return slices.ContainsFunc(state.ISR, old) && !slices.ContainsFunc(state.Replicas, oldCopy)
}
