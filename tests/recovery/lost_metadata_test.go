package recovery

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

// keeper is the process that has the only copy of a cluster's metadata.
type keeper struct {
	folder      string
	stop, start func()
}

// keptLayout starts brokers that have no topics yet, under a fixed CLUSTER_ID.
type keptLayout func(t *testing.T, brokers int) (*scene, keeper)

func keptByController(t *testing.T, brokers int) (*scene, keeper) {
	s := emptyScene(t, withClusterID(t, separate(t, brokers)))
	return s, keeper{folder: s.path(101), stop: func() { s.stop(101) }, start: func() { s.start(101) }}
}

// withClusterID sets the variable for every node, as a Compose file does.
func withClusterID(t *testing.T, spec cluster.Spec) cluster.Spec {
	script := fmt.Sprintf("#!/bin/sh\nCLUSTER_ID=fixed-for-this-test exec '%s' \"$@\"\n", glass(t))
	spec.Glass = filepath.Join(t.TempDir(), "glass")
	// A child that another test forks now would hold the file open, and it could not be run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	require.NoError(t, os.WriteFile(spec.Glass, []byte(script), 0o755))
	return spec
}

func TestMetadataIsLostAndRestored(t *testing.T) { testLostMetadata(t, keptByController) }

func testLostMetadata(t *testing.T, store keptLayout) {
	t.Parallel()
	each(t, map[string]func(*testing.T){
		"it comes up empty":                        func(t *testing.T) { metadataComesUpEmpty(t, store) },
		"the broker joins the new cluster":         func(t *testing.T) { brokerJoinsTheNewCluster(t, store) },
		"an older copy overtakes a running broker": func(t *testing.T) { olderMetadataOvertakes(t, store) },
		"an older copy is restored":                func(t *testing.T) { strayFolderComesBack(t, store) },
	})
}

func metadataComesUpEmpty(t *testing.T, store keptLayout) {
	s, metadata := store(t, 1)
	s.fill()
	s.stop(1)
	metadata.stop()
	backup := s.moveAway(metadata.folder)
	metadata.start()

	before := s.contents(1)
	for range 2 { // the first attempt must not make the broker known
		s.advised(s.refusal(1), `Restore the latest data of the controllers or of ZooKeeper`)
		require.Equal(t, before, s.contents(1))
	}

	metadata.stop()
	s.restore(backup, metadata.folder)
	metadata.start()
	s.start(1)
	s.requireWhole()
}

func brokerJoinsTheNewCluster(t *testing.T, store keptLayout) {
	s, metadata := store(t, 1)
	s.fill()
	s.stop(1)
	metadata.stop()
	backup := s.moveAway(metadata.folder)
	metadata.start()
	s.advised(s.refusal(1), `give this broker an empty log.dirs to join the new cluster: both keep every record`)
	s.useBlankFolder(1)
	s.start(1)
	s.requireNoTopic()

	s.stop(1)
	metadata.stop()
	s.restore(backup, metadata.folder)
	metadata.start()
	s.useOwnFolder(1)
	s.start(1)
	s.requireWhole()
}

// goBackInTime restores metadata from before the topics, which knows the very
// process of broker 1. That broker is left frozen, with the only copy of a record.
// The function that is returned puts the newer metadata back.
func goBackInTime(s *scene, metadata keeper) (undo func()) {
	metadata.stop()
	older := s.backUp(metadata.folder)
	metadata.start()
	s.fill()
	s.stop(2)
	s.awaitInSync()
	s.write()

	require.NoError(s.t, s.Node(1).Freeze(harness.Context(s.t)))
	metadata.stop()
	newer := s.moveAway(metadata.folder)
	s.restore(older, metadata.folder)
	metadata.start()
	return func() {
		s.Node(1).Kill()
		s.Node(2).Kill()
		metadata.stop()
		s.restore(newer, metadata.folder)
		metadata.start()
		s.startTheRest()
	}
}

func TestABrokerStopsIfItsControllerHasGoneBackInTime(t *testing.T) {
	t.Parallel()
	s, metadata := keptByController(t, 2)
	undo := goBackInTime(s, metadata)
	require.NoError(t, s.Node(1).Thaw())
	harness.WaitFor(t, "whether broker 1 runs", false, s.Node(1).Running)
	undo()
	s.requireWhole()
}

// By the time that broker 1 wakes, the older metadata has had so many changes that
// it looks like news.
func olderMetadataOvertakes(t *testing.T, store keptLayout) {
	s, metadata := store(t, 2)
	undo := goBackInTime(s, metadata)
	s.start(2)
	c := harness.Dial(t, s.Node(2).Address)
	for i := range 60 {
		c.CreateTopics(harness.NewPlacedTopic(fmt.Sprint("later-", i), [][]int32{{2}}))
	}
	metadata.stop() // its next start has no changes to tell, only the whole
	metadata.start()
	for range 3 { // on ZooKeeper, versions are counted from the controller's epoch
		s.stop(2)
		s.start(2)
	}
	require.NoError(t, s.Node(1).Thaw())
	harness.WaitFor(t, "the segments in use on broker 1", 0, func() int { return len(s.segments(1, partition)) })
	undo()
	s.requireWhole()
}

// The older metadata knows the broker but not its topics, as if they had been deleted.
func strayFolderComesBack(t *testing.T, store keptLayout) {
	s, metadata := store(t, 1)
	s.stop(1)
	metadata.stop()
	older := s.backUp(metadata.folder)
	metadata.start()
	s.start(1)
	s.fill()

	s.stop(1)
	metadata.stop()
	newer := s.moveAway(metadata.folder)
	s.restore(older, metadata.folder)
	metadata.start()
	s.start(1)
	s.awaitEvent("folder-set-aside", partition)
	s.awaitEvent("folder-set-aside", offsetsPartition)

	s.stop(1)
	metadata.stop()
	s.restore(newer, metadata.folder)
	metadata.start()
	s.start(1)
	s.requireWhole()
	require.Empty(t, s.glob(s.path(1, "*-stray")))
}

// Metadata from a backup may take a replica for in sync that has since fallen behind.
// That one leads, and the other keeps aside what it must give up.
func TestAnOutdatedISRErasesNothing(t *testing.T) {
	t.Parallel()
	s, metadata := keptByController(t, 2)
	s.fill()
	s.stop(1)
	s.awaitInSync()
	metadata.stop()
	older := s.backUp(metadata.folder)
	metadata.start()
	s.start(1)
	s.awaitInSync()
	s.stop(2)
	s.awaitInSync()
	s.write()
	s.stop(1)
	metadata.stop()
	s.restore(older, metadata.folder)
	metadata.start()

	s.start(2)
	s.awaitInSync()
	s.committed = 1000
	givenUp := s.giveUp(1000)
	s.start(1)
	s.requireWhole()
	s.requireKeptAside(1, givenUp)
}
