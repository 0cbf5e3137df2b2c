package live

import (
	"slices"

	"glassbroker/broker/metadata"
)

// mostPartitions bounds the page. Each internal topic has as many again to itself.
const mostPartitions = 120

// Topic is one topic's table.
type Topic struct {
	Name       string      `json:"name"`
	Internal   bool        `json:"internal"`
	MinISR     int         `json:"minIsr"` // 0 if no broker has said
	Partitions []Partition `json:"partitions"`
}

// Partition has the controller's word on who leads, and each replica's own on its log.
type Partition struct {
	Index    int32     `json:"index"`
	Leader   int32     `json:"leader"`
	Epoch    int32     `json:"epoch"`
	ISR      []int32   `json:"isr,omitempty"`
	ELR      []int32   `json:"elr,omitempty"`
	Replicas []Replica `json:"replicas"`
}

// Replica is one broker's copy.
type Replica struct {
	Broker int32 `json:"broker"`
	Stale  bool  `json:"stale"`
	Log    *Log  `json:"log,omitempty"` // nil if the broker has never reported it
}

// Log is a replica's offsets.
type Log struct {
	Start         int64 `json:"start"`
	End           int64 `json:"end"`
	HighWatermark int64 `json:"highWatermark"`
	LastStable    int64 `json:"lastStable"`
}

func (s snapshot) addTopics(view *View, focus Focus) {
	var own, internal []listed[metadata.TopicPartition]
	for _, name := range s.image.TopicNames() {
		for i, state := range s.image.Topics[name].Partitions {
			tp := metadata.TopicPartition{Topic: name, Partition: int32(i)}
			merit := rank(s.wasWritten(tp), len(state.ISR) < len(state.Replicas), s.history.ends[tp].value > 0)
			if s.image.IsInternal(name) {
				internal = append(internal, listed[metadata.TopicPartition]{tp, tp.String(), merit})
			} else {
				own = append(own, listed[metadata.TopicPartition]{tp, tp.String(), merit})
			}
		}
	}
	shown, _ := choose(focus, internal, 0, mostPartitions)
	chosen, paging := choose(focus, own, focus.Partitions, mostPartitions)
	view.PartitionPaging = paging
	for _, tp := range slices.Concat(shown, chosen) {
		if len(view.Topics) == 0 || view.Topics[len(view.Topics)-1].Name != tp.Topic {
			view.Topics = append(view.Topics, Topic{Name: tp.Topic, Internal: s.image.IsInternal(tp.Topic), MinISR: s.minISR(tp.Topic)})
		}
		topic := &view.Topics[len(view.Topics)-1]
		topic.Partitions = append(topic.Partitions, s.partition(tp))
	}
}

func (s snapshot) wasWritten(tp metadata.TopicPartition) bool {
	return s.now.Sub(s.history.ends[tp].changed) < recently
}

func (s snapshot) partition(tp metadata.TopicPartition) Partition {
	state, _ := s.image.Partition(tp)
	partition := Partition{Index: tp.Partition, Leader: state.Leader, Epoch: state.LeaderEpoch, ISR: slices.Sorted(slices.Values(state.ISR)), ELR: state.ELR}
	for _, broker := range state.Replicas {
		partition.Replicas = append(partition.Replicas, s.replica(broker, tp))
	}
	return partition
}

func (s snapshot) replica(broker int32, tp metadata.TopicPartition) Replica {
	_, up := s.answering(broker)
	replica := Replica{Broker: broker, Stale: !up}
	if status, known := s.replicas[replicaKey{broker, s.image.Topics[tp.Topic].ID, tp.Partition}]; known {
		replica.Log = &Log{status.StartOffset, status.EndOffset, status.HighWatermark, status.LastStableOffset}
	}
	return replica
}

// minISR prefers the word of a broker that answers.
func (s snapshot) minISR(topic string) (size int) {
	for _, n := range s.nodes {
		if said := n.state.MinISR[topic]; said > 0 && (size == 0 || n.status(s.now) == Up) {
			size = said
		}
	}
	return size
}
