package replication

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"glassbroker/broker/controller"
	"glassbroker/broker/metadata"
)

func (s *story) stops(id int32, others ...int32) {
	s.step(fmt.Sprintf("broker %d shuts down cleanly", id), func() {
		s.stop(id)
		s.contact(others...)
	})
}

func (s *story) losesPower(id int32) {
	s.step(fmt.Sprintf("broker %d loses power, and with it what it had not flushed", id), func() {
		s.kill(id)
		s.disks[id].losePower(0)
		s.passes(10*time.Second, s.ids()...)
	})
}

// describes writes down what kafka-topics.sh --describe would show.
func (s *story) describes() {
	state := s.state()
	leader := fmt.Sprint(state.Leader)
	if state.Leader == metadata.NoLeader {
		leader = "none"
	}
	fmt.Fprintf(&s.text, "    state  Leader: %s  Isr: %v  Elr: %v  LastKnownElr: %v\n", leader, state.ISR, state.ELR, state.LastKnownELR)
}

func (s *story) requireLog(id int32, values ...string) {
	var held []string
	for _, r := range s.disks[id].log.records {
		held = append(held, r.Value)
	}
	require.Equal(s.t, values, held, "the log of broker %d", id)
}

// Without the ELR broker 3 would stay in the ISR, lead with an empty log, and make
// the others erase a record that was acknowledged. Setting flush.messages makes the
// leader leave its writes in the page cache, as Kafka's does.
func TestTheLastReplicaStandingIsNotTrustedAfterAPowerCut(t *testing.T) {
	s := tell(t, "last_replica_standing", []int32{1, 2, 3}, map[string]string{"min.insync.replicas": "2", "flush.messages": "1000000"})
	s.writes(1, "a", AcksAll)
	s.fetches(2, 3, 2, 3)
	s.stops(1, 2, 3)
	s.describes()
	s.stops(2, 3)
	s.describes()
	s.losesPower(3)
	s.describes()
	s.requireLog(3)
	s.returns(3)
	s.describes()
	require.Equal(t, metadata.NoLeader, s.state().Leader)
	s.returns(2, 3)
	s.fetches(3, 3)
	s.describes()
	s.requireLog(3, "a")
}

func TestAnEligibleLeaderNeedNotWaitForTheLastOne(t *testing.T) {
	s := tell(t, "eligible_leader", []int32{1, 2, 3}, map[string]string{"min.insync.replicas": "2"})
	s.stops(3, 1, 2)
	s.writes(1, "a", AcksAll)
	s.fetches(2, 2)
	s.stops(2, 1)
	s.describes()
	s.writes(1, "b", AcksAll)
	s.dies(1)
	s.returns(3)
	s.describes()
	require.Equal(t, metadata.NoLeader, s.state().Leader, "broker 3 left while records could still be committed")
	s.returns(2, 3)
	s.describes()
	require.EqualValues(t, 2, s.state().Leader)
	s.fetches(3, 3)
	s.describes()
	s.requireLog(3, "a")
}

// Broker 3 is the last known leader, and Kafka would elect it.
func TestTheBestLogLeadsWhenNoReplicaIsKnownToBeWhole(t *testing.T) {
	s := tell(t, "best_log", []int32{1, 2, 3}, nil)
	s.writes(1, "a", AcksAll)
	s.fetches(2, 3, 2, 3)
	s.step("all three lose power; only the leader had flushed", func() {
		for _, id := range s.ids() {
			s.kill(id)
			s.disks[id].losePower(0)
		}
		s.passes(10 * time.Second)
	})
	s.describes()
	s.returns(3)
	s.returns(2, 3)
	s.describes()
	require.Equal(t, metadata.NoLeader, s.state().Leader)
	s.returns(1, 2, 3)
	s.describes()
	require.EqualValues(t, 1, s.state().Leader)
	s.fetches(2, 3)
	s.requireLog(3, "a")
}

func TestAReplicaThatWasTheWholeISRWaitsForNobody(t *testing.T) {
	s := tell(t, "last_isr", []int32{1, 2}, nil)
	s.stops(2, 1)
	s.writes(1, "a", AcksAll)
	s.losesPower(1)
	s.returns(1)
	require.EqualValues(t, 1, s.state().Leader)
	s.requireLog(1, "a")
}

func TestAFollowerKeepsAsideTheCommittedRecordsThatItMustCut(t *testing.T) {
	s := tell(t, "kept_aside", []int32{1, 2}, nil)
	s.writes(1, "a", AcksAll)
	s.fetches(2, 2)
	s.stops(2, 1)
	s.writes(1, "b", AcksAll)
	s.stops(1)
	s.returns(2)
	s.step("an operator asks for an unclean election", func() {
		s.decide(func(d *controller.Decision) { require.NoError(t, d.Elect(orders, controller.Unclean)) })
		s.contact(2)
	})
	s.writes(2, "c", AcksAll)
	s.returns(1, 2)
	s.fetches(1, 1)
	s.requireLog(1, "a", "c")
	require.Equal(t, []record{{0, "b"}}, s.disks[1].log.keptAside)
}

func TestAFollowerWithAHoleCopiesTheRestAgain(t *testing.T) {
	s := tell(t, "lost_segment", []int32{1, 2}, nil)
	for _, value := range []string{"a", "b", "c"} {
		s.writes(1, value, AcksAll)
	}
	s.fetches(2, 2)
	s.stops(2, 1)
	s.step("the segment that holds b is deleted on broker 2", func() { s.disks[2].loseSegment(1) })
	s.returns(2, 1)
	s.fetches(2)
	require.Equal(t, []int32{1}, s.state().ISR, "its log ended where the leader's does, but it was not in sync")
	s.fetches(2, 2)
	s.requireLog(2, "a", "b", "c")
	require.Equal(t, []int32{1, 2}, s.state().ISR)
}

// Both logs could go on from offset 2, but what broker 1 deleted below it is not
// what broker 2 has there. If 1 joined the ISR like that and led, c would be gone.
func TestALogThatRetentionHasEmptiedStillFindsThatItDiverged(t *testing.T) {
	s := tell(t, "emptied_log", []int32{1, 2}, map[string]string{"unclean.leader.election.enable": "true"})
	s.stops(2, 1)
	s.writes(1, "a", AcksAll)
	s.writes(1, "b", AcksAll)
	s.step("retention deletes both records", func() { require.NoError(t, s.disks[1].log.AdvanceStartOffset(2)) })
	s.stops(1)
	s.returns(2)
	s.writes(2, "c", AcksAll)
	s.writes(2, "d", AcksAll)
	s.returns(1, 2)
	s.fetches(1, 1, 1)
	s.requireLog(1, "c", "d")
}

func TestALogThatLacksItsFirstSegmentStillBeatsABlankOne(t *testing.T) {
	s := tell(t, "hole_or_blank", []int32{1, 2}, nil)
	s.writes(1, "a", AcksAll)
	s.writes(1, "b", AcksAll)
	s.fetches(2, 2)
	s.stops(2, 1)
	s.stops(1)
	s.step("the disk of broker 1 is wiped, and the segment that holds a is deleted on broker 2", func() {
		s.wipe(1)
		s.disks[2].loseSegment(0)
	})
	s.returns(1)
	s.returns(2, 1)
	require.EqualValues(t, 2, s.state().Leader)
	require.Contains(t, s.disks[2].log.records, record{0, "b"})
}
