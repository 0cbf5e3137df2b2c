package recovery

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

// A harm ends all three brokers, and leaves broker 3 with less than broker 1 has.
type harm func(s *scene)

func damagedAndMovedAway(s *scene) {
	s.stopInTurn()
	s.flipByte(s.segments(3, partition)[0])
	s.moveAway(s.advised(s.refusal(3), `move the folder (\S+) out of log.dirs, keep it, and start again`)[0])
}

func killedAndWiped(s *scene) {
	s.killAll()
	s.remove(s.path(3))
}

// killedAndUnsyncedPagesLost leaves what a power cut would if nothing had been synced.
func killedAndUnsyncedPagesLost(s *scene) {
	s.killAll()
	s.loseUnsyncedPages(3, partition)
	s.loseUnsyncedPages(3, offsetsPartition)
}

func (s *scene) loseUnsyncedPages(id int32, partition string) {
	s.t.Helper()
	segments := s.segments(id, partition)
	for _, segment := range segments[1:] {
		s.removeSegment(segment)
	}
	require.NoError(s.t, os.Truncate(segments[0], 0))
	s.remove(s.glob(s.path(id, "*-offset-checkpoint"))...)
}

// powerCut leaves only what was synced before an acknowledgement: the leader's log.
// That the leader does sync is tested in tests/faults, on a disk that records it.
func powerCut(s *scene) {
	leaders := map[string]int32{partition: s.leader(topic), offsetsPartition: s.leader(offsetsTopic)}
	s.killAll()
	for name, leader := range leaders {
		for _, id := range s.brokerIDs() {
			if id != leader {
				s.loseUnsyncedPages(id, name)
			}
		}
	}
}

func segmentLost(index int) harm {
	return func(s *scene) {
		s.stopInTurn()
		segments := s.segments(3, partition)
		require.Len(s.t, segments, 5)
		s.removeSegment(segments[index])
	}
}

// segmentLostAfterADeletion leaves the good copies without a first segment too.
func segmentLostAfterADeletion(s *scene) {
	s.deleteFirstSegment()
	s.killAll()
	s.removeSegment(s.segments(3, partition)[0])
}

func partitionFoldersLost(s *scene) {
	s.stopInTurn()
	s.remove(s.path(3, partition), s.path(3, offsetsPartition))
}

// olderCopyRestored takes its backup while broker 3 is the last in sync, and has
// stopped cleanly: all that is in the backup says that it can be trusted.
func olderCopyRestored(folders ...string) harm {
	return func(s *scene) {
		s.stopInTurn()
		backups := map[string]string{}
		for _, folder := range folders {
			backups[folder] = s.backUp(s.path(3, folder))
		}
		s.startTheRest()
		s.awaitInSync()
		s.write()
		s.awaitInSync()
		s.stopInTurn()
		for folder, backup := range backups {
			s.restore(backup, s.path(3, folder))
		}
	}
}

// returning lets the brokers return in groups. The controller has its say on each
// group before the next one comes.
func returning(store layout, harm harm, groups ...[]int32) func(*testing.T) {
	return func(t *testing.T) {
		s := newScene(t, store(t, 3))
		harm(s)
		s.forgetEvents()
		if controller := s.Node(101); controller != nil && !controller.Running() {
			s.start(controller.ID)
		}
		for _, ids := range groups {
			s.start(ids...)
			s.awaitVerdict()
		}
		s.requireWhole()
		require.Empty(t, s.event("unclean-leader-elected", ""))
	}
}

func TestAHarmedCopyErasesNoGoodOneOnCombinedNodes(t *testing.T) {
	t.Parallel()
	// It takes two voters to have a controller.
	first := [][]int32{{3, 1}, {2}}
	last := [][]int32{{1, 2}, {3}}
	each(t, map[string]func(*testing.T){
		"damaged and moved away, back first":    returning(combined, damagedAndMovedAway, first...),
		"damaged and moved away, back last":     returning(combined, damagedAndMovedAway, last...),
		"damaged and moved away, back together": returning(combined, damagedAndMovedAway, []int32{1, 2, 3}),
		"wiped, back first":                     wipedVoterReturnsFirst,
		"wiped, back last":                      returning(combined, killedAndWiped, last...),
		"unsynced pages lost, back first":       returning(combined, killedAndUnsyncedPagesLost, first...),
		"unsynced pages lost, back last":        returning(combined, killedAndUnsyncedPagesLost, last...),
		"power cut of all, leader back last":    returning(combined, powerCut, []int32{2, 3}, []int32{1}),
	})
}

// A blank voter does not count towards a majority, so nothing happens until all are back.
func wipedVoterReturnsFirst(t *testing.T) {
	s := newScene(t, combined(t, 3))
	killedAndWiped(s)
	s.launch(3, 1)
	s.awaitEvent("voter-awaits-leader", "")
	s.startTheRest()
	s.requireWhole()
}

func TestAHarmedCopyErasesNoGoodOne(t *testing.T) { testHarmedCopies(t, separate) }

func testHarmedCopies(t *testing.T, store layout) {
	t.Parallel()
	first := [][]int32{{3}, {1}, {2}}
	last := [][]int32{{1, 2}, {3}}
	each(t, map[string]func(*testing.T){
		"damaged and moved away, back first": returning(store, damagedAndMovedAway, first...),
		"damaged and moved away, back last":  returning(store, damagedAndMovedAway, last...),
		"wiped, back first":                  returning(store, killedAndWiped, first...),
		"wiped, back last":                   returning(store, killedAndWiped, last...),
		"unsynced pages lost, back first":    returning(store, killedAndUnsyncedPagesLost, first...),
		"unsynced pages lost, back last":     returning(store, killedAndUnsyncedPagesLost, last...),
		"power cut of all, leader back last": returning(store, powerCut, []int32{3, 2}, []int32{1}),
		"first segment lost":                 returning(store, segmentLost(0), first...),
		"middle segment lost":                returning(store, segmentLost(2), first...),
		"last segment lost":                  returning(store, segmentLost(4), first...),
		"segment lost after a deletion":      returning(store, segmentLostAfterADeletion, first...),
		"partition folders lost":             returning(store, partitionFoldersLost, first...),
		"older data folder restored":         returning(store, olderCopyRestored("."), first...),
		"older partition folders restored":   returning(store, olderCopyRestored(partition, offsetsPartition), first...),
	})
}
