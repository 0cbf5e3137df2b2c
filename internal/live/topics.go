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

func (s snapshot) addTopics(view *View) {
	room := mostPartitions
	for _, name := range s.image.TopicNames() {
		topic := Topic{Name: name, Internal: s.image.IsInternal(name), MinISR: s.minISR(name)}
		partitions := s.image.Topics[name].Partitions
		shown := min(len(partitions), mostPartitions)
		if !topic.Internal {
			shown = min(shown, room)
			room -= shown
		}
		view.Omitted += len(partitions) - shown
		for i, state := range partitions[:shown] {
			partition := Partition{Index: int32(i), Leader: state.Leader, Epoch: state.LeaderEpoch, ISR: slices.Sorted(slices.Values(state.ISR)), ELR: state.ELR}
			for _, broker := range state.Replicas {
				partition.Replicas = append(partition.Replicas, s.replica(broker, metadata.TopicPartition{Topic: name, Partition: int32(i)}))
			}
			topic.Partitions = append(topic.Partitions, partition)
		}
		if shown > 0 {
			view.Topics = append(view.Topics, topic)
		}
	}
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
