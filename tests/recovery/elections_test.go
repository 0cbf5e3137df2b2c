package recovery

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"glassbroker/tests/harness"
)

func TestElectionsAfterEveryBrokerWasDown(t *testing.T) { testElections(t, separate) }

func testElections(t *testing.T, store layout) {
	t.Parallel()
	on := func(test func(*testing.T, layout)) func(*testing.T) {
		return func(t *testing.T) { test(t, store) }
	}
	each(t, map[string]func(*testing.T){
		"the last replica standing is killed and returns alone":  on(lastStandingReturnsAlone),
		"the others wait for the last replica standing":          on(othersWaitForTheLastStanding),
		"an eligible replica leads without the last leader":      on(eligibleReplicaLeads),
		"the best log leads once the last leader is back, blank": on(bestLogLeads),
		"an unclean election picks the best log":                 on(uncleanElectionPicksTheBest),
		"one broker is started from the wrong folder":            func(t *testing.T) { wrongFolders(t, store, 1) },
		"every broker is started from the wrong folder":          func(t *testing.T) { wrongFolders(t, store, 3) },
		"the last replica standing is in the wrong folder":       on(lastStandingInTheWrongFolder),
		"an awaited broker is started with an empty folder":      on(awaitedBrokerStartsEmpty),
		"blank replicas are elected as advised":                  on(blankReplicasAreElected),
	})
}

// dwindle stops brokers 1 and 2 between writes. That leaves 1,000 records on broker
// 1, 2,000 on broker 2, and 3,000 on broker 3, which still runs.
func dwindle(t *testing.T, store layout) *scene {
	s := newScene(t, store(t, 3))
	for _, id := range []int32{1, 2} {
		s.stop(id)
		s.awaitInSync()
		s.write()
		s.awaitInSync()
	}
	s.forgetEvents()
	return s
}

// fallBackToBroker2 gives up what only broker 3 had, and returns those records.
func (s *scene) fallBackToBroker2() []string {
	s.committed = 2000
	return s.giveUp(2000)
}

func (s *scene) requireKeptAside(id int32, records []string) {
	s.t.Helper()
	files := s.glob(s.path(id, partition, "*.truncated"))
	s.requireRecords(records, s.valuesIn(files), "the files kept aside")
	require.Contains(s.t, s.awaitEvent("records-kept-aside", partition), s.path(id, partition), "it should say where")
	require.NotEmpty(s.t, s.glob(s.path(id, offsetsPartition, "*.truncated")), "the commit should be kept too")
}

func lastStandingReturnsAlone(t *testing.T, store layout) {
	s := dwindle(t, store)
	s.Node(3).Kill()
	s.start(3)
	s.requireWhole()
	s.awaitEvent("broker-unclean", "")
	s.startTheRest()
	s.requireWhole()
}

func othersWaitForTheLastStanding(t *testing.T, store layout) {
	s := dwindle(t, store)
	s.Node(3).Kill()
	s.start(1, 2)
	s.awaitVerdict()
	s.requireOffline()
	s.start(3)
	s.requireWhole()
}

func eligibleReplicaLeads(t *testing.T, store layout) {
	spec := store(t, 3)
	spec.Settings = map[string]string{"min.insync.replicas": "2"}
	s := newScene(t, spec)
	s.stop(1)
	s.awaitInSync()
	s.write()
	s.stop(2) // nothing is acknowledged from here on, so broker 2 lacks nothing
	s.awaitInSync()
	s.Node(3).Kill()
	s.forgetEvents()

	s.start(1)
	s.awaitVerdict()
	s.requireOffline()
	s.start(2)
	s.awaitEvent("eligible-leader-elected", partition)
	s.requireWhole()
}

