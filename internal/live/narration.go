package live

import (
	"time"

	"glassbroker/broker/coordinator"
	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
)

// Some things that matter are no one node's decision, so no node logs them.

// tellOfCoordinators takes who coordinated each group at the last look, and returns the same for this one.
func (w *Watcher) tellOfCoordinators(s snapshot, before map[string]int32) map[string]int32 {
	now := map[string]int32{}
	for id, broker := range before {
		if s.isLoading(id, broker) {
			now[id] = broker
		}
	}
	moved := map[[2]int32][]string{}
	for _, g := range s.groups() {
		now[g.ID] = g.coordinator.id
		if old, known := before[g.ID]; known && old != g.coordinator.id {
			move := [2]int32{old, g.coordinator.id}
			moved[move] = append(moved[move], events.Text(g.ID))
		}
	}
	for move, groups := range moved {
		w.add(Entry{Time: s.now.UnixMilli(), Level: "INFO", Kind: "coordinator-moved", Chapter: new(9), Text: Textf(
			"The coordinator of %s has moved from broker %d to broker %d, which now leads that part of __consumer_offsets. Members must find it again.",
			"%s 그룹의 코디네이터가 %d번에서 %d번 브로커로 옮겨졌습니다. __consumer_offsets에서 그룹이 속한 파티션의 리더가 바뀌었기 때문입니다. 멤버는 코디네이터를 다시 찾아야 합니다.",
			some(groups), move[0], move[1])})
	}
	return now
}

// isLoading reports whether a group has left a broker, and so may turn up at another.
func (s snapshot) isLoading(group string, broker int32) bool {
	topic := s.image.Topics[metadata.OffsetsTopic]
	return topic != nil && topic.Partitions[coordinator.PartitionFor(group, len(topic.Partitions))].Leader != broker
}

// tellOfBeginnings leaves it among the routine when a member goes on from a commit after a rebalance.
func (w *Watcher) tellOfBeginnings() {
	w.mu.Lock()
	defer w.mu.Unlock()
	settled := w.settled()
	for _, k := range w.connections.clients() {
		if !k.aliveAt(time.Now().Add(-recently)) {
			continue
		}
		beginnings := k.beginnings(settled)
		for _, b := range beginnings {
			if b.fetch.told {
				continue
			}
			text := Textf("%s begins %s at offset %d.", "%s 컨슈머가 %s 파티션을 오프셋 %d부터 읽습니다.", k.label, b.Partition, b.Offset)
			entry := Entry{Time: b.Time, Level: "INFO", Kind: "consumer-began", Chapter: new(10), Text: text.And(b.Why)}
			entry.Routine = b.Reason == AtCommit && b.Time-beginnings[0].Time > settingOut.Milliseconds()
			if b.Reason == OutOfRange {
				entry.Level = "WARN"
			}
			w.add(entry)
		}
		for _, b := range beginnings {
			b.fetch.told = true
		}
	}
}
