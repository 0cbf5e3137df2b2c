package replication

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/controller"
	"glassbroker/broker/events"
)

var update = flag.Bool("update", false, "write the transcripts in testdata again")

// story runs a world step by step, and writes down what each step caused. In a
// log, a/0 is the record a, written in epoch 0, and | is the high watermark.
type story struct {
	*world
	text  strings.Builder
	shown string
	// Unless slowDisks is set, a leader's flush is over by the end of the step.
	slowDisks bool
}

func tell(t *testing.T, name string, replicas []int32, settings map[string]string) *story {
	s := &story{world: newWorld(t, defaultConfig(t), int32(len(replicas)), replicas, settings)}
	s.say = func(broker int32, event events.Event) {
		if broker == 0 {
			fmt.Fprintf(&s.text, "    controller: %s\n", event)
		} else if !strings.HasPrefix(event.Kind, "became-") {
			fmt.Fprintf(&s.text, "    broker %d: %s\n", broker, event)
		}
	}
	t.Cleanup(func() {
		path := "testdata/" + name + ".txt"
		if *update {
			require.NoError(t, os.WriteFile(path, []byte(s.text.String()), 0o644))
		}
		expected, err := os.ReadFile(path)
		require.NoError(t, err)
		require.Equal(t, string(expected), s.text.String(), "go test ./broker/replication -update writes it again")
	})
	return s
}

func (s *story) step(title string, happen func()) {
	fmt.Fprintf(&s.text, "> %s\n", title)
	happen()
	var logs []string
	for _, id := range s.ids() {
		if p := s.running[id]; p != nil && p.replica != nil {
			if !s.slowDisks {
				s.sync(p)
			}
			s.answerWrites(p, func(answered write, err error) {
				fmt.Fprintf(&s.text, "    broker %d answers the producer of %s: %s\n", id, answered.Value, outcome(err))
			})
		}
		logs = append(logs, fmt.Sprintf("%d: [%s]", id, s.disks[id].log))
	}
	if line := strings.Join(logs, "  "); line != s.shown {
		fmt.Fprintf(&s.text, "    logs  %s\n", line)
		s.shown = line
	}
}

func outcome(err error) string {
	if known, is := errors.AsType[*kerr.Error](err); is {
		return known.Message
	}
	return fmt.Sprint(cmp.Or(err, errors.New("success")))
}

func (s *story) writes(id int32, value string, acks int16) {
	s.step(fmt.Sprintf("a producer sends %s to broker %d with acks=%s", value, id, map[int16]string{1: "1", AcksAll: "all"}[acks]), func() {
		if err := s.produce(s.running[id], value, acks); err != nil || acks == 1 {
			fmt.Fprintf(&s.text, "    broker %d answers the producer of %s: %s\n", id, value, outcome(err))
		}
	})
}

func (s *story) fetches(ids ...int32) {
	for _, id := range ids {
		at := s.running[id].replica.position()
		s.step(fmt.Sprintf("broker %d fetches from offset %d", id, at.FetchOffset), func() {
			s.fetch(s.running[id], 10, deliver)()
			s.contact(s.state().Leader, id)
		})
	}
}

// passes lets time go by in which only the given brokers reach the controller.
func (s *story) passes(span time.Duration, heard ...int32) {
	s.now = s.now.Add(span)
	s.contact(heard...)
	s.decide((*controller.Decision).ExpireSessions)
	s.contact(heard...)
}

func (s *story) dies(id int32, others ...int32) {
	s.step(fmt.Sprintf("broker %d is killed, and its session runs out", id), func() {
		s.kill(id)
		s.passes(10*time.Second, others...)
	})
}

func (s *story) returns(id int32, others ...int32) {
	s.step(fmt.Sprintf("broker %d starts again", id), func() {
		s.start(id)
		s.contact(append(others, id)...)
	})
}

func TestARecordIsCommittedWhenTheWholeISRHasIt(t *testing.T) {
	s := tell(t, "high_watermark", []int32{1, 2, 3}, nil)
	s.writes(1, "a", AcksAll)
	s.fetches(2, 3, 2)
	require.Zero(t, s.disks[1].log.mark)
	s.fetches(3)
	require.EqualValues(t, 1, s.disks[1].log.mark)
}

func TestTheNextLeaderIsFirstInTheAssignmentAndNotInTheISR(t *testing.T) {
	s := tell(t, "slow_follower", []int32{3, 2, 1}, nil)
	s.fetches(2)
	s.writes(3, "a", AcksAll)
	s.fetches(1)
	s.step("4 seconds pass, in which broker 2 is frozen", func() {
		s.passes(4*time.Second, 1, 3)
		s.fetch(s.running[1], 10, deliver)()
		s.checkFollowers(s.running[3])
		s.contact(1, 3)
	})
	s.fetches(2, 2)
	require.Equal(t, []int32{1, 2, 3}, s.state().ISR)
	s.dies(3, 1, 2)
	require.EqualValues(t, 2, s.state().Leader)
}