func bestLogLeads(t *testing.T, store layout) {
	s := dwindle(t, store)
	require.NoError(t, s.Node(3).Wipe())
	s.fallBackToBroker2()
	s.start(1)
	s.awaitVerdict()
	state, err := s.describe(s.Node(1), topic)
	require.NoError(t, err)
	require.Equal(t, []int32{3}, state.EligibleLeaderReplicas, "the manual then says to start it with an empty folder")
	s.start(3)
	s.awaitEvent("recovery-waiting", partition)
	s.requireOffline()
	s.start(2)
	s.awaitEvent("best-log-elected", partition)
	s.requireWhole()
}

func awaitedBrokerStartsEmpty(t *testing.T, store layout) {
	s := newScene(t, store(t, 3))
	s.stopInTurn()
	s.remove(s.path(1), s.path(3))
	s.start(3, 2)
	s.advised(s.awaitEvent("recovery-waiting", "brokers [1]"), `Start them, with an empty data folder if theirs is gone for good`)
	s.requireOffline()
	s.start(1)
	s.requireWhole()
}

// The advice is for folders that are gone for good. Here one turns up after all.
func blankReplicasAreElected(t *testing.T, store layout) {
	s := newScene(t, store(t, 2))
	s.stopInTurn()
	s.useBlankFolder(1, 2)
	s.start(1, 2)
	s.advised(s.awaitEvent("replicas-blank", partition), `--election-type UNCLEAN starts it again with no records`)
	s.electUncleanly()
	givenUp := s.giveUp(0)
	s.awaitInSync()
	s.produce(1)
	s.commit()

	s.stop(2)
	s.useOwnFolder(2)
	s.start(2)
	s.requireWhole()
	s.requireKeptAside(2, givenUp)
}

func uncleanElectionPicksTheBest(t *testing.T, store layout) {
	s := dwindle(t, store)
	s.stop(3)
	s.start(1, 2)
	s.awaitVerdict()
	s.electUncleanly()
	s.awaitEvent("unclean-leader-elected", partition)
	givenUp := s.fallBackToBroker2()
	s.requireWhole()

	s.start(3)
	s.requireWhole()
	s.requireKeptAside(3, givenUp)
	s.requireDumpShows(s.glob(s.path(3, partition, "*.truncated"))[0], givenUp)
}

// requireDumpShows reads a file that was kept aside the way that the manual does.
func (s *scene) requireDumpShows(keptAside string, records []string) {
	s.t.Helper()
	base, _, _ := strings.Cut(filepath.Base(keptAside), ".")
	copied := filepath.Join(s.t.TempDir(), base+".log")
	require.NoError(s.t, os.WriteFile(copied, s.read(keptAside), 0o644))
	dump := harness.Run(s.t, "", glass(s.t), "dump-log", "--files", copied, "--print-data-log")
	var payloads []string
	for line := range strings.Lines(dump) {
		if _, payload, found := strings.Cut(line, " payload: "); found {
			payloads = append(payloads, strings.TrimSpace(payload))
		}
	}
	s.requireRecords(records, payloads, "the dump")
}

func wrongFolders(t *testing.T, store layout, brokers int) {
	s := newScene(t, store(t, brokers))
	ids := s.brokerIDs()
	s.stopInTurn()
	s.useBlankFolder(ids...)
	s.start(ids...)
	s.advised(s.awaitEvent("replicas-blank", partition), `Start them on the old ones`)
	s.requireOffline()

	s.stopInTurn()
	s.useOwnFolder(ids...)
	s.start(ids...)
	s.requireWhole()
}

// A blank folder cannot be told from a new disk, so the others go on without it.
func lastStandingInTheWrongFolder(t *testing.T, store layout) {
	s := dwindle(t, store)
	s.Node(3).Kill()
	s.useBlankFolder(3)
	s.startTheRest()
	givenUp := s.fallBackToBroker2()
	s.awaitInSync()
	s.produce(1)

	s.stop(3)
	s.useOwnFolder(3)
	s.start(3)
	s.requireWhole()
	s.requireKeptAside(3, givenUp)
}
