package metadata

import (
	"maps"
	"slices"
)

// Records returns a snapshot: the fewest records that rebuild this image.
func (image *Image) Records() []Record {
	var records []Record
	if image.ClusterID != "" {
		records = append(records, Record{ClusterID: image.ClusterID})
	}
	for _, id := range slices.Sorted(maps.Keys(image.Brokers)) {
		records = append(records, Record{Broker: new(image.Brokers[id])})
	}
	for _, id := range slices.Sorted(maps.Keys(image.Unregistered)) {
		records = append(records, Record{Broker: UnregisteredBroker(id)})
	}
	for _, name := range image.TopicNames() {
		topic := image.Topics[name]
		records = append(records, Record{Topic: &TopicRecord{name, topic.ID}})
		for index, state := range topic.Partitions {
			records = append(records, Record{Partition: &PartitionRecord{name, int32(index), state}})
		}
	}
	for resource, settings := range image.Configs {
		records = append(records, Record{Config: &ConfigRecord{resource, settings}})
	}
	if image.NextProducerID != 0 {
		records = append(records, Record{NextProducerID: image.NextProducerID})
	}
	return append(records, image.Access.Records()...)
}

// Restore builds the image that a snapshot describes.
func Restore(version int64, records []Record) *Image {
	return (&Image{Version: version - 1}).Apply(records)
}

func (image *Image) setPartition(previous *Image, record *PartitionRecord) {
	topic := image.Topics[record.Topic]
	if topic == previous.Topics[record.Topic] {
		topic = &Topic{topic.Name, topic.ID, slices.Clone(topic.Partitions)}
		image.Topics[record.Topic] = topic
	}
	if int(record.Index) == len(topic.Partitions) {
		topic.Partitions = append(topic.Partitions, record.State)
	} else {
		topic.Partitions[record.Index] = record.State
	}
}

// clone is maps.Clone, except that the copy of a nil map can be written to.
func clone[K comparable, V any](original map[K]V) map[K]V {
	if original == nil {
		return map[K]V{}
	}
	return maps.Clone(original)
}
