package controller

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/metadata"
)

func TestWhichLogIsBest(t *testing.T) {
	ends := func(epoch int32, offset int64) metadata.LogReport {
		return metadata.LogReport{LastEpoch: epoch, LogEndOffset: offset}
	}
	for _, c := range []struct {
		rule    string
		reports map[int32]metadata.LogReport
		want    int32
	}{
		{"the longer of one epoch", map[int32]metadata.LogReport{1: ends(4, 11), 2: ends(4, 10), 3: ends(4, 9)}, 1},
		{"a later epoch beats a longer log", map[int32]metadata.LogReport{2: ends(5, 10), 3: ends(4, 99)}, 2},
		{"anything beats a blank", map[int32]metadata.LogReport{1: ends(0, 1), 3: ends(-1, 0)}, 1},
		{"of equals, the first in the assignment", map[int32]metadata.LogReport{1: ends(4, 10), 2: ends(4, 10)}, 2},
		{"nobody without a report", nil, metadata.NoLeader},
	} {
		require.Equal(t, c.want, bestLog([]int32{3, 2, 1}, c.reports), c.rule)
	}
}

// allInDoubt has a partition with an empty ISR and ELR, and the given brokers back.
func allInDoubt(t *testing.T, back ...int32) *bench {
	b := leftOneByOne(t, "1")
	for _, id := range back {
		b.restart(id, crashed)
	}
	require.Empty(t, b.state().ELR)
	return b
}

func (b *bench) electUnclean() error {
	return b.decide(func(d *Decision) error { return d.Elect(orders, Unclean) })
}

func TestRecoveryWaitsForEveryReplicaAndSaysSoOnce(t *testing.T) {
	b := allInDoubt(t, 3, 1)
	b.said = nil
	b.report(3, -1, 0)
	b.report(1, 0, 5)
	b.report(1, 0, 6)
	require.Equal(t, []string{"recovery-waiting"}, b.said)
	b.restart(2, crashed)
	require.Equal(t, metadata.NoLeader, b.state().Leader)
	b.report(2, 1, 9)
	require.EqualValues(t, 2, b.state().Leader)
	require.Equal(t, []int32{2}, b.state().ISR)
	require.Empty(t, b.state().LastKnownELR)
	require.Contains(t, b.said, "best-log-elected")
}

func TestNoLogIsGoodEnoughWhileAnEligibleLeaderIsAway(t *testing.T) {
	b := leftOneByOne(t, "1")
	for _, id := range []int32{1, 2} {
		b.restart(id)
		require.NoError(t, b.heartbeat(id, false, b.reportOfLastISR(b.state().PartitionEpoch, 1, 2)))
	}
	require.Equal(t, metadata.NoLeader, b.state().Leader)
}

func TestAReportThatMayBeOutOfDateDecidesNothing(t *testing.T) {
	for rule, spoil := range map[string]func(*bench, metadata.LogReport){
		"from an earlier leader epoch": func(b *bench, report metadata.LogReport) {
			report.LeaderEpoch--
			require.NoError(t, b.heartbeat(1, false, report))
		},
		"on an earlier topic of that name": func(b *bench, report metadata.LogReport) {
			report.TopicID = metadata.UUID{2}
			require.NoError(t, b.heartbeat(1, false, report))
		},
		"on a log that cannot be opened": func(b *bench, report metadata.LogReport) {
			report.Offline = true
			require.NoError(t, b.heartbeat(1, false, report))
		},
		"from a broker that has left": func(b *bench, report metadata.LogReport) {
			require.NoError(t, b.heartbeat(1, true, report))
		},
		"to an earlier controller": func(b *bench, report metadata.LogReport) {
			require.NoError(t, b.heartbeat(1, false, report))
			b.takeOver()
		},
	} {
		b := allInDoubt(t, 1, 2, 3)
		spoil(b, b.logReport(2, 100))
		b.report(2, 1, 5)
		b.report(3, 1, 5)
		require.Equal(t, metadata.NoLeader, b.state().Leader, "a report %s", rule)
	}
}

