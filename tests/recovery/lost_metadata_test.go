package recovery

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"glassbroker/internal/cluster"
)

// keeper is the process that has the only copy of a cluster's metadata.
type keeper struct {
	folder      string
	stop, start func()
}

// keptLayout starts one broker that has no topics yet, under a fixed CLUSTER_ID.
type keptLayout func(t *testing.T) (*scene, keeper)

func keptByController(t *testing.T) (*scene, keeper) {
	s := emptyScene(t, withClusterID(t, separate(t, 1)))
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
		"it comes up empty":         func(t *testing.T) { metadataComesUpEmpty(t, store) },
		"an older copy is restored": func(t *testing.T) { strayFolderComesBack(t, store) },
	})
}

func metadataComesUpEmpty(t *testing.T, store keptLayout) {
	s, metadata := store(t)
	s.fill()
	s.stop(1)
	metadata.stop()
	backup := s.moveAway(metadata.folder)
	metadata.start()

	before := s.contents(1)
	for range 2 { // the first attempt must not make the broker known
		s.refusal(1)
		require.Equal(t, before, s.contents(1))
	}

	metadata.stop()
	s.restore(backup, metadata.folder)
	metadata.start()
	s.start(1)
	s.requireWhole()
}

// The older metadata knows the broker but not its topics, as if they had been deleted.
func strayFolderComesBack(t *testing.T, store keptLayout) {
	s, metadata := store(t)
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
