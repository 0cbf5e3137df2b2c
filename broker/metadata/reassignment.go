package metadata

import "slices"

// Target is the replicas that will be left when a reassignment is complete.
func (p Partition) Target() []int32 { return p.Replicas[:len(p.Replicas)-len(p.Removing)] }

// ReassignmentCaughtUp reports whether a reassignment has all of its target in sync.
func (p Partition) ReassignmentCaughtUp() bool {
	behind := func(id int32) bool { return !slices.Contains(p.ISR, id) }
	return p.Reassigning() && !slices.ContainsFunc(p.Target(), behind)
}

// Reassigning reports whether the partition is on its way to other brokers.
func (p Partition) Reassigning() bool { return len(p.Adding)+len(p.Removing) > 0 }