func TestADeposedLeaderAcknowledgesNothing(t *testing.T) {
	s := tell(t, "deposed_leader", []int32{1, 2}, nil)
	s.step("broker 1 is frozen for 10 seconds", func() { s.passes(10*time.Second, 2) })
	s.writes(1, "a", AcksAll)
	s.step("broker 1 proposes to go on without broker 2, and is refused", func() {
		s.checkFollowers(s.running[1])
		s.proposal(s.running[1])()
		s.sync(s.running[1])
	})
	require.Zero(t, s.disks[1].log.mark)
	s.step("broker 1 hears from the controller", func() { s.contact(1, 2) })
	s.fetches(1)
	require.Empty(t, s.disks[1].log.records)
}

// Before KIP-101 a follower cut its log to its own high watermark when it started
// to follow, and so dropped a record that the leader had acknowledged.
func TestKIP101AFollowerKeepsWhatItDoesNotYetKnowToBeCommitted(t *testing.T) {
	s := tell(t, "kip101_loss", []int32{1, 2, 3}, nil)
	s.writes(1, "a", AcksAll)
	s.fetches(2, 3, 3, 2)
	require.Zero(t, s.disks[3].log.mark)
	s.dies(1, 2, 3)
	s.dies(2, 3)
	require.Equal(t, []record{{0, "a"}}, s.disks[s.state().Leader].log.records)
}

// Both logs end at the same offset, so offsets alone would call them equal.
func TestKIP101TwoRecordsAtOneOffsetAreToldApartByEpoch(t *testing.T) {
	s := tell(t, "kip101_divergence", []int32{1, 2}, nil)
	s.writes(1, "a", AcksAll)
	s.fetches(2, 2)
	s.writes(1, "b", 1)
	s.dies(1, 2)
	s.writes(2, "c", 1)
	s.returns(1, 2)
	s.fetches(1, 1, 1)
	require.Equal(t, []record{{0, "a"}, {1, "c"}}, s.disks[1].log.records)
}

// Each broker has epochs that the other never saw, so one answer is not enough.
func TestKIP279TruncationGoesBackToAnEpochThatBothHave(t *testing.T) {
	s := tell(t, "kip279", []int32{1, 2}, map[string]string{"unclean.leader.election.enable": "true"})
	s.writes(1, "a", 1)
	s.dies(1, 2)
	s.writes(2, "b", 1)
	for i, value := range []string{"c", "d"} {
		leaving, returning := int32(2-i), int32(1+i)
		s.dies(leaving)
		s.returns(returning)
		s.writes(returning, value, 1)
	}
	s.returns(1, 2)
	s.fetches(1, 1, 1)
	require.Equal(t, []record{{1, "b"}, {5, "d"}}, s.disks[1].log.records)
}

func TestTooSmallAnISRRefusesAcksAll(t *testing.T) {
	s := tell(t, "min_isr", []int32{1, 2}, map[string]string{"min.insync.replicas": "2"})
	s.dies(2, 1)
	s.writes(1, "a", AcksAll)
	s.writes(1, "b", 1)
	require.Zero(t, s.disks[1].log.mark)
	s.returns(2, 1)
	s.fetches(2, 2)
	require.EqualValues(t, 1, s.disks[1].log.mark)
}

func TestASingleCopyIsSyncedBeforeItIsAcknowledged(t *testing.T) {
	s := tell(t, "single_copy", []int32{1}, nil)
	s.slowDisks = true
	s.writes(1, "a", AcksAll)
	s.writes(1, "b", AcksAll)
	require.Zero(t, s.disks[1].log.mark)
	s.step("one sync finishes", func() { s.sync(s.running[1]) })
	s.writes(1, "c", 1)
	require.EqualValues(t, 3, s.disks[1].log.mark)
}

func TestABlankDiskIsNeverElected(t *testing.T) {
	s := tell(t, "blank_disk", []int32{1, 2}, nil)
	s.writes(1, "a", AcksAll)
	s.fetches(2, 2)
	s.dies(2, 1)
	s.dies(1)
	s.step("the disk of broker 1 is wiped", func() { s.wipe(1) })
	s.returns(1)
	s.returns(2, 1)
	require.EqualValues(t, 2, s.state().Leader)
	s.fetches(1, 1)
	require.Equal(t, []record{{0, "a"}}, s.disks[1].log.records)
}

func TestALeaderWhoseDiskFailsHandsOver(t *testing.T) {
	s := tell(t, "failed_disk", []int32{1, 2}, nil)
	s.writes(1, "a", AcksAll)
	s.step("a sync fails on broker 1", func() {
		s.disks[1].log.failure = errors.New("input/output error")
		s.checkFollowers(s.running[1])
		s.contact(1, 2)
	})
	require.EqualValues(t, 2, s.state().Leader)
}
