package replication

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"glassbroker/broker/controller"
	"glassbroker/broker/metadata"
)

// harshness is the worst that a schedule does. Each level includes those before it.
type harshness int

const (
	crashes harshness = iota
	powerCuts
	lostDisks
)

type fault func(s *simulation, broker int32)

var faults = [][]fault{
	crashes: {
		(*simulation).crash, (*simulation).shutDown, (*simulation).cutOffOrReconnect, (*simulation).changeController,
		(*simulation).rebalance, (*simulation).reassign, (*simulation).changeMinISR,
	},
	powerCuts: {(*simulation).cutPower},
	lostDisks: {
		(*simulation).wipeDisk, (*simulation).loseFolder, (*simulation).loseTail, (*simulation).loseSegment, (*simulation).restoreOlderCopy,
	},
}

// chooseFaults gives a schedule a few kinds of fault to repeat. A bug that needs
// three of one kind in a row would seldom show if every schedule had them all.
func (s *simulation) chooseFaults() []fault {
	worst := faults[s.harshness]
	chosen := []fault{worst[s.random.IntN(len(worst))]}
	allowed := slices.Concat(faults[:s.harshness+1]...)
	for range 1 + s.random.IntN(8) {
		chosen = append(chosen, allowed[s.random.IntN(len(allowed))])
	}
	return chosen
}

func (s *simulation) crash(id int32) {
	s.note(id, "kill", "")
	s.kill(id)
}

func (s *simulation) shutDown(id int32) {
	p := s.running[id]
	if p == nil {
		return
	}
	s.note(id, "stop", "")
	if s.cutOff[id] || p.Epoch <= 0 {
		s.closeLogs(p)
	} else {
		s.stop(id)
	}
}

func (s *simulation) cutOffOrReconnect(id int32) {
	s.cutOff[id] = true
	if s.random.IntN(2) == 0 {
		clear(s.cutOff)
	}
}

func (s *simulation) changeController(int32) { s.replaceController() }

func (s *simulation) rebalance(int32) { s.decide((*controller.Decision).RebalanceLeaders) }

func (s *simulation) changeMinISR(int32) {
	topic := metadata.Resource{Kind: metadata.TopicResource, Name: orders.Topic}
	settings := maps.Clone(s.image.Configs[topic])
	settings["min.insync.replicas"] = strconv.Itoa(1 + s.random.IntN(3))
	s.decide(func(d *controller.Decision) { _ = d.Configure(topic, settings) })
}

func (s *simulation) reassign(int32) {
	if s.state().Reassigning() && s.random.IntN(2) == 0 {
		s.cancelReassignment()
		return
	}
	target := s.ids()
	s.random.Shuffle(len(target), func(i, j int) { target[i], target[j] = target[j], target[i] })
	s.decide(func(d *controller.Decision) { _ = d.Reassign(orders, target[:1+s.random.IntN(3)], true) })
}

func (s *simulation) cancelReassignment() {
	if s.cancelWouldEraseTheLastCopy() {
		s.note(0, "spared: a cancel within the session of a broker that has lost records", "")
		return
	}
	newcomerHasLed := false
	for _, leader := range s.leaders {
		newcomerHasLed = newcomerHasLed || slices.Contains(s.state().Adding, leader.ID)
	}
	s.decide(func(d *controller.Decision) {
		if d.CancelReassignment(orders) == nil && newcomerHasLed && s.harshness == powerCuts {
			s.harshness = lostDisks // the copy that it flushed is deleted, and the next leader has yet to flush
		}
	})
}

// cutPower hits one broker and any of the others, and half the time all of them.
func (s *simulation) cutPower(first int32) {
	everyone := s.random.IntN(2) == 0
	after := map[int32]*disk{}
	for _, id := range s.ids() {
		if everyone || id == first || s.random.IntN(2) == 0 {
			after[id] = s.disks[id].clone()
			after[id].losePower(max(0, s.random.Int64N(6)-3))
		}
	}
	s.strike("power cut", after)
}

func (s *simulation) wipeDisk(id int32) { s.strike("wipe", map[int32]*disk{id: blankDisk()}) }

func (s *simulation) loseFolder(id int32) {
	d := s.disks[id].clone()
	d.loseFolder()
	s.strike("lost folder", map[int32]*disk{id: d})
}

func (s *simulation) loseTail(id int32) {
	d := s.disks[id].clone()
	if held := d.log.LogEndOffset() - d.log.start; held > 0 {
		d.loseTail(d.log.LogEndOffset() - 1 - s.random.Int64N(min(held, 8)))
		s.strike("lost tail", map[int32]*disk{id: d})
	}
}

func (s *simulation) loseSegment(id int32) {
	d := s.disks[id].clone()
	if held := d.log.LogEndOffset() - d.log.start; held > 1 {
		d.loseSegment(d.log.start + s.random.Int64N(held-1))
		s.strike("lost segment", map[int32]*disk{id: d})
	}
}

// restoreOlderCopy puts back a backup, taken while the broker ran or while it was down.
func (s *simulation) restoreOlderCopy(id int32) {
	if backup := s.backups[id]; backup != nil && s.random.IntN(2) == 0 {
		restored := backup.clone()
		restored.putBackIn = 0
		if !s.counts(id, s.disks[id]) {
			restored.putBackIn = s.image.Brokers[id].Epoch
		}
		s.strike("older copy", map[int32]*disk{id: restored})
		return
	}
	for _, each := range s.ids() {
		s.backups[each] = s.disks[each].clone()
	}
}

// strike kills some brokers and leaves them with other disks. Power cuts alone can
// destroy nothing that was acknowledged, so only a harsher schedule is ever spared.
func (s *simulation) strike(name string, struck map[int32]*disk) {
	after := maps.Clone(s.disks)
	maps.Copy(after, struck)
	if reason := s.beyondRecovery(after); reason != "" && s.harshness == lostDisks {
		s.note(0, "spared: "+reason, name)
		return
	}
	for id := range struck {
		s.kill(id)
	}
	s.disks = after
	s.note(0, name, slices.Sorted(maps.Keys(struck)))
	if *trace {
		fmt.Print(s.describeLogs())
	}
}
