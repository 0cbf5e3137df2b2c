package controller

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/metadata"
)

func TestWhoIsEligible(t *testing.T) {
	for _, c := range []struct {
		rule             string
		minISR           int
		oldISR, isr, elr []int32
		want             []int32
	}{
		{"one that leaves an ISR that is still large enough falls behind", 2, []int32{1, 2, 3}, []int32{1, 2}, nil, nil},
		{"one that makes the ISR too small misses nothing", 2, []int32{1, 2}, []int32{1}, nil, []int32{2}},
		{"nor do two that leave together", 2, []int32{1, 2, 3}, []int32{1}, nil, []int32{2, 3}},
		{"the last to leave joins them", 2, []int32{1}, nil, []int32{2}, []int32{1, 2}},
		{"with a minimum of 1 only the last is eligible", 1, []int32{3}, nil, nil, []int32{3}},
		{"one that is back in the ISR is not in the ELR too", 3, []int32{1}, []int32{1, 2}, []int32{2, 3}, []int32{3}},
		{"the ELR ends when records can be committed again", 2, []int32{1}, []int32{1, 3}, []int32{2}, nil},
		{"a broker that is no longer a replica is not eligible", 2, []int32{1, 4}, []int32{1}, []int32{5}, nil},
	} {
		next := metadata.Partition{Replicas: []int32{3, 2, 1}, ISR: c.isr, ELR: c.elr}
		require.Equal(t, c.want, eligibleLeaders(metadata.Partition{ISR: c.oldISR}, next, c.minISR), c.rule)
	}
}

func TestTheELRLeadsOnlyWhenTheISRIsEmpty(t *testing.T) {
	alive := func(id int32) bool { return id != 3 }
	state := metadata.Partition{Replicas: []int32{3, 2, 1, 4}, ISR: []int32{4}, ELR: []int32{1, 2, 3}, Leader: metadata.NoLeader}
	require.EqualValues(t, 4, chooseLeader(state, Clean, alive))
	state.ISR = nil
	require.EqualValues(t, 2, chooseLeader(state, Clean, alive))
}

// leftOneByOne has a partition on three brokers, which shut down in the order 1, 2, 3.
func leftOneByOne(t *testing.T, minISR string) *bench {
	b := newBench(t, "", "", "")
	b.create(1, 2, 3)
	b.configure("min.insync.replicas", minISR)
	for id := int32(1); id <= 3; id++ {
		require.NoError(t, b.heartbeat(id, true))
	}
	return b
}

func TestOnlyACleanReturnKeepsABrokerEligible(t *testing.T) {
	for rule, c := range map[string]struct {
		change   func(*metadata.Registration)
		eligible bool
	}{
		"a clean shutdown":            {func(*metadata.Registration) {}, true},
		"a crash":                     {func(r *metadata.Registration) { r.PreviousEpoch = -1 }, false},
		"a copy from an earlier life": {func(r *metadata.Registration) { r.PreviousEpoch-- }, false},
		"another data folder":         {func(r *metadata.Registration) { r.Broker.Directory = metadata.NewUUID() }, false},
	} {
		b := leftOneByOne(t, "2")
		require.Equal(t, []int32{2, 3}, b.state().ELR)
		require.Equal(t, []int32{3}, b.state().LastKnownELR)
		b.restart(2, c.change)
		require.Equal(t, c.eligible, b.state().Leader == 2, rule)
		require.Equal(t, !c.eligible, slices.Contains(b.said, "broker-unclean"), rule)
		require.Equal(t, []int32{3}, b.state().ELR, rule)
	}
}

func TestACleanShutdownDoesNotUndoAnEarlierCrash(t *testing.T) {
	b := leftOneByOne(t, "2")
	b.restart(2, crashed)
	require.NoError(t, b.heartbeat(2, true))
	b.restart(2)
	require.Equal(t, metadata.NoLeader, b.state().Leader)
}

func TestALeaderThatCrashesAndReturnsWithinItsSessionIsNotTrusted(t *testing.T) {
	b := newBench(t, "", "")
	b.create(1, 2)
	require.NoError(t, b.heartbeat(2, true))
	b.sessions = NewSessions(9*time.Second, b.sessions.now) // the controller was on the same node
	b.restart(1, crashed)
	require.Equal(t, metadata.NoLeader, b.state().Leader)
	require.Empty(t, b.state().ISR)
	require.Empty(t, b.state().ELR)
}

func TestTheELREndsOnlyIfANewMinimumLetsTheISRCommit(t *testing.T) {
	b := newBench(t, "", "", "")
	b.create(1, 2, 3)
	b.configure("min.insync.replicas", "3")
	require.NoError(t, b.heartbeat(2, true))
	require.NoError(t, b.heartbeat(3, true))
	b.configure("min.insync.replicas", "2")
	require.Equal(t, []int32{2, 3}, b.state().ELR)
	b.configure("min.insync.replicas", "1")
	require.Empty(t, b.state().ELR)
	b.configure("min.insync.replicas", "3")
	require.Empty(t, b.state().ELR, "records may have been committed meanwhile")
}

func TestAStrangerWithLogsIsRefused(t *testing.T) {
	b := newBench(t)
	err := b.decide(func(d *Decision) error {
		_, err := d.Register(metadata.Registration{Broker: metadata.Broker{ID: 1}, HasLogs: true})
		return err
	})
	require.ErrorIs(t, err, kerr.InvalidRegistration)
	require.Empty(t, b.image.Brokers)
}

// Format 1 kept the last leader in the ISR of an offline partition.
func TestAnOfflinePartitionOfFormat1KeepsItsLastLeaderEligible(t *testing.T) {
	b := leftOneByOne(t, "1")
	old := metadata.Partition{Replicas: []int32{1, 2, 3}, ISR: []int32{3}, Leader: metadata.NoLeader, LeaderEpoch: 3, PartitionEpoch: 3}
	b.image = b.image.Apply([]metadata.Record{partitionRecord(orders, old)})
	b.takeOver()
	require.Empty(t, b.state().ISR)
	require.Equal(t, []int32{3}, b.state().ELR)
	require.Equal(t, []int32{3}, b.state().LastKnownELR)
	require.Len(t, b.state().LastDirectories, 3)

	again := NewDecision(b.config, b.image, b.sessions)
	again.Bootstrap()
	require.Empty(t, again.Records, "the next controller has nothing to migrate")

	b.restart(3, crashed) // as every broker of that version seems to have
	b.report(3, 2, 10)
	b.restart(1, crashed)
	b.report(1, 0, 4)
	b.restart(2, crashed)
	b.report(2, 1, 7)
	require.EqualValues(t, 3, b.state().Leader)
}
