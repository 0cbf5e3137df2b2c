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
	"glassbroker/broker/metadata"
)

var schedules = flag.Uint64("schedules", 500, "how many seeded schedules TestSimulation runs")

// TestSimulation delays, drops and repeats messages, and kills, wipes and cuts off
// brokers, checking after every step that the promises of replication hold.
func TestSimulation(t *testing.T) {
	cfg := defaultConfig(t)
	var committed, elections int
	for seed := range *schedules {
		s := newSimulation(t, cfg, seed)
		for range 600 {
			s.step()
			s.check()
		}
		s.heal()
		committed, elections = committed+len(s.committed), elections+len(s.leaders)-1
	}
	t.Logf("%d schedules: %d records committed, %d changes of leader", *schedules, committed, elections)
	require.Greater(t, committed, 5*int(*schedules), "the schedules are too harsh to prove anything")
	require.Greater(t, elections, int(*schedules), "the schedules are too gentle to prove anything")
}

type simulation struct {
	*world
	seed     uint64
	random   *rand.Rand
	unclean  bool
	network  []func()
	cutOff   map[int32]bool // from the controller
	sequence int

	committed []record
	leaders   map[int32]*process // by epoch
}

func newSimulation(t *testing.T, cfg *config.Broker, seed uint64) *simulation {
	s := &simulation{seed: seed, random: rand.New(rand.NewPCG(seed, 0)), cutOff: map[int32]bool{}, leaders: map[int32]*process{}}
	s.unclean = seed%5 == 0
	s.world = newWorld(t, cfg, 4, []int32{1, 2, 3}, map[string]string{
		"min.insync.replicas":            strconv.Itoa(1 + s.random.IntN(2)),
		"unclean.leader.election.enable": strconv.FormatBool(s.unclean),
	})
	return s
}

func (s *simulation) send(message func()) { s.network = append(s.network, message) }

func (s *simulation) step() {
	// Most messages arrive soon and once. A few do not.
	for len(s.network) > 0 && s.random.IntN(3) > 0 {
		i := len(s.network) - 1
		if s.random.IntN(8) == 0 {
			i = s.random.IntN(len(s.network))
		}
		message, fate := s.network[i], s.random.IntN(12)
		if s.network = slices.Delete(s.network, i, i+1); fate < 2 {
			s.network = slices.Insert(s.network, 0, message)
		}
		if fate != 2 && fate != 1 {
			message()
			s.check()
		}
	}
	id := 1 + s.random.Int32N(4)
	switch p, roll := s.running[id], s.random.IntN(100); {
	case roll < 4:
		s.fault(id)
	case roll < 9:
		s.now = s.now.Add(time.Duration(s.random.IntN(4000)) * time.Millisecond)
		s.decide((*controller.Decision).ExpireSessions)
	case p == nil && roll < 40:
		s.start(id)
	case p != nil:
		s.work(p)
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
	switch roll := s.random.IntN(20); {
	case roll < 7:
		s.sequence++
		_ = s.produce(p, strconv.Itoa(s.sequence), []int16{1, AcksAll}[roll%2])
	case roll < 11:
		s.sync(p)
	case roll < 14:
		s.checkFollowers(p)
	case roll == 14:
		_ = p.replica.deleteBefore(&Deletion{Before: p.replica.log.HighWatermark() - s.random.Int64N(8)})
	}
}

func (s *simulation) fault(id int32) {
	switch s.random.IntN(12) {
	case 0, 1, 2:
		s.kill(id)
	case 3:
		spare := func(other int32) bool { return other != id && s.agrees(s.disks[other].log, int64(len(s.committed))) }
		if state := s.state(); !state.Reassigning() && slices.ContainsFunc(state.ISR, spare) {
			s.wipe(id)
		}
	case 4, 5:
		s.cutOff[id] = true
	case 6, 7:
		clear(s.cutOff)
	case 8:
		s.replaceController()
	case 9:
		s.decide((*controller.Decision).RebalanceLeaders)
	case 10:
		target := s.ids()
		s.random.Shuffle(len(target), func(i, j int) { target[i], target[j] = target[j], target[i] })
		s.decide(func(d *controller.Decision) { _ = d.Reassign(orders, target[:2+s.random.IntN(2)], true) })
	case 11:
		s.decide(func(d *controller.Decision) { _ = d.CancelReassignment(orders) })
	}
}

func (s *simulation) require(holds bool, promise string, broker int32) {
	if !holds {
		s.t.Fatalf("seed %d, broker %d: %s\nits log: %v\ncommitted: %v\ncontroller: %+v",
			s.seed, broker, promise, s.disks[broker].log, s.committed, s.state())
	}
}

func (s *simulation) check() {
	for id := int32(1); id <= 4; id++ {
		if p, log := s.running[id], s.disks[id].log; p != nil && p.replica != nil && p.replica.leading != nil {
			epoch := p.replica.state.LeaderEpoch
			s.require(s.leaders[epoch] == nil || s.leaders[epoch] == p, "an epoch has one leader", id)
			s.leaders[epoch] = p
			s.committed = append(s.committed, log.records[min(int64(len(s.committed)), log.mark):log.mark]...)
		}
	}
	if s.unclean {
		return // it gives the other promises up
	}
	for id := int32(1); id <= 4; id++ {
		p, log := s.running[id], s.disks[id].log
		if p == nil || p.replica == nil {
			continue
		}
		s.require(s.agrees(log, log.mark), "logs are equal below the high watermark", id)
		s.answerWrites(p, func(answered write, err error) {
			s.require(err != nil || answered.end <= int64(len(s.committed)) && s.committed[answered.end-1] == answered.record,
				"an acknowledged record is committed", id)
		})
	}
	for _, id := range s.state().ISR {
		if wiped := s.image.Brokers[id].Directory != s.disks[id].id; !wiped {
			s.require(s.agrees(s.disks[id].log, int64(len(s.committed))), "whoever may be elected has every committed record", id)
		}
	}
}

func (s *simulation) agrees(log *memoryLog, upTo int64) bool {
	return upTo <= log.EndOffset() && upTo <= int64(len(s.committed)) &&
		slices.Equal(log.records[min(log.start, upTo):upTo], s.committed[min(log.start, upTo):upTo])
}

// heal ends all faults. The cluster must then come back whole by itself.
func (s *simulation) heal() {
	for round := range 40 {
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
		if round > 25 && s.state().Leader == metadata.NoLeader {
			s.require(len(s.state().ISR) == 0, "only the loss of the last in-sync disk keeps a partition offline", 1)
			return
		}
	}
	state := s.state()
	leader := s.disks[state.Leader].log
	s.require(len(state.ISR) == len(state.Replicas) && !state.Reassigning(), "every replica returns to the ISR", state.Leader)
	for _, id := range state.Replicas {
		log := s.disks[id].log
		from := max(log.start, leader.start)
		s.require(log.mark == leader.EndOffset() && slices.Equal(log.records[from:], leader.records[from:]),
			fmt.Sprint("every log ends up as the leader's: ", leader), id)
	}
}
