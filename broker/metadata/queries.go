package metadata

import (
	"iter"
	"maps"
	"slices"
)

// TopicByID returns the topic with that id, or nil.
func (image *Image) TopicByID(id UUID) *Topic { return image.Topics[image.topicNames[id]] }

// TopicNames returns the topics' names in order.
func (image *Image) TopicNames() []string { return slices.Sorted(maps.Keys(image.Topics)) }

// Partition returns a partition's state, if it exists.
func (image *Image) Partition(tp TopicPartition) (Partition, bool) {
	topic := image.Topics[tp.Topic]
	if topic == nil || tp.Partition < 0 || int(tp.Partition) >= len(topic.Partitions) {
		return Partition{}, false
	}
	return topic.Partitions[tp.Partition], true
}

// Partitions walks every partition of every topic, in order.
func (image *Image) Partitions() iter.Seq2[TopicPartition, Partition] {
	return func(yield func(TopicPartition, Partition) bool) {
		for _, name := range image.TopicNames() {
			for index, state := range image.Topics[name].Partitions {
				if !yield(TopicPartition{name, int32(index)}, state) {
					return
				}
			}
		}
	}
}

// AliveBrokers returns the brokers that clients are told about, by id.
func (image *Image) AliveBrokers() []Broker {
	var alive []Broker
	for _, id := range slices.Sorted(maps.Keys(image.Brokers)) {
		if image.Alive(id) {
			alive = append(alive, image.Brokers[id])
		}
	}
	return alive
}
