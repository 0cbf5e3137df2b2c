package replication

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"glassbroker/broker/config"
	"glassbroker/broker/controller"
	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
)

var (
	schedules = flag.Uint64("schedules", 600, "how many seeded schedules TestSimulation runs")
	firstSeed = flag.Uint64("seed", 0, "the seed of the first schedule")
	trace     = flag.Bool("trace", false, "print every fault and event of a schedule")
)

// TestSimulation delays, drops and repeats messages, and does to brokers and their
// disks what faults_test.go lists. After every step it checks the promises in
// invariants_test.go.
func TestSimulation(t *testing.T) {
	cfg := defaultConfig(t)
	tally := map[string]int{}
	for i := range *schedules {
		s := newSimulation(t, cfg, *firstSeed+i, tally)
		for range 600 {
			s.step()
			s.check()
		}
		s.heal()
	}
	t.Logf("%d schedules: %v", *schedules, tally)
	if *schedules < 100 {
		return // too few for the counts to mean anything
	}
	require.Greater(t, tally["acknowledged"], 5*int(*schedules), "the schedules are too harsh to prove anything")
	require.Greater(t, tally["leader-elected"], int(*schedules), "the schedules are too gentle to prove anything")
	for _, kind := range []string{"eligible-leader-elected", "best-log-elected", "records-kept-aside", "log-refetched", "reassignment-completed"} {
		require.Greater(t, tally[kind], int(*schedules)/20, "the schedules seldom come to %s", kind)
	}
}

type simulation struct {
	*world
	seed      uint64
	random    *rand.Rand
	harshness harshness
	faults    []fault
	faultRate int // in each hundred steps
	// For so many steps after a change, faults are far more likely.
	unsettled int
	slowDisks bool
	unclean   bool
	tally     map[string]int // of events by kind, and of faults
	network   []func()
	cutOff    map[int32]bool // from the controller
	backups   map[int32]*disk
	sequence  int
	sent      []record // with acks=all

	promises
}

func newSimulation(t *testing.T, cfg *config.Broker, seed uint64, tally map[string]int) *simulation {
	s := &simulation{
		seed: seed, random: rand.New(rand.NewPCG(seed, 0)), tally: tally,
		cutOff: map[int32]bool{}, backups: map[int32]*disk{},
		promises: promises{
			leaders: map[int32]*process{}, everCommitted: map[record]bool{}, deleted: map[record]bool{}, leadersLacked: map[int64]bool{},
		},
	}
	s.harshness = min(harshness(seed%4), lostDisks)
	s.faultRate = 1 + s.random.IntN(3)
	s.faults = s.chooseFaults()
	s.slowDisks = s.random.IntN(3) == 0
	s.unclean = seed%7 == 0
	s.world = newWorld(t, cfg, 4, []int32{1, 2, 3}, map[string]string{
		"min.insync.replicas":            strconv.Itoa(1 + s.random.IntN(2)),
		"unclean.leader.election.enable": strconv.FormatBool(s.unclean),
	})
	s.say = s.hear
	return s
}

func (s *simulation) hear(broker int32, event events.Event) {
	s.note(broker, event.Kind, event)
	if broker == 0 && s.random.IntN(8) == 0 {
		s.unsettled = 10
	}
	if event.Kind == "best-log-elected" && s.harshness > crashes {
		s.keepOnlyAcknowledged()
	}
}

func (s *simulation) note(broker int32, kind string, detail any) {
	s.tally[kind]++
	if *trace {
		fmt.Printf("%d %s: %v\n", broker, kind, detail)
	}
}

func (s *simulation) send(message func()) { s.network = append(s.network, message) }

func (s *simulation) step() {
	s.deliverSome()
	id := 1 + s.random.Int32N(4)
	s.unsettled--
	switch p, roll := s.running[id], s.random.IntN(100); {
	case roll < s.faultRate, s.unsettled > 0 && roll >= 75:
		s.faults[s.random.IntN(len(s.faults))](s, id)
	case roll < 2*s.faultRate+1:
		s.now = s.now.Add(time.Duration(s.random.IntN(4000)) * time.Millisecond)
		s.decide((*controller.Decision).ExpireSessions)
	case p == nil && roll < 40:
		s.start(id)
	case p != nil:
		s.work(p)
	}
}

// deliverSome lets most messages arrive soon and once. A few do not.
func (s *simulation) deliverSome() {
	for len(s.network) > 0 && s.random.IntN(3) > 0 {
		i := len(s.network) - 1
		if s.random.IntN(8) == 0 {
			i = s.random.IntN(len(s.network))
		}
		message, fate := s.network[i], s.random.IntN(12)
		s.network = slices.Delete(s.network, i, i+1)
		if fate < 2 {
			s.network = slices.Insert(s.network, 0, message)
		}
		if fate != 2 && fate != 1 {
			message()
			s.check()
		}
	}
}

func (s *simulation) work(p *process) {
	if !s.cutOff[p.ID] {
		s.send([]func(*process) func(){s.heartbeat, s.update, s.proposal}[s.random.IntN(3)](p))
	}
	if p.replica == nil {
		return
	}
	s.send(s.fetch(p, 1+s.random.Int64N(4), s.send))
	switch d, roll := s.disks[p.ID], s.random.IntN(24); {
	case roll < 7:
		s.produceNext(p, []int16{AcksAll, AcksAll, 1}[roll%3])
	case roll < 13:
		if roll == 7 || !s.slowDisks {
			s.sync(p)
		}
	case roll < 16:
		s.checkFollowers(p)
	case roll == 16 && s.seed%3 == 0:
		_ = p.replica.deleteBefore(&Deletion{Before: d.log.mark - s.random.Int64N(8)})
		s.forgetDeleted(d.log)
	case roll == 17:
		d.recoveryPoint = d.log.synced
	case roll == 18 && len(s.sent) > 0:
		s.resend(p, s.sent[max(0, len(s.sent)-1-s.random.IntN(4))])
	}
}

func (s *simulation) produceNext(p *process, acks int16) {
	s.sequence++
	err := s.produce(p, strconv.Itoa(s.sequence), acks)
	if err == nil && acks == AcksAll {
		s.sent = append(s.sent, p.waiting[len(p.waiting)-1].record)
	}
}

// heal ends all faults. The cluster must then come back whole by itself.
func (s *simulation) heal() {
	s.runSmoothly()
	if s.state().Leader == metadata.NoLeader {
		for _, id := range s.state().Replicas {
			s.require(s.disks[id].log.LogEndOffset() == 0, "a partition stays offline only if every copy is blank", id)
		}
		s.decide(func(d *controller.Decision) { require.NoError(s.t, d.Elect(orders, controller.Unclean)) })
		s.keepOnlyAcknowledged()
		s.runSmoothly()
	}
	s.checkHealed()
}

func (s *simulation) runSmoothly() {
	for range 25 {
		s.now = s.now.Add(time.Second)
		for _, id := range s.ids() {
			if s.running[id] == nil {
				s.start(id)
			}
			p := s.running[id]
			s.sync(p)
			s.checkFollowers(p)
			for _, message := range []func(){s.fetch(p, 1000, deliver), s.update(p), s.heartbeat(p), s.proposal(p)} {
				s.check()
				message()
			}
		}
		s.check()
		s.decide((*controller.Decision).ExpireSessions)
		s.check()
	}
}