func (b *bench) reportOfLastISR(partitionEpoch int32, isr ...int32) metadata.LogReport {
	report := b.logReport(1, 5)
	report.LastISR = &metadata.ISRCheckpoint{PartitionEpoch: partitionEpoch, ISR: isr}
	return report
}

func TestWhenTheLastISRIsBack(t *testing.T) {
	state := metadata.Partition{LastJoin: 5, PartitionEpoch: 9}
	was := func(partitionEpoch int32, isr ...int32) metadata.LogReport {
		return metadata.LogReport{LastISR: &metadata.ISRCheckpoint{PartitionEpoch: partitionEpoch, ISR: isr}}
	}
	for _, c := range []struct {
		rule    string
		reports map[int32]metadata.LogReport
		want    bool
	}{
		{"it was the whole ISR", map[int32]metadata.LogReport{1: was(5, 1)}, true},
		{"both members are here", map[int32]metadata.LogReport{1: was(6, 1, 2), 2: was(6, 1, 2)}, true},
		{"one member is away", map[int32]metadata.LogReport{1: was(6, 1, 2)}, false},
		{"one member has lost records", map[int32]metadata.LogReport{1: was(6, 1, 2), 2: {}}, false},
		{"somebody has joined since", map[int32]metadata.LogReport{1: was(4, 1)}, false},
		{"the metadata is older than the log", map[int32]metadata.LogReport{1: was(10, 1)}, false},
	} {
		require.Equal(t, c.want, lastISRIsBack(state, c.reports), c.rule)
	}
}

func TestAnUncleanElectionTakesTheBestLogThatIsHere(t *testing.T) {
	b := leftOneByOne(t, "1")
	require.ErrorIs(t, b.electUnclean(), kerr.EligibleLeadersNotAvailable)
	b.restart(1)
	b.restart(2)
	b.report(1, 0, 5)
	require.Same(t, ErrLogsNotReported, b.electUnclean())
	b.report(2, 1, 6)
	require.Equal(t, metadata.NoLeader, b.state().Leader)
	require.NoError(t, b.electUnclean())
	require.EqualValues(t, 2, b.state().Leader)
	require.Empty(t, b.state().ELR)
	require.ErrorIs(t, b.electUnclean(), kerr.ElectionNotNeeded)
}

func TestANewLeaderEpochIsLaterThanAnyInTheLog(t *testing.T) {
	b := allInDoubt(t, 1, 2, 3)
	for id := int32(1); id <= 3; id++ {
		b.report(id, 40, 5)
	}
	require.EqualValues(t, 41, b.state().LeaderEpoch)
}

func TestAStartInAnotherDataFolderHidesNothing(t *testing.T) {
	b := newBench(t, "")
	b.create(1)
	b.silence(10 * time.Second)
	right := b.image.Brokers[1].Directory
	b.restart(1, crashed, func(r *metadata.Registration) { r.Broker.Directory = metadata.NewUUID() })
	b.report(1, -1, 0)
	require.Equal(t, metadata.NoLeader, b.state().Leader)
	require.True(t, slices.Contains(b.said, "replicas-blank"))

	b.silence(10 * time.Second)
	b.restart(1, crashed, func(r *metadata.Registration) { r.Broker.Directory = right })
	b.report(1, 0, 0) // even a partition that was never written comes back
	require.EqualValues(t, 1, b.state().Leader)
}

func TestAMoveCannotBeCancelledWhileANewcomerMayHaveTheBestLog(t *testing.T) {
	b := newBench(t, "", "", "")
	b.create(1)
	require.NoError(t, b.decide(func(d *Decision) error { return d.Reassign(orders, []int32{2, 3}, true) }))
	require.NoError(t, b.heartbeat(1, true))
	cancel := func(d *Decision) error { return d.CancelReassignment(orders) }
	require.Equal(t, []int32{1}, b.state().ELR)
	require.ErrorIs(t, b.decide(cancel), kerr.InvalidReplicaAssignment, "nobody knows yet what broker 1 will come back with")
	b.restart(1, crashed)
	require.ErrorIs(t, b.decide(cancel), kerr.InvalidReplicaAssignment)
	b.report(1, 0, 5)
	b.report(2, 0, 4)
	b.report(3, -1, 0)
	require.NoError(t, b.decide(cancel))
}
