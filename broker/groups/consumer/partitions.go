package consumer

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"glassbroker/broker/metadata"
)

// Partition names its topic by id, so a topic that is deleted and made again has new partitions.
type Partition struct {
	TopicID metadata.UUID
	Index   int32
}

// Partitions is a set.
type Partitions map[Partition]bool

// NewPartitions returns a set that is not nil, even if it is empty.
func NewPartitions(partitions ...Partition) Partitions {
	set := make(Partitions, len(partitions))
	for _, p := range partitions {
		set[p] = true
	}
	return set
}

func (set Partitions) with(more Partitions) Partitions {
	union := NewPartitions()
	maps.Copy(union, set)
	maps.Copy(union, more)
	return union
}

func (set Partitions) without(others Partitions) Partitions {
	return set.filter(func(p Partition) bool { return !others[p] })
}

func (set Partitions) filter(keep func(Partition) bool) Partitions {
	kept := NewPartitions()
	for p := range set {
		if keep(p) {
			kept[p] = true
		}
	}
	return kept
}

func (set Partitions) overlaps(others Partitions) bool { return len(set.without(others)) < len(set) }

func (set Partitions) sorted() []Partition {
	return slices.SortedFunc(maps.Keys(set), func(a, b Partition) int {
		return cmp.Or(bytes.Compare(a.TopicID[:], b.TopicID[:]), cmp.Compare(a.Index, b.Index))
	})
}

// TopicPartitions is part of a set, as requests and records lay it out.
type TopicPartitions struct {
	TopicID    metadata.UUID `json:"topicId"`
	Partitions []int32       `json:"partitions"`
}

// ByTopic returns the set in order.
func (set Partitions) ByTopic() []TopicPartitions {
	topics := []TopicPartitions{}
	for _, p := range set.sorted() {
		if len(topics) == 0 || topics[len(topics)-1].TopicID != p.TopicID {
			topics = append(topics, TopicPartitions{TopicID: p.TopicID})
		}
		last := &topics[len(topics)-1]
		last.Partitions = append(last.Partitions, p.Index)
	}
	return topics
}

// Add puts partitions of one topic in a set that is being built.
func (set Partitions) Add(topicID metadata.UUID, indexes []int32) {
	for _, index := range indexes {
		set[Partition{topicID, index}] = true
	}
}

// partitionNamed returns a partition that nobody owns if there is no such topic.
func (g *Group) partitionNamed(name metadata.TopicPartition) Partition {
	topic := g.Image().Topics[name.Topic]
	if topic == nil {
		return Partition{Index: -1}
	}
	return Partition{topic.ID, name.Partition}
}

// names spells a set for an event. A deleted topic has only its id.
func (g *Group) names(set Partitions) string {
	image := g.Image()
	var named []metadata.TopicPartition
	for p := range set {
		name := metadata.TopicPartition{Topic: p.TopicID.String(), Partition: p.Index}
		topic := image.TopicByID(p.TopicID)
		if topic != nil {
			name.Topic = topic.Name
		}
		named = append(named, name)
	}
	slices.SortFunc(named, metadata.TopicPartition.Compare)
	return shortList(named)
}

func shortList[T any](items []T) string {
	const most = 12
	if len(items) <= most {
		return fmt.Sprint(items)
	}
	return fmt.Sprintf("%s +%d]", strings.TrimSuffix(fmt.Sprint(items[:most]), "]"), len(items)-most)
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
